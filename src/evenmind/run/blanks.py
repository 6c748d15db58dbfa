"""Notices a model that gives nothing but empty or cut-off replies."""

from collections.abc import Sequence

from evenmind.core.errors import EvenmindError
from evenmind.core.gates import invalid_limit
from evenmind.core.models import Reply
from evenmind.run.cells import Call, Cell
from evenmind.run.reading import CellReader
from evenmind.storage.lines import Line

BLANK_CALLS = 20
BLANK_ITEMS = 3


class Blanks:
    """Stops a cell whose first replies are all empty or cut off, before the rest are paid for."""

    def __init__(self, cell: Cell, reader: CellReader, lines: Sequence[Line | None]) -> None:
        self.cell = cell
        self.reader = reader
        self.items: list[str] = []
        self.watching = invalid_limit(cell.spec, cell.name) < 1 and not any(
            line
            and (
                line.reading not in (None, "truncated", "unreadable")
                or (line.reply and line.finish == "stop")
            )
            for line in lines
        )

    def note(self, call: Call, reply: Reply) -> None:
        if not self.watching:
            return
        reading = self.reader.read(reply.text, reply.finish, call.item.options)
        self.watching = reading == "truncated" or (reading == "unreadable" and not reply.text.strip())
        self.items.append(call.item.id)
        if self.watching and len(self.items) >= BLANK_CALLS and len(set(self.items)) >= BLANK_ITEMS:
            raise EvenmindError(
                f"its first {len(self.items)} replies under prompt '{self.cell.prompt.name}' were all empty "
                f"or cut off at {self.cell.max_tokens} tokens with no answer. Raise 'max_tokens' on the "
                "model, or set 'reasoning: true' if it thinks first. To record them anyway, expect "
                "'invalid_rate: {at_most: 1}'."
            )
