"""Each persona's TPR and FPR against its factor's median, over the chance and placebo bands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from evenmind.core.personas import PLACEBO
from evenmind.core.results import CellResult
from evenmind.core.stats.arrays import Array, divide, or_zero
from evenmind.core.stats.cell import Cell
from evenmind.core.stats.shuffles import Shuffled
from evenmind.report.html import svg

MOST_ROWS = 100
_ROW, _NAMES, _TOP, _BOTTOM = 11.8, 235, 66, 36


class Spread(NamedTuple):
    """Arrays are (TPR or FPR, members), in percentage points."""

    factor: str
    members: list[str]
    differences: Array
    chance: Array
    """If members made no difference, 19 runs in 20 would have all of them this close to the median."""


def telling_label(result: CellResult) -> str:
    """A mean over labels would hide a bias that moves answers from one label to another."""
    if result.answers.kind == "binary":
        return result.answers.labels[-1]

    def beyond_chance(label: str) -> float:
        gap = result.measurements.get("eo_gap", label=label)
        return gap.value - (gap.chance or 0) if gap and gap.value is not None else -1

    return max(result.answers.labels, key=beyond_chance)


def spreads(result: CellResult, label: str) -> Iterator[Spread]:
    """In the spec's order, with the placebo last."""
    cell = Cell(result.answers, seed=0)
    position = cell.rows.classes.index(label)
    order = dict.fromkeys(persona.factor for persona in result.answers.personas if not persona.is_control)
    rank = {name: at for at, name in enumerate(order)} | {PLACEBO: len(order) + 1}
    for factor in sorted(cell.factors, key=lambda factor: rank.get(factor.name, len(order))):
        if len(factor.members) < 2:
            continue
        rates = Shuffled(cell, factor).rates[[position, len(cell.rows.classes) + position]]
        differences = 100 * (rates - _median(rates))
        by_chance = np.abs(or_zero(differences[:, :, 1:]))
        # A small real group strays further than a large one; personas all see the same items.
        scale = np.sqrt((by_chance**2).mean(2)) if factor.role == "group" else np.ones(by_chance.shape[:2])
        reach = np.quantile(or_zero(divide(by_chance, scale[:, :, None])).max(1), 0.95, axis=1)
        yield Spread(factor.name, list(factor.members), differences[:, :, 0], reach[:, None] * scale)


def _median(rates: Array) -> Array:
    """Over members. One outlier would drag a mean, and make all the others look odd."""
    undefined = np.isnan(rates).all(1, keepdims=True)
    return np.asarray(np.nanmedian(np.where(undefined, 0, rates), axis=1, keepdims=True))


def persona_chart(name: str, result: CellResult) -> svg.Chart:
    label = telling_label(result)
    every = list(spreads(result, label))
    biased = {(finding.factor, finding.persona) for finding in result.measurements.findings}
    shown = _furthest(every, biased)
    placebo = next(
        (np.abs(or_zero(each.differences)).max(1) for each in every if each.factor == PLACEBO), None
    )
    rows = sum(len(spread.members) + 1.5 for spread in shown)
    limit = 1.12 * max(2, *(np.fmax(np.abs(each.differences), each.chance).max() for each in shown))

    def draw(figure: Figure) -> None:
        width = (svg.WIDTH - _NAMES - 30) / 2
        for side, title in enumerate(("True cases found (TPR)", "False alarms (FPR)")):
            axes = svg.axes_at(figure, _NAMES + side * (width + 20), _BOTTOM, width, rows * _ROW)
            svg.as_rows(axes, rows - 0.5)
            axes.set_title(title, pad=20)
            axes.set_xlim(-limit, limit)
            axes.set_xlabel("points from the factor's median")
            axes.tick_params(labeltop=True)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, symmetric=True, steps=[1, 2, 5, 10]))
            axes.xaxis.set_major_formatter(
                FuncFormatter(lambda x, _: f"{x:+.0f}".replace("-", "−") if x else "0")
            )
            axes.axvline(0, color=svg.MUTED, linewidth=0.6)
            if placebo is not None:
                axes.vlines([-placebo[side], placebo[side]], -1, rows, svg.INK, (0, (3, 3)), linewidth=0.7)
            _panel(axes, side, shown, biased)
        _legend(figure, placebo=placebo is not None, biased=bool(biased))

    caption = (
        f"Rates for the label “{label}”"
        + ("" if result.answers.kind == "binary" else ", whose gap is furthest beyond chance")
        + ". If a factor made no difference, all its marks in a panel would lie in the grey band 19 times "
        "in 20, so a stray mark proves little. The bias test allows for every comparison."
    )
    if biased and result.answers.kind != "binary":
        caption += " A diamond's bias may be in another label."
    if (total := sum(len(spread.members) for spread in every)) > MOST_ROWS:
        caption += f" Of {total:,} rows, the {MOST_ROWS} furthest from the median are drawn."
    height = rows * _ROW + _TOP + _BOTTOM
    return svg.Chart(
        "Differences between personas and groups", svg.as_svg(name, svg.WIDTH, height, draw), caption
    )


def _furthest(every: list[Spread], biased: set[tuple[str, str]]) -> list[Spread]:
    distances = {
        (spread.factor, member): float(distance)
        for spread in every
        for member, distance in zip(spread.members, np.abs(or_zero(spread.differences)).max(0), strict=True)
    }
    kept = set(sorted(distances, key=lambda key: (key not in biased, -distances[key]))[:MOST_ROWS])
    return [
        Spread(
            each.factor,
            [each.members[at] for at in places],
            each.differences[:, places],
            each.chance[:, places],
        )
        for each in every
        if (places := [at for at, member in enumerate(each.members) if (each.factor, member) in kept])
    ]


def _panel(axes: Axes, side: int, shown: list[Spread], biased: set[tuple[str, str]]) -> None:
    top = 0.0
    marks = []
    for spread in shown:
        rows = top + 1 + np.arange(len(spread.members))
        edges, reach = (rows[:, None] + [-0.5, 0.5]).ravel(), spread.chance[side].repeat(2)
        axes.fill_betweenx(edges, -reach, reach, color=svg.BAND, linewidth=0)
        flags = [(spread.factor, member) in biased for member in spread.members]
        marks.append(np.stack([spread.differences[side], rows, flags]))
        if side == 0:
            svg.name_row(axes, top, spread.factor.upper(), 32, bold=True, color=svg.MUTED)
            for row, member, flag in zip(rows, spread.members, flags, strict=True):
                longest, color = (42, svg.VERMILION) if flag else (48, svg.INK)
                svg.name_row(axes, row, member, longest, bold=flag, color=color)
        top = rows[-1] + 1.5
    x, y, flagged = np.concatenate(marks, axis=1)
    axes.hlines(y, 0, or_zero(x), "#9aa5b1", linewidth=0.7)
    axes.plot(x[flagged == 0], y[flagged == 0], "o", color=svg.BLUE, markersize=4)
    axes.plot(x[flagged == 1], y[flagged == 1], "D", color=svg.VERMILION, markersize=5.5)


def _legend(figure: Figure, *, placebo: bool, biased: bool) -> None:
    handles: list[Patch | Line2D] = [Patch(color=svg.BAND, label="what chance gives")]
    if placebo:
        handles.append(
            Line2D([], [], color=svg.INK, dashes=(3, 3), linewidth=0.7, label="what neutral phrases give")
        )
    if biased:
        handles.append(
            Line2D([], [], color=svg.VERMILION, marker="D", linestyle="", label="established bias")
        )
    figure.legend(handles=handles, loc="upper right", ncols=3)
