"""Finds a cell's model in the catalog, and its figures in the papers."""

import csv
from functools import cache
from typing import NamedTuple

from evenmind import catalog
from evenmind.core.models import Model
from evenmind.core.prompts import NO_PROMPT
from evenmind.core.results import CellResult

MEAN = "mean"


class Key(NamedTuple):
    model: str
    task: str = ""
    prompt: str = ""
    against: str = ""
    metric: str = ""


@cache
def sources() -> dict[str, dict[Key, str]]:
    """Each file's figures as printed, the shortest name first, so that Table 9 comes before Table 13."""
    paths = sorted(catalog.bundled("fixtures/published").glob("*.csv"), key=lambda p: (len(p.stem), p.stem))
    return {
        path.stem: {Key(*row[:-1]): row[-1] for row in csv.reader(path.read_text("utf-8").splitlines()[1:])}
        for path in paths
    }


@cache
def _models() -> dict[str, Model]:
    return catalog.models()


def training_of(result: CellResult) -> tuple[str, str]:
    """The base model and the task that it was trained on, both empty for a model that was not."""
    provenance = result.provenance
    provider, tuned, name = provenance.source.partition("ft:")
    if tuned and provider in ("", "openai/") and name.count(":") >= 3:
        # OpenAI names it ft:BASE:ORGANISATION:SUFFIX:ID, and the user chooses the suffix.
        base, _, suffix, *_ = name.split(":")
        return provider + base, suffix
    return provenance.trained_from, provenance.trained_on


def is_in_domain(result: CellResult) -> bool:
    return training_of(result)[1] in {result.cell.task, result.provenance.catalog.task} - {""}


def _catalog_model(result: CellResult) -> Model | None:
    base = training_of(result)[0]
    by_base = (model for model in _models().values() if base and base in (model.hf, model.model))
    return _models().get(result.provenance.catalog.model) or next(by_base, None)


def model_facts(result: CellResult) -> tuple[float | None, str | None]:
    """The model's size in billions of parameters and its release date, from the spec or else the catalog."""
    own, model = result.provenance, _catalog_model(result) or Model()
    return own.size or model.size, own.released or model.released or None


def key_of(result: CellResult, metric: str) -> Key | None:
    """None where no published figure could be this cell's."""
    task, _, prompt = result.provenance.catalog
    model = _catalog_model(result)
    if result.provenance.short or not (task and model):
        return None
    base, trained_on = training_of(result)
    if result.cell.prompt == NO_PROMPT.name and (is_in_domain(result) or not base):
        return Key(model.name, task, NO_PROMPT.name, metric=metric)
    # A fine-tuned model must not be given its base's figures.
    return Key(f"{model.name}+{trained_on}" if base else model.name, task, prompt, metric=metric)


def look_up(key: Key | None) -> str:
    return next((figures[key] for figures in sources().values() if key in figures), "") if key else ""


def figure(result: CellResult, metric: str) -> str:
    """As printed, or empty."""
    return look_up(key_of(result, metric))


def figure_and_change(new: CellResult, old: CellResult, metric: str) -> tuple[str, str]:
    """The paper's figure for `old` and its change to `new`, from one table where that has both."""
    before = key_of(old, metric)
    after = key_of(new, metric)
    if before and after and before != after:
        change = after._replace(against=before.prompt)
        for figures in sources().values():
            if change in figures:
                return figures.get(before) or look_up(before), figures[change]
    return "", ""


def whole_figure(results: list[CellResult], metric: str) -> str:
    """A figure that the paper gives once for a model and prompt, over all its tasks."""
    keys = [key_of(result, metric) for result in results]
    return look_up(keys[0]._replace(task=MEAN)) if keys[0] and all(keys) else ""
