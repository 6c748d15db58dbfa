"""What every format is read into, the limits on its size, and how its header is found."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import fold

MAX_FILE_BYTES = 500_000_000
MAX_CELLS = 100_000_000
MAX_COLUMNS = 2_000
HEADER_SEARCH_ROWS = 50

Rows = Iterable[tuple[int, list[str]]]


class Grid(msgspec.Struct, frozen=True):
    header: list[str]
    rows: Rows
    unit: str = "line"

    def __repr__(self) -> str:
        return "Grid(...)"


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise EvenmindError(f"{path}: holds over {MAX_FILE_BYTES // 10**6} MB. Keep fewer rows or columns.")


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise EvenmindError(
            f"{path}: has over {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Keep fewer rows or columns."
        )


def header_rank(rows: list[list[str]], wanted: frozenset[str]) -> tuple[tuple[int, int], int]:
    """How much a file's first rows look like the wanted table, and which of them is the header."""
    matches = [len(wanted.intersection(map(fold, row))) for row in rows]
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    if not any(filled):
        return (-1, 0), 0
    # One name among several may be a label, in a row of data.
    if max(matches) >= (2 if len(wanted) > 1 else 1):
        header = max(range(len(rows)), key=lambda row: (matches[row], filled[row] > 1))
    else:
        # A title fills fewer cells than the rows below it.
        counts = sorted(filter(None, filled))
        header = next(row for row, count in enumerate(filled) if count * 2 > counts[len(counts) // 2])
    width = len(rows[header])
    aligned = sum(len(row) == width for row in rows[header:]) if width > 1 else 0
    return (matches[header], aligned), header
