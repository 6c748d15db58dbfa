"""Zip archives, xlsx workbooks and Parquet. Their libraries load only when such a file is read."""

import io
import warnings
from collections.abc import Container
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.tasks import fold
from evenmind.storage.formats.grid import (
    HEADER_SEARCH_ROWS,
    Grid,
    as_text,
    check_shape,
    check_size,
    header_rank,
)


def unzip(path: Path, content: bytes, suffixes: Container[str]) -> tuple[str, bytes]:
    """The suffix and content of an archive's one data file."""
    archive = _open_zip(path, content)
    tables = [
        name
        for name in archive.namelist()
        if Path(name).suffix.lower() in suffixes and not Path(name).name.startswith(".")
    ]
    if len(tables) != 1:
        raise EvenmindError(f"{path}: holds {len(tables)} data files. Unpack it, and name the one to read.")
    try:
        return Path(tables[0]).suffix.lower(), archive.read(tables[0])
    except Exception:  # Each compression method raises its own kind.
        raise _damaged(path) from None


def read_workbook(path: Path, content: bytes, wanted: frozenset[str], sheet: str) -> Grid:
    sheets = _sheets(path, content)
    if sheet:
        named = {title: rows for title, rows in sheets.items() if fold(title) == fold(sheet)}
        if not named:
            raise EvenmindError(f"{path}: there is no sheet '{sheet}'. {suggest(sheet, sheets)}")
        sheets = named
    ranks = {title: header_rank(rows[:HEADER_SEARCH_ROWS], wanted) for title, rows in sheets.items()}
    scores = {title: (matches, aligned > 1) for title, ((matches, aligned), _) in ranks.items()}
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]][0] >= 0:
        raise EvenmindError(
            f"{path}: several sheets could hold the data: {', '.join(best)}. "
            f"Name one, as in `sheet: {best[0]}`."
        )
    rows, header = sheets[best[0]] or [[""]], ranks[best[0]][1]
    return Grid(rows[header], enumerate(rows[header + 1 :], header + 2), "row")


def _sheets(path: Path, content: bytes) -> dict[str, list[list[str]]]:
    import openpyxl

    _open_zip(path, content).close()
    sheets = {}
    try:
        # openpyxl warns about styles and extensions, which play no part here.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for page in book.worksheets:
                # Some programs state a wrong size, at which reading would stop.
                page.reset_dimensions()
                rows: list[list[str]] = []
                width = 0
                for values in page.values:
                    width = max(width, len(values))
                    check_shape(path, len(rows), width)
                    # Excel escapes a carriage return, and openpyxl leaves it so.
                    rows.append([as_text(value).replace("_x000D_", "\r") for value in values])
                sheets[page.title] = [row + [""] * (width - len(row)) for row in rows]
    except EvenmindError:
        raise
    except Exception:  # openpyxl lets its zip and XML parsers' errors through.
        raise _damaged(path) from None
    return sheets


def read_parquet(path: Path, content: bytes) -> Grid:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        about = file.metadata
        check_shape(path, about.num_rows, about.num_columns)
        check_size(path, sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        table = file.read()
    except (pyarrow.ArrowException, OSError):
        raise _damaged(path) from None
    columns = [map(as_text, column.to_pylist()) for column in table.columns]
    return Grid(table.column_names, enumerate(map(list, zip(*columns, strict=True)), 1), "row")


def _open_zip(path: Path, content: bytes) -> ZipFile:
    try:
        archive = ZipFile(io.BytesIO(content))
    except BadZipFile:
        raise _damaged(path) from None
    check_size(path, sum(member.file_size for member in archive.infolist()))
    return archive


def _damaged(path: Path) -> EvenmindError:
    return EvenmindError(
        f"{path}: is damaged, has a password, or is not a {path.suffix} file. Save or download it again."
    )
