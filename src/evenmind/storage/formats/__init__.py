"""Turns each file format into a header and numbered rows of text."""

from pathlib import Path

from evenmind.core.errors import EvenmindError
from evenmind.storage.formats.grid import Grid, check_size
from evenmind.storage.formats.packed import read_parquet, read_workbook, unzip
from evenmind.storage.formats.text import decode, read_delimited, read_json

__all__ = ["Grid", "read_bytes", "read_grid"]

DELIMITED = (".csv", ".tsv", ".tab")
JSON = (".json", ".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm")
DATA_SUFFIXES = (*DELIMITED, *JSON, *WORKBOOKS, ".parquet")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise EvenmindError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def read_grid(path: Path, content: bytes, *, wanted: frozenset[str], encoding: str, sheet: str) -> Grid:
    suffix = path.suffix.lower()
    if suffix == ".zip":
        suffix, content = unzip(path, content, DATA_SUFFIXES)
    if suffix in (*DELIMITED, ".txt", ""):
        return read_delimited(path, decode(path, content, encoding), wanted)
    if suffix in JSON:
        return read_json(path, decode(path, content, encoding))
    if suffix in WORKBOOKS:
        return read_workbook(path, content, wanted, sheet)
    if suffix == ".parquet":
        return read_parquet(path, content)
    raise EvenmindError(
        f"{path}: {suffix} files are not read. Save it as .csv, .tsv, .xlsx, .json, .jsonl or .parquet."
    )
