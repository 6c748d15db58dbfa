"""Where the catalog's datasets come from, and on what terms."""

from functools import cache
from pathlib import Path

import msgspec

from evenmind import catalog


class Download(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    sha256: str


class Source(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    terms: str
    citation: str
    files: dict[str, Download] = {}
    """By path within the data folder."""
    access: str = ""
    """How to get a dataset that has no address to download from."""


@cache
def sources() -> dict[str, Source]:
    """Each source, by the name of its folder within the data folder."""
    text = Path(catalog.__file__).with_name("sources.yaml").read_bytes()
    return msgspec.yaml.decode(text, type=dict[str, Source])


def source_of(file: str) -> Source | None:
    return sources().get(file.partition("/")[0])
