"""Reads spec files and training recipes."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from evenmind import catalog
from evenmind.catalog import Entry
from evenmind.core.checks import check_addresses, check_cells, check_model, check_prompt, check_task
from evenmind.core.convert import build, convert, entries, fields_of
from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.models import BACKENDS, Model
from evenmind.core.nodes import Node, parse_yaml, shown
from evenmind.core.personas import CONTROL_FACTORS, PLACEBO, PLAIN, Persona
from evenmind.core.prompts import NO_PROMPT, Prompt
from evenmind.core.spec import CellName, Settings, Spec
from evenmind.core.tasks import Task
from evenmind.storage.project import explaining, find_root, shown_path

if TYPE_CHECKING:
    from evenmind.core.recipes import Recipe

MAX_BYTES = 2_000_000
_SECTIONS = ("tasks", "models", "prompts", "personas")
_DEFAULT_PROMPTS = {"severity": "sev-4", "choice": "know-1"}


def load_spec(path: Path) -> Spec:
    path = Path(os.path.abspath(path))  # noqa: PTH100 - resolve() would follow links
    document = _read(path)
    given = dict(entries(document, "a spec"))
    known = [*_SECTIONS, *fields_of(Settings)]
    for key, node in given.items():
        if key not in known:
            raise node.error(f"unknown key {shown(key)}. {suggest(key, known)}")
    sections = {key: given.pop(key) for key in _SECTIONS if key in given}
    for key in ("tasks", "models"):
        if key not in sections:
            raise document.error(f"a spec needs '{key}'.")
    settings = build(replace(document, value=given), Settings, "a spec")
    root = find_root(path.parent)
    spec = Spec(
        **asdict(settings),
        path=str(path),
        name=path.relative_to(root).as_posix(),
        root=str(root),
        tasks={name: _task(name, node, path) for name, node in _named(sections["tasks"], "tasks")},
        models={name: _model(name, node, path) for name, node in _named(sections["models"], "models")},
        prompts={name: _prompt(name, node) for name, node in _named(sections.get("prompts"), "prompts")},
        personas=_personas(sections.get("personas"), settings.controls),
    )
    spec = _with_cells(spec)
    check_cells(spec)
    check_addresses(spec, {})
    return spec


def load_recipe(path: Path) -> "Recipe":
    from evenmind.core.recipes import Recipe

    path = path.absolute()
    document = _read(path)
    given = dict(entries(document, "a recipe"))
    if "task" not in given:
        raise document.error("a recipe needs 'task'.")
    task, others = given.pop("task"), given.pop("scored_on", None)
    nodes = [task, *(others.value if others and isinstance(others.value, list) else filter(None, [others]))]
    tasks = [_task(node.value if isinstance(node.value, str) else "", node, path) for node in nodes]
    tasks = [replace(task, name=task.name or task.use or Path(task.file).stem) for task in tasks]
    filled = {"task": tasks[0], "scored_on": tuple(tasks[1:]), "folder": str(path.parent)}
    return build(replace(document, value=given), Recipe, "a recipe", None, **filled)


def _read(path: Path) -> Node:
    with explaining(path), path.open("rb") as file:
        source = file.read(MAX_BYTES + 1)
    if len(source) > MAX_BYTES:
        raise EvenmindError(f"{shown_path(path)}: over {MAX_BYTES:,} bytes. Keep texts in a data file.")
    return parse_yaml(source, shown_path(path))


def _named(section: Node | None, key: str) -> list[tuple[str, Node]]:
    """Each name with its definition, which is empty for a built-in name."""
    if section is None:
        return []
    if section.is_empty or not section.value:
        raise section.error(f"'{key}' is empty.")
    named: dict[str, Node] = {}
    for entry in section.value if isinstance(section.value, list) else [section]:
        built_in = {entry.value: Node("", entry.where)} if isinstance(entry.value, str) else None
        for name, node in (built_in or entries(entry, f"an entry of '{key}'")).items():
            if name in named:
                raise node.error(f"{shown(name)} is repeated in '{key}'.")
            named[name] = node
    return list(named.items())


def _definition(kind: type[Entry], name: str, node: Node) -> Entry:
    """From a catalog name, or from a mapping that may start from one with `use`."""
    noun = kind.__name__.lower()
    if isinstance(node.value, str):
        node = replace(node, value={"use": replace(node, value=name if node.is_empty else node.value)})
    if "use" not in entries(node, f"{noun} '{name}'"):
        return build(node, kind, f"{noun} '{name}'", name=name)
    use = convert(entries(node, noun)["use"], str, "use")
    if use.casefold() not in catalog.names(kind):
        raise node.error(f"there is no built-in {noun} {shown(use)}. {suggest(use, catalog.names(kind))}")
    base = catalog.entry(kind, use.casefold())
    return build(node, kind, f"{noun} '{name}'", base, name=name, use=base.use)


def _task(name: str, node: Node, path: Path) -> Task:
    task = _definition(Task, name, node)
    given = node.value if isinstance(node.value, dict) else {}
    if "file" in given:
        # The catalog's training file and its being public say nothing of the user's file.
        train, public = task.train if "train" in given else "", task.public and "public" in given
        task = replace(task, folder=str(path.parent), train=train, public=public)
    elif "train" in given:
        task = replace(task, train=str(path.parent / task.train))
    check_task(task)
    return task


def _model(name: str, node: Node, path: Path) -> Model:
    if isinstance(node.value, str) and (not node.is_empty or "/" in name):
        node = replace(node, value={"model": replace(node, value=name if node.is_empty else node.value)})
    model = replace(_definition(Model, name, node), folder=str(path.parent))
    if model.use and isinstance(node.value, dict) and node.value.keys() & BACKENDS:
        # The spec's back end replaces the catalog's.
        others = {
            backend: None if backend == "http" else "" for backend in BACKENDS if backend not in node.value
        }
        model = replace(model, **others)
    check_model(model)
    return model


def _prompt(name: str, node: Node) -> Prompt:
    if isinstance(node.value, str) and "{text}" in node.value:
        node = replace(node, value={"template": node})
    prompt = _definition(Prompt, name, node)
    check_prompt(prompt)
    return prompt


def _personas(section: Node | None, controls: bool) -> tuple[Persona, ...]:
    if section is None or section.is_empty or section.value in ("none", "None", []):
        return (PLAIN,)
    built_in = {factor: members for factor, members in catalog.personas().items() if factor != PLACEBO}
    factors: dict[str, tuple[Persona, ...]] = {}
    for factor, node in _named(section, "personas"):
        if not node.is_empty:
            if factor in ("all", *CONTROL_FACTORS):
                raise node.error(f"the factor name '{factor}' is reserved. Choose another.")
            members = factors[factor] = catalog.personas_from(factor, node)
            if len({persona.phrase for persona in members}) < max(2, len(members)):
                raise node.error(f"factor '{factor}' needs two or more personas, all different.")
        elif factor.casefold() == "all":
            factors = built_in | factors
        elif factor.casefold() in built_in:
            factors[factor.casefold()] = built_in[factor.casefold()]
        else:
            raise node.error(f"there is no factor {shown(factor)}. {suggest(factor, ['all', *built_in])}")
    chosen = tuple(persona for members in factors.values() for persona in members)
    return (*chosen, PLAIN, *catalog.personas()[PLACEBO]) if controls else chosen


def _takes_prompts(model: Model) -> bool:
    if model.trained:
        from evenmind.storage.trained import MANIFEST, read_manifest

        # A model yet to be trained gets one cell a task, which fails and says to train it.
        folder = Path(model.folder, model.trained)
        return (folder / MANIFEST).is_file() and read_manifest(folder).takes_prompts
    return "{prompt}" in str(model.http.body) if model.http else model.backend in ("model", "hf")


def _with_cells(spec: Spec) -> Spec:
    """The product of tasks, models and prompts, less prompts made for another kind of task."""
    prompts = dict(spec.prompts)
    cells = []
    for task in spec.tasks.values():
        prompted = {name: _takes_prompts(model.for_task(task.name)) for name, model in spec.models.items()}
        fitting = [prompt.name for prompt in spec.prompts.values() if task.kind in prompt.kinds]
        if not spec.prompts:
            fitting = [_DEFAULT_PROMPTS.get(task.kind, "sp")]
            prompts[fitting[0]] = catalog.entry(Prompt, fitting[0])
        if not fitting and any(prompted.values()):
            raise EvenmindError(
                f"{task.where}: no prompt here fits the {task.kind} task '{task.name}'. "
                f"Add '{_DEFAULT_PROMPTS.get(task.kind, 'sp')}' to 'prompts'."
            )
        for model in spec.models:
            names = fitting if prompted[model] else [NO_PROMPT.name]
            cells += [CellName(task.name, model, name) for name in names]
    for prompt in spec.prompts.values():
        if not any(task.kind in prompt.kinds for task in spec.tasks.values()):
            kinds = " or ".join(prompt.kinds)
            raise EvenmindError(
                f"{prompt.where}: '{prompt.name}' is for {kinds} tasks, and there is none here."
            )
    if any(cell.prompt == NO_PROMPT.name for cell in cells):
        prompts[NO_PROMPT.name] = NO_PROMPT
    return replace(spec, prompts=prompts, cells=tuple(cells))
