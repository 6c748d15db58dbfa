"""Turns a cell's recorded lines into readings, and replies into lines fit to commit."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from evenmind.core.answers import Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.keys import digest
from evenmind.core.models import Finish
from evenmind.core.readers import Reader, make_reader
from evenmind.run.cells import Cell
from evenmind.storage.lines import Line
from evenmind.storage.project import shown_path

_SHORT_REPLY = 200


class CellReader:
    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        task = cell.task
        self.digest = digest((cell.spec.reader, task.kind, task.label_names), 6)
        self._short: dict[tuple[str, Finish, tuple[str, ...]], Reading] = {}

    @cached_property
    def _read(self) -> Reader:
        task = self.cell.task
        return make_reader(self.cell.spec.reader, task.kind, task.label_names, task.topic)

    @cached_property
    def _local(self) -> dict[tuple[str, int], Line]:
        return self.cell.cassette.local_replies()

    def read(self, reply: str, finish: Finish, options: tuple[str, ...]) -> Reading:
        if len(reply) > _SHORT_REPLY:
            return self._read(reply, finish, options)
        if (reading := self._short.get((reply, finish, options))) is None:
            reading = self._read(reply, finish, options)
            if len(self._short) < 10_000:
                self._short[reply, finish, options] = reading
        return reading

    def with_reply(self, line: Line) -> Line | None:
        """The line with its full reply, if that is on this machine."""
        return line if line.reply is not None else self._local.get((line.key, line.time))

    def reading(self, line: Line, options: tuple[str, ...]) -> Reading:
        if line.reading is not None and line.read_with == self.digest:
            return line.reading
        full = self.with_reply(line)
        if full is None or full.reply is None:
            cell = self.cell
            raise EvenmindError(
                f"{cell.task.where}: the answers in {shown_path(cell.cassette.path)} were read with another "
                "reader or other labels, and the full replies are not on this machine. Undo that change, run "
                "`evenmind cassettes reread` where they were recorded, or run with --evenmind-record=all."
            )
        return self.read(full.reply, full.finish, options)

    def readings(self, lines: Sequence[Line]) -> list[Reading]:
        if self.cell.task.kind != "choice":
            return [self.reading(line, ()) for line in lines]
        calls = self.cell.calls()
        return [self.reading(line, call.item.options) for line, call in zip(lines, calls, strict=True)]

    def for_cassette(self, line: Line, options: tuple[str, ...]) -> Line:
        """A public task keeps the reply. A private one keeps only what was read from it."""
        if self.cell.task.public and line.reply is not None:
            return line
        return replace(
            line, reply=None, finish="stop", reading=self.reading(line, options), read_with=self.digest
        )
