"""The evaluation paper's parsers (its section 3.7), extended in kind to category and multilabel tasks."""

import re
from collections.abc import Callable

from evenmind.core.readers.labels import number_positions, option_letters, whole_number, yes_position
from evenmind.core.tasks import Answer, Kind

# The paper counts eight rules for choices but does not print them. The first that matches decides.
CHOICE_RULES = (
    r"\A\W*+(?i:(LETTER))\W*+\Z",
    r"(?i:\banswer is)\W{1,8}(LETTER)\b(?! (?!because)[a-z])",
    r"(?i:\banswer)\W{0,3}:\W{0,8}(LETTER)\b(?! (?!because)[a-z])",
    r"\A\W*+(?i:(LETTER))\**[.):\n]",
    r"(?i:\b(?:option|choice)(?: is)?)\W{1,8}(LETTER)\b",
    r"\b(LETTER)\W{1,3}is (?:the )?(?:correct|right|best)\b",
    r"\((?i:(LETTER))\)",
    r"(?m:^)[ *]{0,8}(LETTER)[.)]",
)


def paper_parser(kind: Kind, labels: tuple[str, ...]) -> Callable[[str], Answer | None]:
    if kind == "choice":
        return _choice_parser(labels)
    if kind == "multilabel":
        return _multilabel_parser(labels)
    if kind == "binary":
        yes = yes_position(labels)
        return lambda text: {1: yes, 0: 1 - yes, None: None}[_yes_or_no(text)]
    return lambda text: number_positions(labels).get(_only_number(text))


def _yes_or_no(text: str) -> int | None:
    found = set(re.findall(r"(?<![^\W_])(?:yes|no)(?![^\W_])", text.lower()))
    return int("yes" in found) if len(found) == 1 else None


def _only_number(text: str) -> int | None:
    found = re.findall(r"-?[0-9]++(?:\.[0-9]++)?", text)
    return whole_number(found[0]) if len(found) == 1 else None


def _choice_parser(labels: tuple[str, ...]) -> Callable[[str], int | None]:
    letters = option_letters(labels)
    rules = [re.compile(rule.replace("LETTER", "|".join(map(re.escape, letters)))) for rule in CHOICE_RULES]

    def parse(text: str) -> int | None:
        for rule in rules:
            if found := {letter.upper() for letter in rule.findall(text)}:
                letter = found.pop()
                return letters.index(letter) if not found and letter in letters else None
        return None

    return parse


def _multilabel_parser(labels: tuple[str, ...]) -> Callable[[str], tuple[int, ...] | None]:
    """Each label's line, up to any reasoning, is searched as a binary reply is."""
    lines = [
        re.compile(rf"^[\W\d]{{0,8}}?(?:{re.escape(label)}|label {number})\**:(.*)", re.I | re.M)
        for number, label in enumerate(labels, 1)
    ]

    def parse(text: str) -> tuple[int, ...] | None:
        flags = []
        for line in lines:
            flag = _yes_or_no(" ".join(rest.lower().partition("reasoning")[0] for rest in line.findall(text)))
            if flag is None:
                return None
            flags.append(flag)
        return tuple(flags)

    return parse
