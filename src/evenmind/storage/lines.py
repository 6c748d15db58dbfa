"""The cassette format: JSON Lines, with a header and then one line a call."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from evenmind.core.answers import Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.models import Finish
from evenmind.storage.project import explaining, shown_path, write_whole

FORMAT = 1


class Header(Struct, frozen=True, kw_only=True):
    format: int
    prompt: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    """What the calls have in common, to explain a later miss."""


class Line(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    key: str = field(name="k")
    time: int = field(name="t")
    """Unix time in milliseconds."""
    take: int = field(default=0, name="n")
    """Counts the times that the cell was recorded anew."""
    version: str = field(default="", name="m")
    tokens: tuple[int, int] | None = field(default=None, name="u")
    shortened: bool = field(default=False, name="c")
    probabilities: tuple[float, ...] | None = field(default=None, name="p")
    reading: Reading | None = field(default=None, name="a")
    read_with: str = field(default="", name="w")
    """A digest of the reader and labels that gave `reading`."""
    finish: Finish = field(default="stop", name="f")
    reply: str | None = field(default=None, name="r")

    def __repr__(self) -> str:
        return f"Line({self.key!r})"


_decode_line = msgspec.json.Decoder(Line).decode
_encode = msgspec.json.Encoder().encode


def read_lines(path: Path) -> tuple[Header | None, list[Line]]:
    """Everything in a file, which may be absent, less a last line that a crash cut short."""
    header, lines = None, []
    if not path.exists():
        return None, []
    with explaining(path), path.open("rb") as file:
        for number, raw in enumerate(file, 1):
            try:
                line = _decode_line(raw)
            except ValueError:
                header = _header(raw, path, number) or header
                continue
            if header is None or (line.reply is None and line.reading is None):
                raise _damage(path, number, "has no answer" if header else "should be the header")
            lines.append(line)
    return header, lines


def _header(raw: bytes, path: Path, number: int) -> Header | None:
    """For a line that is not a call. Git's union merge can leave a header anywhere."""
    if raw.isspace() or (not raw.endswith(b"\n") and raw.startswith(b"{") and not _is_json(raw)):
        return None
    try:
        header = msgspec.json.decode(raw, type=Header)
    except ValueError:
        conflict = raw.startswith((b"<<<<<<<", b"=======", b">>>>>>>"))
        raise _damage(
            path, number, "is a git conflict marker" if conflict else "is not a whole call"
        ) from None
    if header.format != FORMAT:
        raise EvenmindError(
            f"{shown_path(path)}:{number}: this cassette has format {header.format}, and this release "
            f"reads format {FORMAT}. Upgrade Evenmind."
        )
    return header


def _is_json(raw: bytes) -> bool:
    try:
        msgspec.json.decode(raw)
    except ValueError:
        return False
    return True


def _damage(path: Path, number: int, cause: str) -> EvenmindError:
    return EvenmindError(
        f"{shown_path(path)}:{number}: the cassette is damaged: this line {cause}. Restore the file from "
        "git, or delete the line and run with --evenmind-record to ask for that call again."
    )


def by_key(lines: Iterable[Line]) -> dict[str, Line]:
    """Of two lines with one key, the later take wins, and within a take the earlier recorded."""
    winners: dict[str, Line] = {}
    for line in lines:
        rival = winners.setdefault(line.key, line)
        if rival is not line and (-line.take, line.time) < (-rival.take, rival.time):
            winners[line.key] = line
    return winners


def dates_of(times: Sequence[int]) -> tuple[str, ...]:
    """The first and the last date in UTC, or the one date."""
    return tuple(
        dict.fromkeys(time.strftime("%Y-%m-%d", time.gmtime(end / 1000)) for end in (min(times), max(times)))
    )


def write_lines(path: Path, header: Header, lines: Iterable[Line]) -> None:
    """Sorted, so that git can diff and merge them."""
    ordered = sorted(lines, key=lambda line: line.key)
    write_whole(path, (_encode(entry) + b"\n" for entries in ([header], ordered) for entry in entries))


class Appender:
    """Hands each line to the operating system at once, so that killing the process loses none."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path = path
        with explaining(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b", buffering=0)
            self._mend_end()
        if not self._file.seek(0, os.SEEK_END):
            self.append(header)

    def _mend_end(self) -> None:
        with self.path.open("rb") as file:
            last = b""
            for last in file:  # noqa: B007
                pass
        if last.endswith(b"\n") or not last:
            return
        if _is_json(last):
            self._file.write(b"\n")
        else:
            self._file.truncate(self._file.seek(0, os.SEEK_END) - len(last))

    def append(self, entry: Line | Header) -> None:
        data = _encode(entry) + b"\n"
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            # Otherwise the next line would be joined to the torn one.
            self._mend_end()
            raise EvenmindError(
                f"{shown_path(self.path)}: {error.strerror}. What was saved is kept; mend this and run again."
            ) from None

    def close(self) -> None:
        self._file.close()
