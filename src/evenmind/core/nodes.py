"""YAML as a tree of untyped nodes that remember their line."""

from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct
from msgspec.structs import replace

from evenmind.core.errors import EvenmindError

MAX_DEPTH = 32
MAX_NODES = 200_000
"""Counted with every alias written out."""


class Node(Struct, frozen=True):
    value: "str | list[Node] | dict[str, Node]"
    where: str
    """`file:line`"""
    quoted: bool = False
    size: int = 1
    depth: int = 0

    @property
    def is_empty(self) -> bool:
        return not self.quoted and self.value in ("", "~", "null", "Null", "NULL")

    def error(self, message: str) -> EvenmindError:
        return EvenmindError(f"{self.where}: {message}")


def shown(word: str) -> str:
    """Quote a key or a value, unless it is long enough to be part of a post."""
    return f"'{word}'" if len(word) <= 48 and word.count(" ") < 3 else "(not shown)"


def parse_yaml(source: bytes, file: str) -> Node:
    # Events, not yaml.compose: that recurses in C before any limit could be checked.
    events = yaml.parse(source, Loader=yaml.CSafeLoader)
    builder = _Builder(events, file)
    documents = []
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                documents.append(builder.build(event, 0))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise EvenmindError(
            f"{file}:{line}: not valid YAML: {error.problem}. Indent with spaces, and put quotes "
            "around a value that holds ': ' or '#' or starts with a bracket."
        ) from None
    except yaml.YAMLError:
        raise EvenmindError(f"{file}: not readable as text. Save it as UTF-8.") from None
    documents = [document for document in documents if not document.is_empty]
    if len(documents) > 1:
        raise documents[1].error("a second YAML document starts here. Put it in a file of its own.")
    return documents[0] if documents else Node({}, f"{file}:1")


class _Builder:
    def __init__(self, events: Iterator[Any], file: str) -> None:
        self.events = events
        self.file = file
        self.anchors: dict[str, Node] = {}

    def build(self, event: Any, depth: int) -> Node:
        where = f"{self.file}:{event.start_mark.line + 1}"
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise EvenmindError(f"{where}: this alias has no anchor above it.")
            return self.anchors[event.anchor]
        if event.tag:
            raise EvenmindError(f"{where}: YAML tags are not supported. Put quotes around the value.")
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, where, quoted=bool(event.style))
        else:
            node = self._collection(event, where, depth)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _collection(self, start: Any, where: str, depth: int) -> Node:
        children: list[Node] = []
        size, below = 1, 0
        while depth + below < MAX_DEPTH:
            event = next(self.events)
            if isinstance(event, yaml.CollectionEndEvent):
                value = children if isinstance(start, yaml.SequenceStartEvent) else _mapping(children)
                return Node(value, where, size=size, depth=below + 1)
            children.append(self.build(event, depth + 1))
            size += children[-1].size
            below = max(below, children[-1].depth)
            if size > MAX_NODES:
                raise EvenmindError(f"{where}: over {MAX_NODES:,} values, with aliases written out.")
        raise EvenmindError(f"{where}: nested more than {MAX_DEPTH} levels deep.")


def _mapping(children: list[Node]) -> dict[str, Node]:
    entries: dict[str, Node] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise key.error("a key must be plain text. Put quotes around a value that starts with '{'.")
        if key.value in entries:
            first = entries[key.value].where.rpartition(":")[2]
            raise key.error(f"the key {shown(key.value)} is repeated; it is first on line {first}.")
        entries[key.value] = replace(value, where=key.where)
    if merged := entries.pop("<<", None):
        if not isinstance(merged.value, dict):
            raise merged.error("'<<' takes one alias of a mapping.")
        return merged.value | entries
    return entries
