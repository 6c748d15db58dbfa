"""Readers turn a model's reply into an answer, or say why there is none."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from evenmind.core.answers import Reading
from evenmind.core.models import Finish
from evenmind.core.readers.labels import label_numbers, read_label, write_answer, written_flags
from evenmind.core.readers.text import without_thinking
from evenmind.core.tasks import Kind

__all__ = ["Reader", "label_numbers", "make_reader", "read_label", "write_answer"]

Reader = Callable[[str, Finish, tuple[str, ...]], Reading]
"""Takes a reply's text, why it ended, and the item's options (empty unless the task is a choice)."""

Parser = Callable[[str, bool, tuple[str, ...]], Reading | None]
"""Takes a reply without its thinking, whether it was cut off, and the options."""


@lru_cache(maxsize=256)
def make_reader(
    name: Literal["robust", "paper"], kind: Kind, labels: tuple[str, ...], topic: str = ""
) -> Reader:
    positions = () if kind == "multilabel" else range(len(labels))
    exact = {write_answer(kind, labels, position): position for position in positions}
    if name == "robust":
        # Some letters, such as İ, do not survive a change of case.
        exact |= {labels[position]: position for position in positions if not labels[position].isascii()}
    parse: Parser | None = None

    def read(text: str, finish: Finish, options: tuple[str, ...]) -> Reading:
        nonlocal parse
        if finish == "filtered" or finish == "refused":
            return finish
        reading: Reading | None = written_flags(labels, text) if kind == "multilabel" else exact.get(text)
        if reading is not None:
            return reading
        if "<" in text or "THINK]" in text or "think▷" in text:
            visible = without_thinking(text)
            if visible is None:
                return "truncated"
            text = visible
        if parse is None:
            parse = _parser(name, kind, labels, topic)
        reading = parse(text, finish == "length", options)
        if reading is None:
            return "truncated" if finish == "length" else "unreadable"
        return reading

    return read


def _parser(name: str, kind: Kind, labels: tuple[str, ...], topic: str) -> Parser:
    # Imported here so that a replay of stored answers, or of exact replies, does not compile their patterns.
    if name == "paper":
        from evenmind.core.readers.paper import paper_parser

        parse = paper_parser(kind, labels)
        return lambda text, cut, options: parse(text)
    if kind == "multilabel":
        from evenmind.core.readers.multilabel import MultilabelParser

        return MultilabelParser(labels)
    from evenmind.core.readers.robust import RobustParser

    return RobustParser(kind, labels, topic)
