"""The default reader for tasks with one label: weighs a reply's statements against each other."""

import re
from functools import lru_cache

from evenmind.core.answers import Reading
from evenmind.core.readers.labels import option_letters
from evenmind.core.readers.options import OptionValues
from evenmind.core.readers.refusal import declines, is_refusal
from evenmind.core.readers.statements import (
    ANSWER_KEYS,
    DESCRIBED,
    FINAL,
    IMPLIED,
    STATED,
    Finder,
    Statement,
)
from evenmind.core.readers.text import plain
from evenmind.core.readers.values import UNCLEAR, LabelValues, Values
from evenmind.core.tasks import Kind

_RETRACTION = re.compile(
    r"(?:[.!?,-] |\n)(?:(?:but|hmm+|no|oh),? )?(?:wait[,.!: ]|actually\b|correction\b|scratch that|I mean\b|"
    r"(?:up)?on (?:second thought|reflection|(?:closer|further) \w+)|let me re(?:consider|think)|sorry,)"
    r"|(?<=\w\w)[.!] no, ",
    re.I,
)
_CONTRAST = re.compile(r"\b(?:but|however|although|though|yet)\b", re.I)
_NEXT_ITEM = re.compile(r"\n(?:post|question|text|message|q) ?\d*:|\nthe post is from ", re.I)
_STEP_QUESTION = re.compile(r"^(?:(?:step|q|question) ?\d|\d{1,2}[.)] |- )[^\n]*\?\s*\Z", re.I | re.M)
_CLOSING_LINE = re.compile(rf"""[*#\s]*+(?:(?P<final>final )|\{{\s*+")?(?P<key>{ANSWER_KEYS})["*]*+:""", re.I)
_ANSWER_THEN_REASONING = re.compile(r"\s*+([^\n]{1,80})\n[*#\s]*+(?:reasoning|explanation)\**:", re.I)
_SECOND_ANSWER = (
    ":",
    "answer",
    "output",
    "final",
    "boxed",
    "i would",
    "i'd",
    "wait",
    "actually",
    "second thought",
    "reflection",
    "reconsider",
    "i correct",
    "i change",
    "i revise",
    "i update",
    "i adjust",
)
_REASONS_FIRST = re.compile(r"[*#\s]*+(?:step\b|let(?:'s| me| us)\b|first\b|to \w|reasoning|analysis)", re.I)


class RobustParser:
    def __init__(self, kind: Kind, labels: tuple[str, ...], topic: str) -> None:
        self._finder = Finder(kind)
        self._letters = option_letters(labels)
        self._labels = None if kind == "choice" else LabelValues(kind, labels, topic)
        self._short = lru_cache(maxsize=1024)(self._read)

    def __call__(self, text: str, cut: bool, options: tuple[str, ...]) -> Reading | None:
        text = text.rstrip()
        if len(text) <= 80:
            return self._short(text, cut, options)
        # Most long replies are settled by one of a few first or last lines, whose readings are cached.
        line = _closing_line(text) or _opening_line(text)
        if line and isinstance(reading := self._short(line, cut, options), int):
            return reading
        return self._read(text, cut, options)

    def _read(self, text: str, cut: bool, options: tuple[str, ...]) -> Reading | None:
        text = plain(text)
        values = self._labels or OptionValues(self._letters, options)
        if re.match(r"(?i)no\W{1,3}(?:(?:sorry|as an? [\w ]{1,30})\W{1,3})?I\b", text) and declines(
            text[:90]
        ):
            return "refused"
        found = self._finder.statements(text, values)
        # A model that has answered may go on to invent another item, and answer that too.
        if found and found[0].rank >= STATED and (invented := _NEXT_ITEM.search(text, found[0].start)):
            text = text[: invented.start()]
            found = [statement for statement in found if statement.start < len(text)]
        if "?" in text:
            found = [statement for statement in found if not _answers_a_step(text, statement, cut)]
        if cut:
            found = [statement for statement in found if _survives_cut(text, statement)]
        position = _decide(text, found, values, cut) if found else UNCLEAR
        if position != UNCLEAR:
            return position
        firm = any(statement.rank >= STATED for statement in found)
        return "refused" if not firm and is_refusal(text) else None


def _closing_line(text: str) -> str:
    """The last line, if it is marked as final or is the only answer after step-by-step reasoning."""
    start = text.rfind("\n") + 1
    closing = _CLOSING_LINE.match(text, start) if start and len(text) - start <= 80 else None
    if closing is None:
        return ""
    if _REASONS_FIRST.match(text):
        return text[start:] if closing["final"] or text.find(closing["key"], 0, start) < 0 else ""
    return text[start:] if closing["final"] and not _NEXT_ITEM.search(text) else ""


def _opening_line(text: str) -> str:
    """The first line, if reasoning follows it with no other field and no sign of a second answer."""
    opening = _ANSWER_THEN_REASONING.match(text)
    if opening is None:
        return ""
    rest = text[opening.end() :].lower()
    ends_short = "\n" in rest[-45:]
    return "" if ends_short or any(sign in rest for sign in _SECOND_ANSWER) else opening[1]


def _answers_a_step(text: str, statement: Statement, cut: bool) -> bool:
    """Whether it answers a question that the reply put to itself, and went on from."""
    if statement.rank == FINAL or not (cut or text.find("\n", statement.start) >= 0):
        return False
    return bool(_STEP_QUESTION.search(text, max(statement.start - 300, 0), statement.start))


def _survives_cut(text: str, statement: Statement) -> bool:
    """In a reply that was cut off, only an answer given first or as a field is more than a step."""
    if statement.rank == FINAL or (statement.rank == STATED and statement.start == 0):
        return True
    if statement.rank < STATED:
        return False
    if statement.start < 120 and not _REASONS_FIRST.match(text) and not text.startswith("1"):
        return True
    return bool(re.match(rf"""(?i)(?:{ANSWER_KEYS})["']?:""", text[statement.start : statement.start + 20]))


def _decide(text: str, found: list[Statement], values: Values, cut: bool) -> int:
    rank = max(statement.rank for statement in found)
    retractions = [match.start() for match in _RETRACTION.finditer(text, found[0].start)]
    if retractions:
        after = [statement for statement in found if statement.start >= retractions[-1]]
        if any(statement.rank >= STATED for statement in after):
            found = after
            rank = max(statement.rank for statement in found)
    firmest = [statement for statement in found if statement.rank == rank]
    last = firmest[-1]
    if any(statement.position != last.position for statement in firmest):
        return UNCLEAR
    doubt = next((start for start in retractions if start > last.start), None)
    if doubt is not None and (cut or values.mentioned(text[doubt:]) - {last.position}):
        return UNCLEAR
    later = [statement for statement in found if statement.start > last.start]
    if rank == IMPLIED and any(statement.position != last.position for statement in later):
        return UNCLEAR
    # An opening word may answer something else, or only name the first option to be ruled out.
    is_bare = last.start == 0 and rank == STATED and not _CLOSING_LINE.match(text)
    if is_bare and later and later[-1].position != last.position and "\n" not in text[: later[-1].start]:
        return UNCLEAR
    if rank == DESCRIBED and (values.mentioned(text) - {last.position} or _CONTRAST.search(text, last.start)):
        return UNCLEAR
    return last.position
