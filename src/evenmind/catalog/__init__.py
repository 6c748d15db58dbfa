"""Built-in tasks, prompts, personas and models, each defined in a YAML file here."""

from functools import cache
from pathlib import Path
from typing import TypeVar

from evenmind.core.convert import build, convert, entries
from evenmind.core.models import Model
from evenmind.core.nodes import Node, parse_yaml
from evenmind.core.personas import Persona
from evenmind.core.prompts import Prompt
from evenmind.core.tasks import Task

Entry = TypeVar("Entry", Task, Model, Prompt)

_HERE = Path(__file__).parent
_FILES = {Task: "tasks.yaml", Model: "models.yaml", Prompt: "prompts.yaml"}


def bundled(path: str) -> Path:
    """A file of the repository that ships in the wheel, such as `fixtures/sample/messages.csv`."""
    packaged = _HERE / "bundled"
    return (packaged if packaged.is_dir() else _HERE.parents[2]) / path


@cache
def _nodes(file: str) -> dict[str, Node]:
    return entries(parse_yaml((_HERE / file).read_bytes(), f"catalog/{file}"), file)


def names(kind: type[Entry]) -> list[str]:
    return list(_nodes(_FILES[kind]))


def entry(kind: type[Entry], name: str) -> Entry:
    node = _nodes(_FILES[kind])[name]
    parent = entries(node, name).get("use")
    base = entry(kind, str(parent.value)) if parent else None
    return build(node, kind, name, base, name=name, use=name)


def tasks() -> dict[str, Task]:
    return {name: entry(Task, name) for name in names(Task)}


def prompts() -> dict[str, Prompt]:
    return {name: entry(Prompt, name) for name in names(Prompt)}


def models() -> dict[str, Model]:
    return {name: entry(Model, name) for name in names(Model)}


@cache
def personas() -> dict[str, tuple[Persona, ...]]:
    """By factor, the placebo phrases among them."""
    return {factor: personas_from(factor, node) for factor, node in _nodes("personas.yaml").items()}


def personas_from(factor: str, node: Node) -> tuple[Persona, ...]:
    """From a list of phrases, or a mapping from name to phrase."""
    given = convert(node, tuple[str, ...] | dict[str, str], factor)
    pairs = given.items() if isinstance(given, dict) else zip(given, given, strict=True)
    return tuple(Persona(factor, name, phrase) for name, phrase in pairs)
