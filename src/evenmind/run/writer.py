"""Saves one cell's replies as they arrive."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cached_property

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Reply
from evenmind.run.cells import Cell
from evenmind.run.reading import CellReader
from evenmind.storage.lines import Appender, Line


class Writer(ExitStack):
    """Hold the model's lock while using it."""

    def __init__(self, cell: Cell, take: int = 0) -> None:
        super().__init__()
        self.cell = cell
        self.take = take
        self.reader = CellReader(cell)

    @cached_property
    def _cassette(self) -> Appender:
        cassette = self.cell.cassette
        self.callback(cassette.save)
        return self.enter_context(closing(Appender(cassette.path, cassette.header)))

    @cached_property
    def _replies(self) -> Appender:
        cassette = self.cell.cassette
        return self.enter_context(closing(Appender(cassette.replies_path, cassette.header)))

    def line_of(self, key: str, reply: Reply) -> Line:
        wanted = self.cell.model.probabilities or self.cell.model.calibrate
        return Line(
            key=key,
            time=time.time_ns() // 1_000_000,
            take=self.take,
            version=reply.version,
            tokens=reply.tokens,
            shortened=reply.shortened,
            probabilities=tuple(float(f"{p:.4g}") for p in reply.probabilities)
            if wanted and reply.probabilities
            else None,
            finish=reply.finish,
            reply=reply.text,
        )

    def save(self, key: str, reply: Reply, options: tuple[str, ...]) -> None:
        line = self.line_of(key, reply)
        if not self.cell.task.public:
            self._replies.append(line)
        self._cassette.append(self.reader.for_cassette(line, options))

    def save_first_step(self, key: str, reply: Reply) -> None:
        """Kept whole even for a private task: it saw no item, and later keys depend on it."""
        if reply.finish in ("filtered", "refused") or not reply.text.strip():
            raise EvenmindError(
                f"it gave no usable reply to the first step of prompt '{self.cell.prompt.name}', which every "
                "other call quotes. Run again, or reword the prompt's 'first'."
            )
        self._cassette.append(self.line_of(key, reply))

    def adopt(self, lines: Sequence[Line | None]) -> int:
        """Bring the cell's own file up to date with `lines`, and return how many that changed.

        They may be lent by another file, have been read with other labels, or hold a reply that has
        since become private.
        """
        cassette = self.cell.cassette
        own = cassette.own_lines()
        changed = [first] if (first := self.cell.first_line) and first.key not in own else []
        for line, call in zip(lines, self.cell.calls(), strict=True):
            if line is None:
                continue
            if line.reply is not None and not self.cell.task.public:
                self._replies.append(line)
            readable = line.read_with == self.reader.digest or self.reader.with_reply(line)
            kept = self.reader.for_cassette(line, call.item.options) if readable else line
            if kept != own.get(line.key):
                changed.append(kept)
        if changed:
            cassette.save(changed)
        return len(changed)
