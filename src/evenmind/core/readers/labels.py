"""How labels are numbered, written and strictly read."""

import re
from functools import lru_cache

from evenmind.core.tasks import Answer, Kind, fold


@lru_cache(maxsize=256)
def label_numbers(labels: tuple[str, ...]) -> tuple[str, ...]:
    """The number that prompts show for each label: its name if all are integers, else its position."""
    integers = {int(label) for label in labels if re.fullmatch(r"-?[0-9]{1,18}", label)}
    return labels if len(integers) == len(labels) else tuple(map(str, range(len(labels))))


def option_letters(labels: tuple[str, ...]) -> tuple[str, ...]:
    letters = {label.upper() for label in labels if re.fullmatch(r"[A-Za-z]", label)}
    if len(letters) == len(labels):
        return tuple(label.upper() for label in labels)
    return tuple(chr(ord("A") + position) for position in range(len(labels)))


def yes_position(labels: tuple[str, ...]) -> int:
    """Yes means a binary task's last label, unless the labels' own names say otherwise."""
    return 0 if fold(labels[0]) == "yes" or fold(labels[-1]) == "no" else 1


def whole_number(text: str) -> int | None:
    match = re.fullmatch(r"([-+]?[0-9]{1,18})(?:\.0*)?", text)
    return int(match[1]) if match else None


@lru_cache(maxsize=256)
def number_positions(labels: tuple[str, ...]) -> dict[int | None, int]:
    return {int(number): position for position, number in enumerate(label_numbers(labels))}


def write_answer(kind: Kind, labels: tuple[str, ...], answer: Answer) -> str:
    """A short reply that both readers read back as `answer`, whatever the labels are called."""
    if isinstance(answer, tuple):
        return "\n".join(f"Label {number}: {'Yes' if on else 'No'}" for number, on in enumerate(answer, 1))
    if kind == "binary":
        return "Yes" if answer == yes_position(labels) else "No"
    return (option_letters(labels) if kind == "choice" else label_numbers(labels))[answer]


def written_flags(labels: tuple[str, ...], text: str) -> tuple[int, ...] | None:
    """The multilabel answer that `write_answer` wrote as `text`, if it did."""
    if not text.startswith("Label 1: "):
        return None
    flags = tuple(int(line.endswith("Yes")) for line in text.split("\n", len(labels) - 1))
    return flags if len(flags) == len(labels) and write_answer("multilabel", labels, flags) == text else None


def read_label(kind: Kind, labels: tuple[str, ...], value: str) -> Answer | None:
    """Read a predictions file's cell or a function's label: by name, else by number. None if neither."""
    named = _named(labels, value)
    if kind != "multilabel":
        number = whole_number(value.strip())
        if named is None and number is not None:
            named = _named(labels, str(number))
        return named if named is not None else number_positions(labels).get(number)
    if named is not None:
        chosen: set[int | None] = {named}
    elif fold(value) in ("", "none"):
        chosen = set()
    else:
        chosen = {_named(labels, part) for part in value.split("|")}
    return None if None in chosen else tuple(int(position in chosen) for position in range(len(labels)))


def _named(labels: tuple[str, ...], value: str) -> int | None:
    if value in labels:
        return labels.index(value)
    wanted = fold(value)
    matches = [position for position, label in enumerate(labels) if fold(label) == wanted]
    return matches[0] if len(matches) == 1 else None
