"""Proposes a task for a file: its columns, kind, labels and topic."""

import shlex
from typing import cast, get_args

from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import Kind, Task, is_negative
from evenmind.run.starter import vocabulary as known
from evenmind.run.starter.columns import USUAL_LABELS, Column, Columns, is_short
from evenmind.run.starter.wishes import Unclear, Wishes, listed
from evenmind.storage.labels import WHOLE_NUMBER, label_key
from evenmind.storage.tables import Table

Labels = tuple[str, ...] | dict[str, str]


class Proposal(Struct, frozen=True, kw_only=True):
    task: Task
    rows: int
    ids: list[str]
    people: list[str]
    """Columns that seem to say whose message a row is."""
    groups: list[str]


def propose(table: Table, wishes: Wishes) -> Proposal:
    if wishes.kind and wishes.kind not in get_args(Kind):
        raise Unclear("kind", f"The kind is one of {', '.join(get_args(Kind))}. Which is it?", "category")
    columns = Columns(table, wishes)
    options = columns.options()
    text = columns.text(options)
    label = columns.label([*text, *options])
    if options:
        kind, labels = "choice", _typed_labels(wishes.labels) or _option_labels(label[0], len(options))
    elif len(label) > 1 or wishes.kind == "multilabel":
        kind, labels = "multilabel", _typed_labels(wishes.labels)
    else:
        kind, labels = _single_label(label[0], wishes)
    if wishes.kind not in ("", kind):
        raise EvenmindError(f"{table.path}: these columns make a {kind} task, not a {wishes.kind} one.")
    task = Task(
        kind=cast(Kind, kind),
        text=_names(text),
        label=tuple(column.name for column in label) if kind == "multilabel" else _names(label),
        options=tuple(column.name for column in options),
        labels=labels,
        topic=wishes.topic or (_topic(label[0], labels) if kind in ("binary", "severity") else ""),
    )
    rest = [each for each in columns.all if each not in (*text, *label, *options) and is_short(each.name)]
    people = [each for each in rest if each.is_identifier and each.named(known.PERSON) and each.repeats]
    return Proposal(
        task=task,
        rows=len(table.rows),
        ids=[each.name for each in rest if each.is_identifier and not each.repeats],
        people=[each.name for each in people],
        groups=[
            each.name for each in rest if each.named(known.DEMOGRAPHIC) and each.holds_labels(USUAL_LABELS)
        ],
    )


def _names(columns: list[Column]) -> str | tuple[str, ...]:
    return columns[0].name if len(columns) == 1 else tuple(column.name for column in columns)


def _typed_labels(typed: str) -> Labels:
    parts = listed(typed)
    if parts and all("=" in part[1:-1] for part in parts):
        return {value.strip(): name.strip() for value, _, name in (part.partition("=") for part in parts)}
    return tuple(parts)


def _numbers(column: Column) -> range | None:
    """From its lowest value to its highest, since a file need not have every level."""
    if not column.values or not all(map(WHOLE_NUMBER.fullmatch, column.values)):
        return None
    numbers = list(map(int, column.values))
    return range(min(numbers), max(numbers) + 1)


def _option_labels(column: Column, count: int) -> Labels:
    letters = Task(kind="choice", options=("",) * count).label_names
    numbers = _numbers(column)
    if numbers is None or numbers[0] == 0:
        return ()
    from_one = {str(number): letter for number, letter in enumerate(letters, 1)}
    if numbers[-1] != count:
        example = ",".join(map("=".join, from_one.items()))
        raise Unclear("labels", f"Which option does each number in '{column.name}' stand for?", example)
    return from_one


