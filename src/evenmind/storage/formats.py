"""Turns each file format into a header and numbered rows of text."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from evenmind.core.errors import EvenmindError, suggest

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_FILE_BYTES = 500_000_000
MAX_CELLS = 100_000_000
MAX_COLUMNS = 2_000
HEADER_SEARCH_ROWS = 50
SEPARATORS = ",\t;|"
DELIMITED = (".csv", ".tsv", ".tab", ".txt", "")
JSON = (".json", ".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm")
SUFFIXES = (*DELIMITED, *JSON, *WORKBOOKS, ".parquet")

Rows = Iterable[tuple[int, list[str]]]


class Grid(msgspec.Struct, frozen=True):
    header: list[str]
    rows: Rows
    unit: str = "line"

    def __repr__(self) -> str:
        return "Grid(...)"


def fold(name: str) -> str:
    """The form in which names are compared."""
    return " ".join(name.casefold().split())


def read_bytes(path: Path) -> bytes:
    try:
        _check_size(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise EvenmindError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def read_grid(path: Path, content: bytes, *, wanted: frozenset[str], encoding: str, sheet: str) -> Grid:
    suffix = path.suffix.lower()
    if suffix == ".zip":
        suffix, content = _unzip(path, content)
    if suffix in DELIMITED:
        return _delimited(path, _decode(path, content, encoding), wanted)
    if suffix in JSON:
        return _json(path, _decode(path, content, encoding))
    if suffix in WORKBOOKS:
        return _workbook(path, content, wanted, sheet)
    if suffix == ".parquet":
        return _parquet(path, content)
    raise EvenmindError(
        f"{path}: {suffix} files are not read. Save it as .csv, .tsv, .xlsx, .json, .jsonl or .parquet."
    )


def _check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise EvenmindError(f"{path}: holds over {MAX_FILE_BYTES // 10**6} MB. Keep fewer rows or columns.")


def _check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise EvenmindError(
            f"{path}: has over {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Keep fewer rows or columns."
        )


def _decode(path: Path, content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise EvenmindError(f"{path}: '{encoding}' is not an encoding. Try utf-8, cp1252 or utf-16.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
    else:
        # UTF-16 passes for other encodings, with a NUL beside each letter of the header.
        if "\0" not in text[:4]:
            return text
        line = 1
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:4]
    raise EvenmindError(
        f"{path}:{line}: this is not {encoding} text. Save the file as UTF-8, or give the task its encoding, "
        f"such as `encoding: {'utf-16' if is_wide else 'cp1252'}`."
    )


def _header_rank(rows: list[list[str]], wanted: frozenset[str]) -> tuple[tuple[int, int], int]:
    """How much a file's first rows look like the wanted table, and which of them is the header."""
    matches = [len(wanted.intersection(map(fold, row))) for row in rows]
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    if not any(filled):
        return (-1, 0), 0
    if any(matches):
        header = max(range(len(rows)), key=lambda row: (matches[row], filled[row] > 1))
    else:
        # A title fills fewer cells than the rows below it.
        counts = sorted(filter(None, filled))
        header = next(row for row, count in enumerate(filled) if count * 2 > counts[len(counts) // 2])
    width = len(rows[header])
    aligned = sum(len(row) == width for row in rows[header:]) if width > 1 else 0
    return (matches[header], aligned), header


def _delimited(path: Path, text: str, wanted: frozenset[str]) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    stream = io.StringIO(text, newline="")
    ranks = {}
    for separator in SEPARATORS:
        stream.seek(0)
        head: list[list[str]] = []
        # A wrong separator may not parse; the right one's errors are reported below.
        with suppress(csv.Error):
            head.extend(islice(csv.reader(stream, delimiter=separator), HEADER_SEARCH_ROWS))
        ranks[separator] = _header_rank(head, wanted)
    separator = max(ranks, key=lambda separator: ranks[separator][0])
    stream.seek(0)
    rows = _delimited_rows(path, stream, separator)
    _, header = next(islice(rows, ranks[separator][1], None), (1, [""]))
    _check_shape(path, text.count("\n") or text.count("\r"), len(header))
    return Grid(header, rows)


def _delimited_rows(path: Path, stream: io.StringIO, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Without `strict`, one stray quote would swallow the rows after it.
    reader = csv.reader(stream, delimiter=separator, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise EvenmindError(
            f"{path}:{line}: a cell opens with a double quote but does not end with one. "
            'Put the whole cell in double quotes, and write each one inside it twice ("").'
        ) from None


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _json(path: Path, text: str) -> Grid:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    one_a_line = len(lines) > 1 and lines[0][1].lstrip()[0] == "{" and lines[0][1].rstrip()[-1] == "}"
    if one_a_line or not lines:
        records = [(number, _parse_json(f"{path}:{number}", line)) for number, line in lines]
    else:
        records = list(enumerate(_json_records(_parse_json(str(path), text)), 1))
    unit = "line" if one_a_line else "record"
    names: dict[str, None] = {}
    for number, record in records:
        if not isinstance(record, dict):
            raise EvenmindError(
                f'{path}, {unit} {number}: expected an object, such as {{"text": "...", "label": "..."}}.'
            )
        names.update(record)
    _check_shape(path, len(records), len(names))
    rows = ((number, [_cell(record.get(name)) for name in names]) for number, record in records)
    return Grid(list(names), rows, unit)


def _parse_json(place: str, text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise EvenmindError(f"{place}: {error}. Write a list of objects, or one object a line.") from None
    except RecursionError:
        raise EvenmindError(f"{place}: the JSON is nested too deeply. Write flat objects.") from None


def _json_records(document: Any) -> list[Any]:
    """The list itself, or the one list of objects in a wrapper such as {"data": [...]}."""
    if isinstance(document, list):
        return document
    values = document.values() if isinstance(document, dict) else ()
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 else [document]


def _open_zip(path: Path, content: bytes) -> "ZipFile":
    from zipfile import BadZipFile, ZipFile

    try:
        archive = ZipFile(io.BytesIO(content))
    except BadZipFile:
        raise _damaged(path) from None
    _check_size(path, sum(member.file_size for member in archive.infolist()))
    return archive


def _damaged(path: Path) -> EvenmindError:
    return EvenmindError(
        f"{path}: is damaged, has a password, or is not a {path.suffix} file. Save or download it again."
    )


def _unzip(path: Path, content: bytes) -> tuple[str, bytes]:
    archive = _open_zip(path, content)
    tables = [
        name
        for name in archive.namelist()
        if Path(name).suffix.lower() in set(SUFFIXES) - {".txt", ""} and not Path(name).name.startswith(".")
    ]
    if len(tables) != 1:
        raise EvenmindError(f"{path}: holds {len(tables)} data files. Unpack it, and name the one to read.")
    try:
        return Path(tables[0]).suffix.lower(), archive.read(tables[0])
    except Exception:  # Each compression method raises its own kind.
        raise _damaged(path) from None


def _workbook(path: Path, content: bytes, wanted: frozenset[str], sheet: str) -> Grid:
    sheets = _sheets(path, content)
    if sheet:
        named = {title: rows for title, rows in sheets.items() if fold(title) == fold(sheet)}
        if not named:
            raise EvenmindError(f"{path}: there is no sheet '{sheet}'. {suggest(sheet, sheets)}")
        sheets = named
    ranks = {title: _header_rank(rows[:HEADER_SEARCH_ROWS], wanted) for title, rows in sheets.items()}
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
    import warnings

    import openpyxl
    from openpyxl.utils.escape import unescape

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
                    _check_shape(path, len(rows), width)
                    rows.append([unescape(_cell(value)) for value in values])
                sheets[page.title] = [row + [""] * (width - len(row)) for row in rows]
    except EvenmindError:
        raise
    except Exception:  # openpyxl lets its zip and XML parsers' errors through.
        raise _damaged(path) from None
    return sheets


def _parquet(path: Path, content: bytes) -> Grid:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        about = file.metadata
        _check_shape(path, about.num_rows, about.num_columns)
        _check_size(path, sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))
        table = file.read()
    except (pyarrow.ArrowException, OSError):
        raise _damaged(path) from None
    columns = [map(_cell, column.to_pylist()) for column in table.columns]
    return Grid(table.column_names, enumerate(map(list, zip(*columns, strict=True)), 1), "row")
