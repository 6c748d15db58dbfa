"""The spellings by which a reply may name each label."""

import re

from evenmind.core.readers.labels import yes_position
from evenmind.core.readers.text import name_key, plain, unambiguous
from evenmind.core.tasks import Kind

_FAMILIES = (
    ("stress", "stressed"),
    ("depression", "depressed"),
    ("anxiety", "anxious"),
    ("suicide", "suicidal"),
    ("minimal", "minimum", "minimally"),
    ("mild", "mildly"),
    ("moderate", "moderately"),
    ("severe", "severely"),
    ("behavior", "behaviour"),
)
_NEGATIONS = ("not ", "non ", "non", "no ", "no signs of ", "no evidence of ", "no indication of ")
_UNNAMED = {"yes", "no", "true", "false", "0", "1"}
# Labels such as No and Yes do not say what was asked. Without a topic, these are taken for a yes.
_STATES = ("stressed", "depressed", "suicidal")


def label_spellings(kind: Kind, labels: tuple[str, ...], topic: str) -> dict[str, int]:
    """Each spelling's label position. A label's own name wins over any variant of another's."""
    keys = [name_key(plain(label)) for label in labels]
    variants = [(form, position) for position, key in enumerate(keys) for form in _forms(key)]
    if kind == "binary":
        yes = yes_position(labels)
        if _UNNAMED.issuperset(keys):
            states = _states(name_key(plain(topic))) if topic else _STATES
            variants += [(state, yes) for state in states]
            variants += [(denial, 1 - yes) for state in states for denial in _denials(state)]
        elif not _denied(keys[yes]):
            variants += [(denial, 1 - yes) for denial in _denials(keys[yes])]
    own = unambiguous((key, position) for position, key in enumerate(keys))
    spellings = {key: position for key, position in unambiguous(variants).items() if key not in keys} | own
    # A number in a reply is the one that the prompt showed, even where some label is named by a number.
    return {key: position for key, position in spellings.items() if not re.fullmatch(r"-?\d+", key)}


def _states(topic: str) -> tuple[str, ...]:
    """Only the topic's own words mean yes: a stressed writer need not be depressed."""
    if _denied(topic):
        return ()
    return (topic, *next((family for family in _FAMILIES if topic.partition(" ")[0] in family), ()))


def _denied(key: str) -> str:
    match = re.fullmatch(r"(?:not|non|no) (.+)", key)
    return match[1] if match else ""


def _denials(key: str) -> list[str]:
    return [negation + form for negation in _NEGATIONS for form in _forms(key)]


def _forms(key: str) -> list[str]:
    if denied := _denied(key):
        return _denials(denied.removeprefix("no ").removeprefix("not ").removeprefix("non "))
    for family in _FAMILIES:
        if key in family:
            return list(family)
    if len(key) < 5 or key in _UNNAMED:
        return [key]
    return [key, key.removesuffix("s") if key.endswith("s") else key + "s"]