def _single_label(column: Column, wishes: Wishes) -> tuple[str, Labels]:
    unordered = wishes.kind == "category" or (not wishes.kind and column.named(known.CATEGORY))
    if typed := _typed_labels(wishes.labels):
        count = len(Task(labels=typed).label_names)
        kind = wishes.kind or ("binary" if count == 2 else "category" if unordered else "severity")
        return kind, typed if isinstance(typed, dict) else _fitted(column, typed, kind)
    values = column.values
    if len(values) < 2:
        raise EvenmindError(
            f"Every row has the same value in '{column.name}'. An audit needs rows of each label."
        )
    found = _evident(column, wishes.kind, unordered)
    if found and (wishes.kind != "binary" or found[0] == "binary" or len(values) == 2):
        return wishes.kind or found[0], found[1]
    spellings = sorted(values.values(), key=lambda value: (not is_negative(value), value.casefold()))
    has = f"'{column.name}' has the labels {', '.join(spellings)}."
    example = shlex.quote(",".join(f'"{value}"' if "," in value else value for value in spellings))
    if len(values) == 2 and wishes.kind in ("", "binary"):
        raise Unclear("labels", f"{has} Which is the positive one? List both, with that one last.", example)
    if wishes.kind == "binary":
        raise Unclear("labels", f"{has} Which of them mean No, and which Yes?", "A=No,B=No,C=Yes")
    if _numbers(column) and unordered:
        raise Unclear(
            "labels", f"{has} What does each stand for? Models need names.", "1=work,2=money,3=health"
        )
    if unordered:
        return "category", tuple(spellings)
    if wishes.kind:
        raise Unclear("labels", f"{has} What is their order, from low to high?", example)
    raise Unclear(
        "kind",
        f"{has} Are they levels (severity) or unordered (category)?"
        + ("" if _numbers(column) else " Levels also need --labels, from low to high."),
        "category",
    )


def _evident(column: Column, kind: str, unordered: bool) -> tuple[str, Labels] | None:
    values = column.values
    no, yes = ([key for key in words if key in values] for words in known.NO_YES)
    if no and yes and len(no + yes) == len(values):
        if values.keys() in ({"0", "1"}, {"no", "yes"}, {"false", "true"}):
            return "binary", ("No", "Yes")
        return "binary", {values[key]: "No" if key in no else "Yes" for key in no + yes}
    if order := known.binary_order(values):
        return "binary", tuple(values[key] for key in order)
    if levels := known.scale_order(values):
        return "severity", tuple(values[key] for key in levels)
    numbers = _numbers(column)
    # A column named `label` that runs from 0 is as likely to number categories.
    is_scale = kind == "severity" or numbers == range(1, 6) or column.named(known.LEVEL, known.TOPICS)
    if numbers and len(values) > 2 and len(numbers) <= USUAL_LABELS and is_scale and not unordered:
        return "severity", {str(number): str(number) for number in numbers}
    return None


def _fitted(column: Column, names: tuple[str, ...], kind: str) -> Labels:
    """Names for a file of numbers, as the mapping that a spec needs."""
    numbers = _numbers(column)
    if numbers is None:
        return names
    if set(column.values) <= set(map(label_key, names)):
        return dict(zip(names, ("No", "Yes"), strict=True)) if kind == "binary" and len(names) == 2 else names
    if numbers[0] == 0:
        return names
    if len(numbers) == len(names) > 2:
        return dict(zip(map(str, numbers), names, strict=True))
    example = shlex.quote(",".join(f"{number}={name}" for number, name in enumerate(names, 1)))
    raise Unclear("labels", f"Which label does each number in '{column.name}' stand for?", example)


def _topic(column: Column, labels: Labels) -> str:
    from_labels = [
        known.TOPICS[word]
        for word in known.words(" ".join(Task(labels=labels).label_names[::-1]))
        if word in known.TOPICS
    ]
    from_name = known.topic_in(column.name) if is_short(column.name) else ""
    topic = from_name if column.named(known.TOPICS) else next(iter(from_labels), from_name)
    if not topic:
        raise Unclear(
            "topic", f"What does '{column.name}' measure? Prompts ask the model about it by name.", "stress"
        )
    return topic
