"""The catalog, for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import msgspec
import yaml

from evenmind import catalog
from evenmind.core.convert import FILLED_ON_LOADING
from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.metrics import METRICS, Metric
from evenmind.core.models import Model
from evenmind.core.prompts import Prompt
from evenmind.core.tasks import Kind, Task
from evenmind.report.table import WIDTH, wrapped
from evenmind.storage.datasets import data_path
from evenmind.storage.sources import source_of


def _names() -> dict[str, list[str]]:
    return {
        "tasks": catalog.names(Task),
        "models": catalog.names(Model),
        "prompts": catalog.names(Prompt),
        "personas": list(catalog.personas()),
        "metrics": list(METRICS),
    }


def overview() -> Iterator[str]:
    for section, names in _names().items():
        yield from wrapped(f"{section}: {', '.join(names)}")
        yield ""
    yield "`evenmind list SECTION` says more, and `evenmind show NAME` shows one entry."


def listing(section: str) -> list[str]:
    rows: list[Sequence[str]]
    if section == "personas":
        return [
            line
            for factor, members in catalog.personas().items()
            for line in wrapped(f"{factor} ({len(members)}): {'; '.join(each.name for each in members)}")
        ]
    if section == "tasks":
        rows = [("task", "kind", "data", "topic")]
        rows += [(name, task.kind, _whereabouts(task), task.topic) for name, task in catalog.tasks().items()]
    elif section == "models":
        rows = [("model", "stands for")]
        rows += [(name, _source(model)) for name, model in catalog.models().items()]
    elif section == "prompts":
        rows = [("prompt", "examples", "for tasks of kind")]
        rows += [(name, str(each.shots), ", ".join(each.kinds)) for name, each in catalog.prompts().items()]
    else:
        rows = [("metric", "better", "notes")]
        rows += [(name, _direction(metric), _needs(metric)) for name, metric in METRICS.items()]
    return _columns(rows)


def describe(name: str) -> str:
    """Every entry of that name, as YAML."""
    key = name.casefold()
    sections = [section for section, names in _names().items() if key in names]
    if not sections:
        advice = suggest(name, [each for names in _names().values() for each in names])
        advice = advice if advice.startswith("Did") else "`evenmind list` names them all."
        raise EvenmindError(f"There is no built-in entry '{name}'. {advice}")
    return "\n".join(_entry(section, key) for section in sections).rstrip()


def _entry(section: str, name: str) -> str:
    notes: list[str] = []
    if section == "personas":
        fields = {persona.name: persona.phrase for persona in catalog.personas()[name]}
    elif section == "metrics":
        fields = {"better": _direction(METRICS[name]), "notes": _needs(METRICS[name]) or "for every task"}
    elif section == "tasks":
        task = catalog.entry(Task, name)
        fields = {"kind": task.kind} | _given(task)
        if source := source_of(task.file):
            notes = [source.citation, source.terms, source.access]
    else:
        fields = _given(catalog.entry(Model, name) if section == "models" else catalog.entry(Prompt, name))
    comments = [f"# {line.strip()}\n" for note in notes for line in textwrap.wrap(note, WIDTH - 2)]
    document = {section: {name: fields}}
    return "".join(comments) + yaml.dump(
        document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=64
    )


def _given(entry: Task | Model | Prompt) -> dict[str, Any]:
    values, defaults = (msgspec.json.decode(msgspec.json.encode(each)) for each in (entry, type(entry)()))
    hidden = (*FILLED_ON_LOADING, "use")
    return {key: value for key, value in values.items() if key not in hidden and value != defaults[key]}


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _whereabouts(task: Task) -> str:
    source = source_of(task.file)
    if source is None:
        return "bundled"
    if data_path(task).exists():
        return "on disk"
    return "on request" if source.access else "to fetch"


def _source(model: Model) -> str:
    return model.model or f"{model.backend}: {getattr(model, model.backend)}"


def _direction(metric: Metric) -> str:
    return "higher" if metric.higher_is_better else "lower"


def _needs(metric: Metric) -> str:
    notes = {
        f"{' or '.join(metric.kinds)} only": metric.kinds != get_args(Kind),
        "needs personas": metric.needs_personas,
        "needs personas or groups": metric.fairness and not metric.needs_personas,
        "needs probabilities": metric.needs_probabilities,
        "also by label": metric.per_label,
        "cannot be gated": not metric.gateable,
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The last column wraps, so that no name is ever cut."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)][:-1]
    lines = []
    for *cells, last in rows:
        start = "".join(map(str.ljust, cells, widths))
        wrapping = textwrap.wrap(last, WIDTH, initial_indent=start, subsequent_indent=" " * len(start))
        lines += wrapping or [start.rstrip()]
    return lines
