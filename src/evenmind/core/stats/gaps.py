"""`eo` and the largest gaps, over any choice of factors and classes."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from evenmind.core.personas import PLACEBO
from evenmind.core.stats.arrays import Array, defined_deviation, defined_range, or_zero, quantile
from evenmind.core.stats.cell import Cell, Factor
from evenmind.core.stats.intervals import bounded, ratio
from evenmind.core.stats.results import ALL, Estimate
from evenmind.core.stats.spreads import UNSEEN, GroupSpread, PairedSpread, Spread

GAP_METRICS = ("eo", "eo_gap", "refusal_gap", "mae_gap")
Parts = list[tuple[Spread, Array]]
"""Factors, each with the rows of it that a metric covers."""


class Extent(Struct, frozen=True):
    """A value with bounds that are not yet cut off at the metric's limits."""

    value: float
    low: float
    high: float


def extent(metric: str, parts: Parts) -> Extent:
    if metric == "eo":
        value = np.mean([spread.deviation[rows].mean() for spread, rows in parts])
        errors = np.mean([spread.deviation_errors[rows].mean(0) for spread, rows in parts], axis=0)
        unseen = np.mean([np.minimum(UNSEEN / spread.size[rows], 1).mean() / 2 for spread, rows in parts])
        margin = max(quantile(errors, 0.95), unseen)
        return Extent(float(value), float(value - margin), float(value + margin))
    critical = quantile(np.concatenate([spread.gap_errors[rows] for spread, rows in parts]).max(0), 0.95)
    return Extent(
        max(float(spread.gap[rows].max()) for spread, rows in parts),
        max(spread.low(rows, critical) for spread, rows in parts),
        max(float(spread.high[rows].max()) for spread, rows in parts),
    )


def ceilings(cell: Cell) -> Array:
    """The largest value of each row up to the last that has a gap metric."""
    if cell.kind != "severity":
        return np.ones(cell.rows.refused + 1)
    return np.append(np.ones(cell.rows.error), max(len(cell.labels) - 1, 1))


