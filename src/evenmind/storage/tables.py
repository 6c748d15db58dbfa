"""Reads a file of rows, in any supported format, as text under a header."""

import gc
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import fold
from evenmind.storage.formats import Grid, read_bytes, read_grid

MAX_SHOWN_NAME = 40


class Table(Struct, frozen=True, kw_only=True):
    path: Path
    columns: list[str]
    rows: list[list[str]]
    """Each is as long as `columns`. Empty rows are left out."""
    lines: Sequence[int]
    """The line on which each row starts, or its number where the format has no lines."""
    checksum: str
    unit: str = "line"
    """What `lines` counts."""
    header_is_known: bool = False
    """Whether the header holds several wanted names. If not, it may be a post and its label."""

    def __repr__(self) -> str:
        # Tracebacks and --showlocals print reprs.
        return f"Table({str(self.path)!r})"

    def place(self, row: int) -> str:
        """Where a row is, to start a message."""
        line = self.lines[row]
        return f"{self.path}:{line}" if self.unit == "line" else f"{self.path}, {self.unit} {line}"

    def has(self, name: str) -> bool:
        return fold(name) in map(fold, self.columns)

    def column(self, name: str) -> list[str]:
        """A column's cells, whatever the letter case and spacing of its name."""
        found = [position for position, column in enumerate(self.columns) if fold(column) == fold(name)]
        if not found:
            raise EvenmindError(f"{self.path}: there is no column '{name}'. {self._advice(name)}")
        if len(found) > 1:
            raise EvenmindError(f"{self.path}: {len(found)} columns are named '{name}'. Rename all but one.")
        position = found[0]
        return [row[position] for row in self.rows]

    def _advice(self, name: str) -> str:
        names = {fold(column): column for column in self.columns if 0 < len(column) <= MAX_SHOWN_NAME}
        if nearest := get_close_matches(fold(name), names, n=1, cutoff=0.7):
            return f"Did you mean '{names[nearest[0]]}'?"
        if names and (self.header_is_known or self._header_is_plain()):
            return f"Its columns are: {', '.join(list(names.values())[:30])}."
        return "Check that the file has a header row, and that the spec uses the names in it."

    def _header_is_plain(self) -> bool:
        """Whether it is all single words, none of which recurs below as a label would."""
        named = [(position, column) for position, column in enumerate(self.columns) if column]
        return all(
            column.isidentifier()
            and column.isascii()
            and len(column) <= MAX_SHOWN_NAME
            and all(row[position] != column for row in self.rows[:100])
            for position, column in named
        )


def read_table(path: Path, *, wanted: Sequence[str] = (), encoding: str = "utf-8", sheet: str = "") -> Table:
    """Reads CSV, TSV, xlsx, JSON, JSON Lines or Parquet. The `wanted` names help to find the header."""
    content = read_bytes(path)
    names = frozenset(map(fold, wanted))
    with collector_paused():
        grid = read_grid(path, content, wanted=names, encoding=encoding, sheet=sheet)
        rows, lines = _body(path, grid)
    return Table(
        path=path,
        columns=[name.strip() for name in grid.header],
        rows=rows,
        lines=lines,
        checksum=hashlib.sha256(content).hexdigest(),
        unit=grid.unit,
        header_is_known=len(names.intersection(map(fold, grid.header))) > 1,
    )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows form no cycles, yet the garbage collector would walk a million of them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _body(path: Path, grid: Grid) -> tuple[list[list[str]], list[int]]:
    width = len(grid.header)
    rows, lines = [], []
    for line, row in grid.rows:
        if not (row and (row[0].strip() or "".join(row).strip())):
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise EvenmindError(
                    f"{path}:{line}: this row has {len(row)} cells, but the header has {width}. "
                    "Put double quotes around a cell that holds the separator, with no space before them."
                )
            row = row[:width] + [""] * (width - len(row))
        rows.append(row)
        lines.append(line)
    if not rows:
        raise EvenmindError(f"{path}: there are no rows. The file needs a header, and a row for each item.")
    return rows, lines
