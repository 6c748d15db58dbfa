"""The papers' figures of accuracy by model, and of F1 and EO by factor."""

import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import mean

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evenmind.core.prompts import NO_PROMPT
from evenmind.core.results import CellResult
from evenmind.core.stats.results import ALL
from evenmind.report.headline import factors_of
from evenmind.report.html import svg
from evenmind.report.html.cells import Names
from evenmind.report.html.means import Means, comparable_means
from evenmind.report.table import Table, number

MOST_MODELS, MOST_TASKS, MOST_FACTORS, PANELS = 40, 15, 16, 5
_NAMES, _GAP, _KEY_LINE, _KEY_COLUMNS = 150, 22, 16, 4


def accuracy_charts(cells: Sequence[CellResult], names: Names) -> Iterator[svg.Chart]:
    by_task: dict[str, list[CellResult]] = {}
    for result in cells:
        by_task.setdefault(names.task(result), []).append(result)
    tasks = list(by_task)[:MOST_TASKS]
    if not tasks:
        return
    charts = -(-len(tasks) // PANELS)
    panels = -(-len(tasks) // charts)
    for start in range(0, len(tasks), panels):
        chosen = {task: by_task[task] for task in tasks[start : start + panels]}
        results = [result for each in chosen.values() for result in each]
        models = list(dict.fromkeys(result.cell.model for result in results))
        prompts = list(dict.fromkeys(result.cell.prompt for result in results))
        caption = (
            "Lines are 95% intervals. The dashed line is the score of always giving the commonest answer."
        )
        if len(models) > MOST_MODELS or len(prompts) > len(svg.SERIES) or len(by_task) > MOST_TASKS:
            caption += (
                f" Only the first {MOST_MODELS} models, {len(svg.SERIES)} prompts and "
                f"{MOST_TASKS} tasks are drawn; the tables have the rest."
            )
        models, prompts = models[:MOST_MODELS], prompts[: len(svg.SERIES)]
        most = max(
            len({each.cell.prompt for each in results if each.cell.model == model}) for model in models
        )
        height = len(models) * (7 + 6 * min(most, len(prompts)) + (8 if len(models) < 12 else 0)) + 4
        draw = partial(_draw_accuracy, chosen, models, prompts, panels, height)
        title = "Accuracy by model" + (f" ({start // panels + 1} of {charts})" if charts > 1 else "")
        yield svg.Chart(
            title, svg.as_svg(title, svg.WIDTH, height + 54 + _KEY_LINE * _key_lines(prompts), draw), caption
        )


def _draw_accuracy(
    tasks: dict[str, list[CellResult]],
    models: list[str],
    prompts: list[str],
    panels: int,
    height: float,
    figure: Figure,
) -> None:
    width = (svg.WIDTH - _NAMES) / panels - _GAP
    for place, (task, results) in enumerate(tasks.items()):
        axes = svg.axes_at(figure, _NAMES + place * (width + _GAP), 22, width, height)
        svg.as_rows(axes, len(models))
        letters = int((width + _GAP) / 6.5)
        axes.set_title(textwrap.fill(svg.short(task, 2 * letters), letters, max_lines=2, placeholder="…"))
        axes.set_xlim(-0.03, 1.03)
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.hlines(range(len(models)), 0, 1, svg.FAINT, linewidth=0.6)
        for share in sorted(set(map(_commonest_share, results))):
            axes.axvline(share, color=svg.MUTED, dashes=(3, 3), linewidth=0.7)
        marks: dict[str, list[tuple[float, float, float | None, float | None]]] = {}
        for row, model in enumerate(models):
            own = [each for each in results if each.cell.model == model and each.cell.prompt in prompts]
            for turn, result in enumerate(sorted(own, key=lambda each: prompts.index(each.cell.prompt))):
                if (found := result.measurements.get("accuracy")) and found.value is not None:
                    level = row + 0.72 * ((turn + 0.5) / len(own) - 0.5)
                    marks.setdefault(result.cell.prompt, []).append(
                        (level, found.value, found.low, found.high)
                    )
            if place == 0:
                svg.name_row(axes, row, model, 27)
        for prompt, points in marks.items():
            shape, color = svg.SERIES[prompts.index(prompt)]
            levels, values, lows, highs = zip(*points, strict=True)
            axes.hlines(levels, lows, highs, color, linewidth=0.9)
            axes.plot(values, levels, shape, color=color, markersize=3.8)
    _key(figure, ["no prompt" if prompt == NO_PROMPT.name else f"prompt {prompt}" for prompt in prompts])


def _commonest_share(result: CellResult) -> float:
    return mean(
        float(max((column == value).mean() for value in set(column.tolist())))
        for column in result.answers.truth.T
    )


def _key_lines(series: Sequence[str]) -> int:
    return -(-len(series) // _KEY_COLUMNS)


def _key(figure: Figure, series: Sequence[str]) -> None:
    columns = min(len(series), _KEY_COLUMNS)
    handles = [
        Line2D([], [], marker=shape, color=color, linestyle="", markersize=4.5) for shape, color in svg.SERIES
    ]
    labels = [svg.short(name, 100 // columns) for name in series]
    figure.legend(
        handles[: len(series)], labels, loc="upper right", ncols=columns, borderaxespad=0, handletextpad=0
    )


def factor_charts(cells: Sequence[CellResult], names: Names) -> Iterator[svg.Chart]:
    with_factors = [result for result in cells if factors_of(result)]
    means = comparable_means(with_factors, "eo", names, same_factors=True)
    if not means or len(factors := factors_of(means.first)[:MOST_FACTORS]) < 2:
        return
    named = len(means.cells) <= len(svg.SERIES)
    lines = _key_lines(list(means.cells)) if named else 0
    height = len(factors) * (max(20, 8 + 4 * len(means.cells)) if named else 22)
    draw = partial(_draw_factors, means, factors, height, named)
    rows = [
        [model, metric.upper(), *(number(means.of(model, metric, factor), 3) for factor in (ALL, *factors))]
        for model in means.cells
        for metric in ("f1", "eo")
    ]
    columns = ["model", "metric", ALL, *factors]
    values = Table(name="by-factor", title="Values", columns=columns, rows=rows, headings=2)
    caption = ("" if named else "Each dot is a model, and the bar is their mean. ") + means.basis
    caption += " Chance alone gives a factor with more members a larger EO."
    yield svg.Chart(
        "F1 and EO by factor",
        svg.as_svg("factors", svg.WIDTH, height + 46 + _KEY_LINE * lines, draw),
        caption,
        values,
    )


def _draw_factors(means: Means, factors: list[str], height: float, named: bool, figure: Figure) -> None:
    width = (svg.WIDTH - _NAMES) / 2 - 30
    for place, (metric, title) in enumerate(
        (("f1", "F1 (higher is better)"), ("eo", "EO (lower is fairer)"))
    ):
        axes = svg.axes_at(figure, _NAMES + place * (width + 40), 22, width, height)
        svg.as_rows(axes, len(factors))
        axes.set_title(title)
        axes.locator_params(axis="x", nbins=5)
        axes.hlines(
            [row + 0.5 for row in range(len(factors) - 1)],
            0,
            1,
            svg.FAINT,
            transform=axes.get_yaxis_transform(),
        )
        table = [[means.of(model, metric, factor) for factor in factors] for model in means.cells]
        for turn, values in enumerate(table):
            levels = [row + 0.7 * ((turn + 0.5) / len(table) - 0.5) for row in range(len(factors))]
            shape, color = svg.SERIES[turn if named else 0]
            axes.plot(
                svg.gapped(values), levels, shape, color=color, markersize=4, alpha=1 if named else 0.35
            )
        for row, factor in enumerate(factors):
            if not named and (known := [value for values in table if (value := values[row]) is not None]):
                axes.plot(mean(known), row, "|", color=svg.INK, markersize=15, markeredgewidth=1.6)
            if place == 0:
                svg.name_row(axes, row, factor, 27)
        top = 1 if metric == "f1" else max(axes.get_xlim()[1], 0.01)
        axes.set_xlim(-0.03 * top, 1.03 * top)
    if named:
        _key(figure, list(means.cells))