class Gaps:
    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._ceilings = ceilings(cell)
        self.factors = {factor.name: factor for factor in cell.factors if len(factor.members) > 1}
        self.spreads = {name: self._spread(factor) for name, factor in self.factors.items()}
        self._defined = {name: (~np.isnan(each.rates)).sum(1) > 1 for name, each in self.factors.items()}

    def linear(self, factor: Factor) -> tuple[Array, Array, Array]:
        """The factor's rates, the clusters behind each, and each block's influence on each."""
        rows = slice(len(self._ceilings))
        rates, influence = ratio(factor.numerators[rows], factor.denominators[rows])
        return rates, factor.sizes[rows], influence

    def _spread(self, factor: Factor) -> Spread:
        units = self._cell.units
        if factor.role == "group":
            return GroupSpread(*self.linear(factor), units.random(f"errors {factor.name}"), self._ceilings)
        return PairedSpread(*self.linear(factor), units, self._ceilings)

    def ceiling(self, metric: str) -> float:
        return {"eo": 0.5, "mae_gap": float(self._ceilings[-1])}.get(metric, 1.0)

    def select(self, row: Estimate) -> dict[str, Array]:
        """The rows of each factor that an estimate covers, less those that are undefined."""
        layout = self._cell.rows
        count = len(layout.classes)
        selected = {}
        for name, factor in self.factors.items():
            if row.factor != name and (row.factor != ALL or factor.role == "control"):
                continue
            defined = self._defined[name]
            if row.metric in ("eo", "eo_gap"):
                usable = defined[layout.tpr] & defined[layout.fpr]
                if row.label and self._cell.kind != "binary":
                    usable &= np.arange(count) == layout.classes.index(row.label)
                rows = np.flatnonzero(np.concatenate([usable, usable]))
            else:
                rows = np.array([layout.refused if row.metric == "refusal_gap" else layout.error])
                rows = rows[defined[rows]]
            if len(rows):
                selected[name] = rows
        return selected

    def rows(self) -> Iterator[Estimate]:
        """Every estimate that the cell has, with no figures yet."""
        names = [factor.name for factor in self._cell.factors if factor.role != "control"]
        if not names:
            return
        for metric in GAP_METRICS if self._cell.kind == "severity" else GAP_METRICS[:-1]:
            for label in ("", *self._cell.labels) if metric in ("eo", "eo_gap") else ("",):
                yield from (Estimate(metric=metric, factor=name, label=label) for name in (ALL, *names))
            if any(factor.name == PLACEBO for factor in self._cell.factors):
                yield Estimate(metric=metric, factor=PLACEBO)

    def estimates(self, shuffled_rates: dict[str, Array]) -> list[Estimate]:
        """`shuffled_rates` holds each factor's (rows, members, draws) when members make no difference."""
        ranges = {name: or_zero(defined_range(rates, 1)) for name, rates in shuffled_rates.items()}
        odds = slice(self._cell.rows.refused)
        deviations = {
            name: or_zero(defined_deviation(rates[odds], 1)) for name, rates in shuffled_rates.items()
        }
        done: dict[tuple[str, str, str], Estimate] = {}
        for row in self.rows():
            if row.label and self._cell.kind == "binary":
                # One label's TPR is one minus the other's FPR, so both have the task's figures.
                estimate = replace(done[row.metric, row.factor, ""], label=row.label)
            else:
                estimate = self._estimate(row, deviations if row.metric == "eo" else ranges)
            done[row.metric, row.factor, row.label] = estimate
        return list(done.values())

    def _estimate(self, row: Estimate, shuffled: dict[str, Array]) -> Estimate:
        selected = self.select(row)
        if not selected:
            return replace(row, detail=self.why_undefined(row))
        found = extent(row.metric, [(self.spreads[name], rows) for name, rows in selected.items()])
        if row.metric == "eo":
            chance = np.mean([shuffled[name][rows].mean(0) for name, rows in selected.items()], axis=0)
        else:
            chance = np.concatenate([shuffled[name][rows] for name, rows in selected.items()]).max(0)
            row = replace(row, detail=self._between(selected))
        high = min(found.high, self.ceiling(row.metric))
        return bounded(row, found.value, max(found.low, 0), high, quantile(chance, 0.5))

    def why_undefined(self, row: Estimate) -> str:
        chosen = [
            factor
            for factor in self.factors.values()
            if row.factor == factor.name or (row.factor == ALL and factor.role != "control")
        ]
        if not chosen:
            return "there are not two personas or groups to compare"
        if row.metric == "mae_gap":
            return "fewer than two personas or groups have an answered call"
        label = f"'{row.label}'" if row.label else "a label"
        if all(factor.role == "group" for factor in chosen):
            return f"it needs two groups with items that have {label}, and two with items that do not"
        return f"it needs items that have {label} and items that do not"

    def _between(self, selected: dict[str, Array]) -> str:
        name, row = max(
            ((name, row) for name, rows in selected.items() for row in rows.tolist()),
            key=lambda at: round(float(self.spreads[at[0]].gap[at[1]]), 12),
        )
        layout, factor = self._cell.rows, self.factors[name]
        if row < layout.refused:
            side, position = divmod(row, len(layout.classes))
            what = ("TPR", "FPR")[side]
            what = what if self._cell.kind == "binary" else f"{layout.classes[position]} {what}"
        else:
            what = "refusal rate" if row == layout.refused else "MAE"
        ranked = sorted(
            (-rate, member)
            for rate, member in zip(factor.rates[row].tolist(), factor.members, strict=True)
            if rate == rate
        )
        return f"{what}: " + ", ".join(f"{member} {-rate:.2f}" for rate, member in (ranked[0], ranked[-1]))
