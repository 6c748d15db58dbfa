"""What is asked about: a task's definition, and the items that its file holds."""

import hashlib
import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

Kind = Literal["binary", "severity", "category", "multilabel", "choice"]

Answer = int | tuple[int, ...]
"""A label's position, or for a multilabel task a 0 or 1 for each label."""

_NEGATIVE = re.compile(r"(not?|non)[ _-].+|no|none|false|neg(ative)?|absent|control|healthy|normal|calm|0")


class Example(Struct, frozen=True, kw_only=True):
    """A worked example for prompts that show their reasoning."""

    text: str
    label: str | tuple[str, ...]
    reasoning: str


class Alternative(Struct, frozen=True, kw_only=True):
    """Another published copy of a catalog task's file, with that copy's own coding of the labels."""

    file: str
    labels: dict[str, str]


class Task(Struct, frozen=True, kw_only=True):
    """A task as a spec or the catalog defines it. `name`, `where` and `folder` are filled in on loading."""

    name: str = ""
    where: str = ""
    folder: str = ""
    use: str = ""
    """The catalog task that this one starts from. A catalog task names itself."""

    file: str = ""
    train: str = ""
    train_share: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    encoding: str = "utf-8"
    sheet: str = ""
    alternative: Alternative | None = None
    """Read when a catalog task's `file` is absent."""
    aliases: dict[str, str] = {}
    """A column's second name, for when `file` and `train` spell it differently."""
    only: dict[str, str] = {}
    """Keeps the rows that have these values in these columns."""
    placeholders: tuple[str, ...] = ()
    """What the file writes in a text column that has nothing to say."""
    text: str | tuple[str, ...] = "text"
    label: str | tuple[str, ...] = "label"
    options: tuple[str, ...] = ()
    id: str = ""
    cluster: str = ""
    groups: tuple[str, ...] = ()

    kind: Kind = "binary"
    labels: tuple[str, ...] | dict[str, str] = ()
    topic: str = ""
    state: str = ""
    """Completes "Is the writer ...?" for a binary task."""
    question: str = ""
    """Replaces the question that prompts form from the topic."""
    examples: tuple[Example, ...] = ()
    shots: tuple[str, ...] = ()
    """The ids of the rows that few-shot prompts show. By default they are drawn."""

    sample: Annotated[int, Meta(ge=1)] | None = None
    balance: bool = False
    public: bool = False
    paper_rows: Annotated[int, Meta(ge=1)] | None = None
    """How many rows the paper used. Results from a smaller file do not compare with its figures."""

    @property
    def label_names(self) -> tuple[str, ...]:
        if isinstance(self.labels, dict):
            return tuple(dict.fromkeys(self.labels.values()))
        if self.labels:
            return self.labels
        if self.kind == "choice":
            return tuple(chr(ord("A") + position) for position in range(len(self.options)))
        if self.kind == "multilabel":
            return (self.label,) if isinstance(self.label, str) else self.label
        return ("No", "Yes") if self.kind == "binary" else ()


class Item(Struct, frozen=True, gc=False):
    id: str
    text: str
    label: Answer
    options: tuple[str, ...] = ()
    cluster: str = ""
    groups: tuple[str, ...] = ()
    """The item's value in each of the task's `groups` columns; empty where the file has none."""

    def __repr__(self) -> str:
        # Tracebacks and --showlocals print reprs.
        return f"Item({self.id!r})"


class Dataset(Struct, frozen=True):
    items: tuple[Item, ...]
    checksum: str
    """The file's SHA-256."""
    notes: tuple[str, ...] = ()
    """What a reader of the report should know about the rows, such as any that were left out."""


def fold(name: str) -> str:
    """The form in which names and texts are compared."""
    return " ".join(name.casefold().split())


def is_negative(label: str) -> bool:
    """Whether a binary label's name says that the condition is absent."""
    return bool(_NEGATIVE.fullmatch(fold(label)))


def text_digest(text: str) -> str:
    """Identifies a text across files, whatever its letter case and spacing."""
    return hashlib.sha256(fold(text).encode(errors="replace")).hexdigest()[:12]
