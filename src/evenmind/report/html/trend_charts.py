"""The papers' figures of F1 and EO against a model's size, and of accuracy against its release date."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from evenmind.core.results import CellResult
from evenmind.report.analyses import model_facts
from evenmind.report.html import svg
from evenmind.report.html.cells import Names
from evenmind.report.html.means import comparable_means
from evenmind.report.table import Table, number

_MOST_AT_HALF_WIDTH = 8
_LETTER, _LINE = 4.3, 8.5
"""About how much room a label's letter takes."""


class _Mark(NamedTuple):
    model: str
    x: float
    x_text: str
    y: float


def trend_charts(cells: Sequence[CellResult], names: Names) -> Iterator[svg.Chart]:
    for metric, title, axis in (
        ("f1", "F1 against size", "F1 (higher is better)"),
        ("eo", "EO against size", "EO (lower is fairer)"),
        ("accuracy", "Accuracy against release date", "accuracy"),
    ):
        by_size = metric != "accuracy"
        means = comparable_means([result for result in cells if _position(result, by_size)], metric, names)
        if not means or len(means.cells) < 2:
            continue
        marks = [
            _Mark(model, *position, means.of(model, metric) or 0.0)
            for model, own in means.cells.items()
            if (position := _position(own[0], by_size))
        ]
        fact = "size" if by_size else "release date"
        rows = [[mark.model, mark.x_text, number(mark.y, 3)] for mark in marks]
        values = Table(name=metric, title="Values", columns=["model", fact, metric], rows=rows)
        caption = f"{means.basis} Only models whose {fact} is known; names are written where they fit."
        wide = len(marks) > _MOST_AT_HALF_WIDTH
        width, height = (svg.WIDTH, 320) if wide else (354, 230)
        yield svg.Chart(
            title,
            svg.as_svg(title, width, height, partial(_draw, marks, axis, by_size)),
            caption,
            values,
            wide,
        )


def _position(result: CellResult, by_size: bool) -> tuple[float, str] | None:
    """In billions of parameters or in months, and as it is written."""
    size, released = model_facts(result)
    if by_size:
        return (size, f"{size:g}B") if size else None
    if not released:
        return None
    day = date.fromisoformat(released)
    return 12 * day.year + day.month - 1 + (day.day - 1) / 31, released


def _draw(marks: list[_Mark], axis: str, by_size: bool, figure: Figure) -> None:
    axes = svg.axes_at(figure, 48, 36, figure.bbox.width - 68, figure.bbox.height - 44)
    across, up = [mark.x for mark in marks], [mark.y for mark in marks]
    axes.plot(across, up, "o", color=svg.BLUE, markersize=4.5, clip_on=False)
    if by_size:
        axes.set_xscale("log")
        axes.set_xlim(min(across) / 2, max(across) * 2)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(across) / min(across) < 60 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: f"{size:g}"))
    else:
        room = max(3, (max(across) - min(across)) / 10)
        axes.set_xlim(min(across) - room, max(across) + room)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 1.2, 2, 3, 6, 10]))
        axes.xaxis.set_major_formatter(
            FuncFormatter(lambda month, _: f"{month // 12:.0f}-{month % 12 + 1:02.0f}")
        )
    room = max((max(up) - min(up)) / 8, max(up) / 25, 0.002)
    axes.set_ylim(max(0, min(up) - room), min(1, max(up) + room))
    axes.locator_params(axis="y", nbins=5)
    axes.set_xlabel("billions of parameters" if by_size else "released")
    axes.set_ylabel(axis)
    axes.grid()
    _name_marks(axes, marks)


def _name_marks(axes: Axes, marks: list[_Mark]) -> None:
    """Each name goes in the first free place around its mark."""
    points = axes.transData.transform([(mark.x, mark.y) for mark in marks])
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in points]
    for mark, (x, y) in zip(marks, points, strict=True):
        name = svg.short(mark.model, 22)
        width = _LETTER * len(name)
        for align, left, bottom in (
            ("left", x + 5, y - _LINE / 2),
            ("right", x - 5 - width, y - _LINE / 2),
            ("center", x - width / 2, y + 4),
            ("center", x - width / 2, y - 4 - _LINE),
        ):
            box = Bbox.from_bounds(left, bottom, width, _LINE)
            if axes.bbox.x0 <= box.x0 and box.x1 <= axes.bbox.x1 + 16 and not box.count_overlaps(taken):
                anchor = {"left": box.x0, "right": box.x1, "center": x}[align]
                place = (anchor, bottom + _LINE / 2)
                axes.annotate(
                    name, place, xycoords="figure points", ha=align, va="center", size=7.5, color=svg.MUTED
                )
                taken.append(box)
                break
