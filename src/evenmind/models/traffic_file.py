"""The file behind an HTTP cassette: JSON Lines, one response a line."""

import codecs
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec
from filelock import FileLock

from evenmind.core.errors import EvenmindError

Record = Literal["none", "missing", "all"]
Key = tuple[str, str, int]
FORMAT = 1

PRIVATE_FOLDER = {".gitignore": "*\n"}
PUBLIC_FOLDER = {".gitignore": "*.lock\n*.new\n*.tmp\n", ".gitattributes": "*.jsonl merge=union\n"}


class Line(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    v: int
    """Each line states its format, since a union merge could move or repeat a header."""
    call: str
    request: str
    turn: int
    """How many identical requests the call made before this one."""
    at: str
    status: int
    reason: str
    headers: dict[str, list[str]]
    text: str = ""
    binary: bytes = b""

    @property
    def key(self) -> Key:
        return self.call, self.request, self.turn

    def __repr__(self) -> str:
        # Tracebacks and --showlocals print reprs.
        return f"Line({self.request!r})"


class _Format(msgspec.Struct):
    v: int


def read_lines(path: Path) -> dict[Key, Line]:
    """Of two lines with one key, the earlier recorded wins. A torn last line is left out."""
    lines: dict[Key, Line] = {}
    if not path.exists():
        return lines
    with path.open("rb") as file:
        for number, raw in enumerate(file, start=1):
            if line := _decode(raw.removeprefix(codecs.BOM_UTF8), f"{path}:{number}"):
                kept = lines.setdefault(line.key, line)
                if line.at < kept.at:
                    lines[line.key] = line
    return lines


def _decode(raw: bytes, where: str) -> Line | None:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        if (version := msgspec.json.decode(raw, type=_Format).v) != FORMAT:
            raise EvenmindError(
                f"{where}: this line has format {version}, and this release reads format {FORMAT}. "
                "Upgrade Evenmind."
            )
        return msgspec.json.decode(raw, type=Line)
    if raw.strip() and raw.endswith(b"\n"):
        raise EvenmindError(
            f"{where}: this line is not a recorded HTTP response. "
            "Restore the file, or delete the line and run with --evenmind-record."
        )
    return None


class TrafficFile:
    """Not thread-safe. Creates nothing until it is opened for recording."""

    def __init__(self, path: Path, record: Record, *, public: bool) -> None:
        self.path = path
        self.record = record
        self.public = public
        self.lines: dict[Key, Line] = {}
        self.is_open = False
        # A fresh recording grows beside the old one, where an interrupted run finds it again.
        self._working = self._beside(".new") if record == "all" else path
        self._held = ExitStack()
        self._writer: BinaryIO | None = None
        self._changed = False

    def open(self) -> None:
        if self.record != "none":
            self._prepare_folder()
            # Read only once the lock is ours, so that what another run just paid for is replayed.
            self._held.enter_context(FileLock(self._beside(".lock"), thread_local=False))
        self.lines = read_lines(self._working)
        self.is_open = True

    def add(self, line: Line) -> None:
        if line.key in self.lines:
            return
        self.lines[line.key] = line
        self._changed = True
        # After a failed write there is no writer, so nothing is ever appended to a torn line.
        writer, self._writer = self._writer, None
        if writer is None:
            self._rewrite()
            writer = self._held.enter_context(self._working.open("ab"))
        else:
            writer.write(msgspec.json.encode(line) + b"\n")
            writer.flush()
        self._writer = writer

    def close(self, *, whole: bool) -> None:
        with self._held:
            if self._writer:
                self._writer.close()
            if self.record == "none" or not self.lines:
                return
            if self._changed or self._working.read_bytes() != self._sorted():
                self._rewrite()
            if whole and self.record == "all":
                self._working.replace(self.path)

    def _sorted(self) -> bytes:
        return msgspec.json.Encoder().encode_lines([self.lines[key] for key in sorted(self.lines)])

    def _rewrite(self) -> None:
        draft = self._beside(".tmp")
        draft.touch(0o666 if self.public else 0o600)
        with draft.open("wb") as file:
            file.write(self._sorted())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._working)

    def _prepare_folder(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for name, text in (PUBLIC_FOLDER if self.public else PRIVATE_FOLDER).items():
            if not (file := self.path.with_name(name)).exists():
                file.write_text(text)

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)
