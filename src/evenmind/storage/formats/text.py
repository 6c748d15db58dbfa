"""CSV, TSV, JSON and JSON Lines."""

import codecs
import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from evenmind.core.errors import EvenmindError
from evenmind.storage.formats.grid import (
    HEADER_SEARCH_ROWS,
    MAX_FILE_BYTES,
    Grid,
    as_text,
    check_shape,
    header_rank,
)

SEPARATORS = ",\t;|"


def decode(path: Path, content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise EvenmindError(
            f"{path}: '{encoding}' is not an encoding. Try utf-8, cp1252 or utf-16."
        ) from None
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


def read_delimited(path: Path, text: str, wanted: frozenset[str]) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    stream = io.StringIO(text, newline="")
    heads, ranks = {}, {}
    for separator in SEPARATORS:
        heads[separator] = list(islice(csv.reader(stream, delimiter=separator), HEADER_SEARCH_ROWS))
        ranks[separator] = header_rank(heads[separator], wanted)
        stream.seek(0)
    separator = max(ranks, key=lambda separator: ranks[separator][0])
    start = ranks[separator][1]
    # Typed by hand as "a, b": the space then belongs to the separator, not to the text.
    spaced = all(row[1].startswith(" ") for row in heads[separator][start:] if len(row) > 1)
    rows = _delimited_rows(path, stream, separator, spaced)
    _, header = next(islice(rows, start, None), (1, [""]))
    check_shape(path, text.count("\n") or text.count("\r"), len(header))
    return Grid(header, rows)


def _delimited_rows(
    path: Path, stream: io.StringIO, separator: str, spaced: bool
) -> Iterator[tuple[int, list[str]]]:
    # Without `strict`, one stray quote would swallow the rows after it.
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and separator == "\t" and _is_several_rows(row):
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise EvenmindError(
            f"{path}:{line}: a cell opens with a double quote but does not end with one. "
            'Put the whole cell in double quotes, and write each one inside it twice ("").'
        ) from None


def _is_several_rows(row: list[str]) -> bool:
    """In a TSV with no quoting, posts that start and end with a quote would swallow the rows between."""
    lines = [line.split("\t") for line in "\t".join(row).split("\n")]
    return len(row) > 1 and len(lines) > 1 and all(len(cells) == len(row) and cells[0] for cells in lines)


def read_json(path: Path, text: str) -> Grid:
    lines = [(number, line) for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()]
    ends = [line.strip() for _, line in lines[:1] + lines[-1:]]
    one_a_line = len(lines) > 1 and any(line[0] == "{" and line[-1] == "}" for line in ends)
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
    check_shape(path, len(records), len(names))
    rows = ((number, [as_text(record.get(name)) for name in names]) for number, record in records)
    return Grid(list(names), rows, unit)


def _parse_json(place: str, text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise EvenmindError(
            f"{place}: {error}. Write a list of objects, or one object a line, with null for any NaN."
        ) from None
    except RecursionError:
        raise EvenmindError(f"{place}: the JSON is nested too deeply. Write flat objects.") from None


def _json_records(document: Any) -> list[Any]:
    """The list itself, or the one list of objects in a wrapper such as {"data": [...]}."""
    if isinstance(document, list):
        return document
    values = document.values() if isinstance(document, dict) else ()
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 else [document]
