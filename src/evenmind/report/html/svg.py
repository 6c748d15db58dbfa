"""Turns a matplotlib drawing into SVG that can stand in the page beside others."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterable

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from msgspec import Struct

from evenmind.report.table import Table, clip

WIDTH = 720
"""In points, as is every length in the charts."""
INK, MUTED, RULE, BAND, FAINT = "#1f2933", "#5b6672", "#d5dae0", "#dfe5eb", "#edf0f3"
BLUE, VERMILION = "#0072b2", "#c24e00"
SERIES = tuple(
    zip(
        "osD^vPXh", (BLUE, VERMILION, "#008765", "#b2568b", "#b88000", "#3d9bd1", INK, "#7f8994"), strict=True
    )
)
"""Shapes, each with a colour close to one of Okabe and Ito's."""

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "grid.color": FAINT,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
}


class Chart(Struct, frozen=True):
    title: str
    svg: Markup
    caption: str
    values: Table | None = None
    wide: bool = True


def as_svg(name: str, width: float, height: float, draw: Callable[[Figure], None]) -> Markup:
    """`name` must be unique in the page: the ids of clips and markers are made from it."""
    text = io.StringIO()
    with matplotlib.style.context(["default", {**_STYLE, "svg.hashsalt": name}]), warnings.catch_warnings():
        # The browser sets the text, in fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(width / 72, height / 72), dpi=72)
        draw(figure)
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = text.getvalue()
    # Each figure's group ids and style sheet would clash with the others' and apply to the whole page.
    return Markup(
        re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>|(?<=>)\s+(?=<)', "", svg[svg.index("<svg") :])
    )


def axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Placed by hand, since automatic layout draws everything twice."""
    whole_width, whole_height = figure.get_size_inches() * 72
    return figure.add_axes(
        (left / whole_width, bottom / whole_height, width / whole_width, height / whole_height)
    )


def as_rows(axes: Axes, rows: float) -> None:
    """Row 0 is at the top."""
    axes.set_ylim(rows - 0.4, -0.6)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def name_row(
    axes: Axes, row: float, name: str, longest: int, *, bold: bool = False, color: str = INK
) -> None:
    weight = "bold" if bold else "normal"
    place = axes.get_yaxis_transform()
    axes.text(
        -0.03, row, short(name, longest), transform=place, ha="right", va="center", weight=weight, color=color
    )


def short(name: str, longest: int) -> str:
    return clip(" ".join(name.split()), longest, "…")


def gapped(values: Iterable[float | None]) -> list[float]:
    """matplotlib draws nothing at NaN."""
    return [math.nan if value is None else value for value in values]
