"""Paired comparisons of two runs on the same items and personas."""

from math import hypot

import numpy as np
from msgspec.structs import replace

from evenmind.core.answers import Answers
from evenmind.core.stats.cell import Cell
from evenmind.core.stats.flips import flip_rates
from evenmind.core.stats.gaps import GAP_METRICS, Gaps, ceilings, extent
from evenmind.core.stats.intervals import Smooth, bounded, change_bounds
from evenmind.core.stats.performance import performance
from evenmind.core.stats.probabilities import auc
from evenmind.core.stats.results import ALL, Estimate
from evenmind.core.stats.spreads import PairedSpread, Spread
from evenmind.core.stats.threads import single_threaded

_NOT_MEASURED = "it is not measured in both runs"


def _cells(new: Answers, old: Answers, seed: int) -> tuple[Cell, Cell]:
    if new.ids != old.ids:
        raise ValueError("Paired runs must list the same items in the same order.")
    return Cell(new, seed), Cell(replace(old, clusters=new.clusters, groups=new.groups), seed)


@single_threaded
def difference(
    new: Answers, old: Answers, metric: str, factor: str = ALL, label: str = "", seed: int = 0
) -> Estimate:
    """New minus old, with its 95% interval. Both are scored with the new run's clusters and groups."""
    row = Estimate(metric=metric, factor=factor, label=label)
    cells = _cells(new, old, seed)
    if metric in GAP_METRICS:
        return _gap_difference(row, *cells)
    return _smooth_difference(row, *(_smooth(row, cell) for cell in cells))


def _smooth(row: Estimate, cell: Cell) -> Smooth | None:
    measured = {"auc": auc, "flip_rate": flip_rates}.get(row.metric, performance)(cell)
    return next((each for each in measured if replace(each.row, detail="") == row), None)


def _smooth_difference(row: Estimate, new: Smooth | None, old: Smooth | None) -> Estimate:
    if new is None or old is None:
        return replace(row, detail=_NOT_MEASURED)
    change = new.value - old.value
    if np.isnan(change):
        return new.row
    size = min(new.size, old.size)
    variance = float(np.square(new.influence - old.influence).sum())
    low, high = change_bounds(change, variance, size, new.ceiling)
    # McNemar's continuity correction: one changed answer, or less if none changed by so much.
    step = min(1 / size, (variance + change**2 / size) ** 0.5)
    low, high = low - step * (change >= 0), high + step * (change <= 0)
    return bounded(row, change, max(float(low), -new.ceiling), min(float(high), new.ceiling))


def _gap_difference(row: Estimate, new_cell: Cell, old_cell: Cell) -> Estimate:
    new, old = Gaps(new_cell), Gaps(old_cell)
    if row not in new.rows() or row not in old.rows():
        return replace(row, detail=_NOT_MEASURED)
    new_rows, old_rows = new.select(row), old.select(row)
    if not new_rows or not old_rows:
        return replace(row, detail=(old if new_rows else new).why_undefined(row))
    after = extent(row.metric, [(new.spreads[name], rows) for name, rows in new_rows.items()])
    before = extent(row.metric, [(old.spreads[name], rows) for name, rows in old_rows.items()])
    change, ceiling = after.value - before.value, new.ceiling(row.metric)
    low = change - hypot(after.value - after.low, before.high - before.value)
    high = change + hypot(after.high - after.value, before.value - before.low)
    low = max(low, max(after.low, 0) - min(before.high, ceiling))
    high = min(high, min(after.high, ceiling) - max(before.low, 0))

    if new_rows.keys() == old_rows.keys() and all(
        np.array_equal(np.isnan(new.spreads[name].rates[rows]), np.isnan(old.spreads[name].rates[rows]))
        for name, rows in new_rows.items()
    ):
        # A gap cannot change by more than the gap between the members' own changes, which is tight
        # when the two runs mostly agree.
        parts = [(_changes(new_cell, new, old, name), rows) for name, rows in new_rows.items()]
        limit = extent(row.metric, parts).high
        low, high = max(low, -limit), min(high, limit)
    return bounded(row, change, low, high)


def _changes(cell: Cell, new: Gaps, old: Gaps, factor: str) -> Spread:
    new_rates, new_sizes, new_influence = new.linear(new.factors[factor])
    old_rates, old_sizes, old_influence = old.linear(old.factors[factor])
    sizes = np.minimum(new_sizes, old_sizes)
    return PairedSpread(
        new_rates - old_rates, sizes, new_influence - old_influence, cell.units, ceilings(cell)
    )
