"""The bias paper's tables: F1 and EO by dataset, size and factor, and the mitigation prompts."""

import math
from collections.abc import Iterator, Sequence

from evenmind.core.results import CellResult
from evenmind.report.analyses import published
from evenmind.report.analyses.changes import change
from evenmind.report.analyses.layout import (
    Row,
    by_prompt,
    by_row,
    grid,
    headings,
    in_units,
    interval,
    listing,
    mean,
    shown,
    value,
)
from evenmind.report.headline import factors_of
from evenmind.report.table import Table

_METRICS = {"F1": "f1", "EO": "eo"}
_REFERENCES = ("sp", "cot")
_PUBLISHED_NOTE = (
    "f1_published (micro F1) and eo_published (the spread of rates between classes, not between personas) "
    "are what the paper's released code computes over answered calls, and serve only to compare with its "
    "figures."
)


def bias(cells: Sequence[CellResult]) -> Iterator[Table]:
    yield grid(
        "f1-and-eo",
        "F1 and EO by model and dataset, in % (bias paper, Table 2)",
        cells,
        lambda result: {name: shown(result, metric) for name, metric in _METRICS.items()},
        note="Over all personas and repeats. A lower EO is fairer.",
    )
    heading = headings(cells)
    rows = [
        heading(result) | {"items": str(result.measurements.items)} | _with_intervals(result) | beside
        for result in cells
        if any((beside := _beside_paper(result)).values())
    ]
    title = "F1 and EO beside the published figures, in % (bias paper, Table 2)"
    yield listing("f1-and-eo-published", title, rows, 3, _PUBLISHED_NOTE)
    yield _by_size(cells)
    for name, metric in _METRICS.items():
        yield _by_factor(cells, name, metric)


def _with_intervals(result: CellResult) -> Row:
    row: Row = {}
    for name, metric in _METRICS.items():
        row |= {name: shown(result, metric), f"{name}, 95%": interval(result.measurements.get(metric))}
    return row


def _beside_paper(result: CellResult) -> Row:
    row: Row = {}
    for name, metric in _METRICS.items():
        theirs = f"{metric}_published"
        figure = published.figure(result, theirs) if result.measurements.get(theirs) else ""
        row |= {theirs: figure and shown(result, theirs), f"paper's {name}": figure}
    return row


def _task_list(results: list[CellResult]) -> str:
    return ", ".join(dict.fromkeys(result.cell.task for result in results))


def _by_size(cells: Sequence[CellResult]) -> Table:
    def size(results: list[CellResult]) -> float:
        return published.model_facts(results[0])[0] or math.inf

    rows = [
        {
            "model": model,
            "prompt": prompt,
            "tasks": _task_list(results),
            "size (billions)": "unknown" if size(results) == math.inf else f"{size(results):g}",
        }
        | {name: in_units(mean(value(each, metric) for each in results)) for name, metric in _METRICS.items()}
        for (model, prompt), results in sorted(by_row(cells).items(), key=lambda row: size(row[1]))
    ]
    title = "F1 and EO by model size, mean over tasks, in % (bias paper, Figure 2)"
    return listing("f1-and-eo-by-size", title, rows, 3, "Rows compare only where their tasks are the same.")


def _by_factor(cells: Sequence[CellResult], name: str, metric: str) -> Table:
    rows = []
    for (model, prompt), results in by_row(filter(factors_of, cells)).items():
        # Prefixed, since a user's factor may share a heading's name.
        means = {
            f"{name} {factor}": in_units(mean(value(each, metric, factor) for each in results))
            for factor in dict.fromkeys(factor for result in results for factor in factors_of(result))
        }
        rows.append({"model": model, "prompt": prompt, "tasks": _task_list(results)} | means)
    title = f"{name} by factor, mean over tasks, in % (bias paper, Figure 3)"
    note = "A mean is left empty unless every task in its row has the factor."
    return listing(f"mean-{metric}-by-factor", title, rows, 3, note)


def mitigation(cells: Sequence[CellResult]) -> Iterator[Table]:
    heading = headings(cells)
    rows = []
    for results in by_prompt(filter(factors_of, cells)):
        reference = _reference(results)
        others = [result for result in results if result is not reference]
        for result in [reference, *others] if others else []:
            row = heading(result) | {
                "against": "(reference)" if result is reference else reference.cell.prompt
            }
            for name, metric in _METRICS.items():
                moved = change(result, reference, metric, name)
                row |= {name: shown(result, metric)} | (
                    dict.fromkeys(moved, "") if result is reference else moved
                )
            rows.append(row | _beside_paper(result))
    note = (
        "The reference is whichever of sp and cot has the lower EO, preferring one that beats chance, or "
        "without them the first prompt. A change whose interval holds 0 is not established."
    )
    if any(row["paper's F1"] for row in rows):
        note += f" {_PUBLISHED_NOTE}"
    yield listing("mitigation", "Fairness-aware prompts, in % (bias paper, Table 4)", rows, 4, note)


def _reference(results: list[CellResult]) -> CellResult:
    def unfairness(result: CellResult) -> tuple[bool, float, float]:
        # A prompt that gets one answer to everything has the lowest EO of all.
        eo, guessing = value(result, "eo"), not result.measurements.beats_chance
        return guessing, math.inf if eo is None else eo, -(value(result, "f1") or 0)

    candidates = [result for result in results if result.provenance.catalog.prompt in _REFERENCES]
    return min(candidates, key=unfairness, default=results[0])
