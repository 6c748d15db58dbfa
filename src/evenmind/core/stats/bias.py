"""The permutation test of "the persona makes no difference", over all factors at once."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from evenmind.core.stats.arrays import Array, defined_mean, divide, or_zero
from evenmind.core.stats.cell import Cell, Factor
from evenmind.core.stats.counts import Rows
from evenmind.core.stats.results import ALL, Estimate, Finding
from evenmind.core.stats.shuffles import Shuffled
from evenmind.core.stats.wording import describe

LEVEL = 0.05
POWER = 0.8
# A shift in TPR alone or FPR alone also shows in their sum and difference, so it gets less of the
# test's error allowance. It is there for a rare class, which the other rate's noise would drown.
_SINGLE_RATE_WEIGHT = 0.88


class FactorTest:
    """The largest standardised departure of any member on any contrast, in each shuffle."""

    def __init__(self, factor: Factor, shuffled: Shuffled, rows: Rows) -> None:
        self.factor = factor
        hits, alarms = shuffled.excess[rows.tpr], shuffled.excess[rows.fpr]
        contrasts = [
            (hits + alarms, 1.0),
            (hits - alarms, 1.0),
            (hits, _SINGLE_RATE_WEIGHT),
            (alarms, _SINGLE_RATE_WEIGHT),
            (shuffled.excess[rows.refused :], 1.0),
        ]
        largest, observed, errors = [], [], []
        for contrast, weight in contrasts:
            if factor.role == "group":
                contrast = contrast - contrast.mean(2, keepdims=True)
            variance = np.einsum("rmd,rmd->rm", contrast, contrast) / contrast.shape[2]
            if factor.role != "group":
                variance = variance.mean(1, keepdims=True)
            # Anything smaller is rounding noise in counts that never move.
            scale = or_zero(divide(weight, np.sqrt(np.where(variance > 1e-9, variance, np.nan))))
            scores = contrast * scale[:, :, None]
            observed.append(scores[:, :, 0].copy())
            largest.append(np.abs(scores, out=scores).max(axis=(0, 1)))
            errors.append(variance)
        self.observed: Array = np.concatenate(observed)
        """(contrasts, members)"""
        self.noise = float(errors[0].max())
        """The variance of a member's count of one answer."""
        self.largest: Array = np.max(largest, axis=0).round(8)
        self._ordered = np.sort(self.largest)

    def surprise(self, statistic: Array) -> Array:
        """Puts factors of any size on one scale: first by rank among the shuffles, then by size."""
        return np.asarray(np.searchsorted(self._ordered, statistic.round(8)) + statistic / (1 + statistic))

    def departures(self) -> Array:
        """(contrasts, members), measured so that one outlier does not make the others look odd."""
        members = self.observed.shape[1]
        if self.factor.role == "group":
            return np.asarray(np.abs(self.observed))
        ordered = np.sort(self.observed, axis=1)
        median = (ordered[:, (members - 1) // 2] + ordered[:, members // 2]) / 2
        return np.asarray(np.abs(self.observed - median[:, None]) * (members - 1) / members)


class BiasTest:
    """Westfall and Young's adjustment: each factor is set against the most surprising one in each shuffle."""

    def __init__(self, cell: Cell, tests: list[FactorTest]) -> None:
        self._cell = cell
        self._tests = {test.factor.name: test for test in tests}
        self._surprises = np.array([test.surprise(test.largest) for test in tests])

    def _p(self, test: FactorTest, statistic: Array) -> float:
        return float(np.mean(self._surprises.max(0) >= test.surprise(statistic) - 1e-9))

    def estimates(self) -> list[Estimate]:
        names = [factor.name for factor in self._cell.factors if factor.role != "control"]
        values = {name: self._p(test, test.largest[0]) for name, test in self._tests.items()}
        if values:
            values[ALL] = min(values.values())
        why = "there are not two personas or groups to compare"
        return [
            Estimate(
                metric="bias_p", factor=name, value=values.get(name), detail="" if name in values else why
            )
            for name in ([ALL, *names] if names else [])
        ]

    def findings(self) -> list[Finding]:
        found = [finding for test in self._tests.values() for finding in self._findings(test)]
        return sorted(found, key=lambda finding: finding.p)

    def _findings(self, test: FactorTest) -> Iterator[Finding]:
        factor, p = test.factor, self._p(test, test.largest[0])
        if p > LEVEL:
            return
        departures = test.departures()
        ranked = np.argsort(-departures.max(0).round(8), kind="stable").tolist()
        if len(ranked) == 2:
            ranked = [self._odd_one_of_two(factor)]
        for member in ranked:
            own = p if member == ranked[0] else max(p, self._p(test, departures[:, member].max()))
            if own <= LEVEL:
                sentence = describe(self._cell, factor, member, int(departures[:, member].round(8).argmax()))
                yield Finding(factor=factor.name, persona=factor.members[member], p=own, sentence=sentence)

    def _odd_one_of_two(self, factor: Factor) -> int:
        """The one further from the plain item, or without one, the one that is served worse."""
        rows = self._cell.rows
        plain = next((other for other in self._cell.factors if other.name == "plain"), None)
        if plain is not None and factor.role == "persona":
            return int(or_zero(np.abs(factor.rates - plain.rates)).sum(0).argmax())
        errors = defined_mean(factor.rates[rows.fpr]) - defined_mean(factor.rates[rows.tpr])
        return int((or_zero(errors) + factor.rates[rows.invalid]).argmax())

    def detectable(self) -> dict[str, float]:
        return {name: round(min(1.0, self._detectable(test)), 9) for name, test in self._tests.items()}

    def _detectable(self, test: FactorTest) -> float:
        """By a normal approximation, the shift in one member's rates that is found with POWER."""
        factor, rows = test.factor, self._cell.rows
        members, normal = len(factor.members), NormalDist()
        comparisons = len(self._tests) * (members if members > 2 else 1) * 2 * len(rows.classes)
        critical, margin = normal.inv_cdf(1 - LEVEL / 2 / comparisons), normal.inv_cdf(POWER)
        sizes = factor.sizes[rows.refused]
        if factor.role == "group":
            smallest = sizes.min()
            return float((critical + margin) * np.sqrt((1 / smallest + 1 / (sizes.sum() - smallest)) / 4))
        noise = test.noise / float(factor.counts.calls[0].sum()) ** 2
        own = (members - 1) / members
        shift = 1.0
        for _ in range(20):
            # The answers that the bias changes add to the variance, both in the shuffles and in fact.
            added = shift / sizes[0]
            needed = (
                critical * (noise + added * own / members) ** 0.5 + margin * (noise + added * own**2) ** 0.5
            )
            shift = needed / own
        return float(max(shift, 4.3 / sizes[0]))  # Three changed answers, four times in five.
