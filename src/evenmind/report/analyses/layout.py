"""What the analyses' tables share: the papers' units, grouping, and two layouts."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from evenmind.core.results import CellResult
from evenmind.core.stats.results import ALL, Estimate
from evenmind.report.headline import task_names
from evenmind.report.table import Table

K = TypeVar("K", bound=Hashable)
Row = dict[str, str]

SCORE_NOTE = "The score is accuracy; on a severity task other than sad-severity, balanced accuracy."


def score_metric(result: CellResult) -> str:
    """As in the evaluation paper, whose SAD sample is too uneven for balanced accuracy."""
    balanced = result.answers.kind == "severity" and result.provenance.catalog.task != "sad-severity"
    return "balanced_accuracy" if balanced else "accuracy"


def value(result: CellResult, metric: str, factor: str = ALL) -> float | None:
    estimate = result.measurements.get(metric, factor)
    return estimate.value if estimate else None


def mean(values: Iterable[float | None]) -> float | None:
    """Undefined if any value is, since a mean over fewer tasks would not compare."""
    listed = list(values)
    known = [each for each in listed if each is not None]
    return fmean(known) if known and len(known) == len(listed) else None


def in_units(number: float | None, metric: str = "", *, sign: str = "") -> str:
    """MAE in levels, and everything else as a percentage."""
    if number is None:
        return ""
    return f"{number:{sign}z.3f}" if metric == "mae" else f"{100 * number:{sign}z.1f}"


def shown(result: CellResult, metric: str) -> str:
    return in_units(value(result, metric), metric)


def interval(estimate: Estimate | None, *, sign: str = "") -> str:
    if estimate is None or estimate.low is None:
        return ""
    low, high = (in_units(bound, estimate.metric, sign=sign) for bound in (estimate.low, estimate.high))
    return f"[{low}, {high}]"


def grouped(cells: Iterable[CellResult], key: Callable[[CellResult], K]) -> dict[K, list[CellResult]]:
    groups: dict[K, list[CellResult]] = {}
    for result in cells:
        groups.setdefault(key(result), []).append(result)
    return groups


def by_row(cells: Iterable[CellResult]) -> dict[tuple[str, str], list[CellResult]]:
    return grouped(cells, lambda result: (result.cell.model, result.cell.prompt))


def by_prompt(cells: Iterable[CellResult]) -> Iterable[list[CellResult]]:
    """Cells that differ only in their prompt, and so share their items."""
    return grouped(cells, lambda result: (result.spec, result.cell.task, result.cell.model)).values()


def headings(cells: Sequence[CellResult]) -> Callable[[CellResult], Row]:
    tasks = task_names(cells)
    return lambda result: {
        "task": tasks[result.spec, result.cell.task],
        "model": result.cell.model,
        "prompt": result.cell.prompt,
    }


def listing(
    name: str, title: str, rows: Sequence[Row], heading_count: int, note: str = "", order: Iterable[str] = ()
) -> Table:
    """Columns in `order`, then as they first occur, less any that are empty."""
    every = dict.fromkeys([*order, *(column for row in rows for column in row)])
    columns = [column for column in every if any(row.get(column) for row in rows)]
    body = [[row.get(column, "") for column in columns] for row in rows]
    return Table(name=name, title=title, columns=columns, rows=body, headings=heading_count, note=note)


def grid(
    name: str,
    title: str,
    cells: Sequence[CellResult],
    show: Callable[[CellResult], Row],
    *,
    overall: Callable[[list[CellResult]], Row] | None = None,
    note: str = "",
) -> Table:
    """Models and prompts down, and each task's columns across. `overall` is for rows with every task."""
    tasks = task_names(cells)
    rows, order = [], {task: dict[str, None]() for task in tasks.values()}
    for (model, prompt), results in by_row(cells).items():
        row = {"model": model, "prompt": prompt}
        for result in results:
            task = tasks[result.spec, result.cell.task]
            columns = {f"{task} {suffix}": text for suffix, text in show(result).items()}
            row |= columns
            order[task] |= dict.fromkeys(columns)
        rows.append(row | overall(results) if overall and len(results) == len(order) > 1 else row)
    across = (column for columns in order.values() for column in columns)
    return listing(name, title, rows, 2, note, ["model", "prompt", *across])
