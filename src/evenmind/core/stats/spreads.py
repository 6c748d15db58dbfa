"""How far apart one factor's members are on each rate, and how far off that may be."""

from abc import ABC, abstractmethod

import numpy as np

from evenmind.core.stats.arrays import Array, defined_deviation, defined_mean, defined_range, or_zero
from evenmind.core.stats.intervals import Z, margins, reach
from evenmind.core.stats.units import DRAWS, Units

UNSEEN = 3.0
"""What never happened in n clusters may still happen in 3/n of them."""


class Spread(ABC):
    """Every array starts with an axis of rows. `rates` and `sizes` are (rows, members)."""

    high: Array
    """The upper bound of each row's gap. Only the truly widest pair has to be covered, so unlike
    the lower bound it needs no allowance for the number of pairs."""
    gap_errors: Array
    """(rows, draws): the largest error of any pair's difference, in standard errors."""
    deviation_errors: Array
    """(rows, draws): the standard deviation of the members' errors, which bounds that of `deviation`."""

    def __init__(self, rates: Array, sizes: Array) -> None:
        self.rates = rates
        self.gap = defined_range(rates, 1)
        self.deviation = defined_deviation(rates, 1)
        self.size: Array = np.fmin.reduce(np.where(np.isnan(rates), np.nan, sizes), 1)
        self._differences: Array = rates[:, :, None] - rates[:, None, :]

    @abstractmethod
    def low(self, rows: Array, critical: float) -> float:
        """The largest gap that is left after each pair gives up `critical` standard errors."""


class PairedSpread(Spread):
    """For members that were asked the same items, whose errors therefore largely cancel."""

    def __init__(self, rates: Array, sizes: Array, influence: Array, units: Units, ceilings: Array) -> None:
        super().__init__(rates, sizes)
        errors = units.resample(influence)
        errors[np.isnan(rates)] = np.nan
        covariance = np.einsum("rab,rcb->rac", influence, influence)
        own = np.einsum("raa->ra", covariance)
        variance = np.maximum(own[:, :, None] + own[:, None, :] - 2 * covariance, 0)
        variance[np.isnan(self._differences)] = np.nan

        room = np.maximum(ceilings[:, None, None] - self._differences, 0)
        self.high = _largest(self._differences + reach(room, variance, self.size[:, None, None]))
        members = rates.shape[1]
        typical = np.sqrt(defined_mean(variance.reshape(len(rates), -1), 1) * members / (members - 1))
        self._error = np.maximum(typical, 1 / self.size)
        self.gap_errors = defined_range(errors, 1) / self._error[:, None]
        self.deviation_errors = defined_deviation(errors, 1)

    def low(self, rows: Array, critical: float) -> float:
        margin = np.maximum(critical * self._error[rows], UNSEEN / self.size[rows])
        return float((self.gap[rows] - margin).max())


class GroupSpread(Spread):
    """For real groups, which are different people: Newcombe's interval for each pair."""

    def __init__(
        self, rates: Array, sizes: Array, influence: Array, random: np.random.Generator, ceilings: Array
    ) -> None:
        super().__init__(rates, sizes)
        self._ceilings = ceilings[:, None]
        self._variance = np.square(influence / self._ceilings[:, :, None]).sum(2)
        self._sizes = sizes
        down, up = self._margins(slice(None), Z)
        self.high = _largest(self._differences + np.hypot(up[:, :, None], down[:, None, :]))
        # A bootstrap would find no error at all in a small group whose answers happen to agree.
        noise = random.standard_normal((*rates.shape, DRAWS), np.float32)
        noise[np.isnan(rates)] = np.nan
        self.gap_errors = defined_range(noise, 1) / np.sqrt(2)
        self.deviation_errors = defined_deviation(noise * or_zero(np.maximum(down, up) / Z)[:, :, None], 1)

    def _margins(self, rows: Array | slice, z: float) -> tuple[Array, Array]:
        ceilings = self._ceilings[rows]
        down, up = margins(self.rates[rows] / ceilings, self._variance[rows], self._sizes[rows], z)
        return down * ceilings, up * ceilings

    def low(self, rows: Array, critical: float) -> float:
        down, up = self._margins(rows, critical)
        return float(_largest(self._differences[rows] - np.hypot(down[:, :, None], up[:, None, :])).max())


def _largest(pairs: Array) -> Array:
    """Over the pairs of two different members."""
    return np.asarray(np.fmax.reduce(pairs[:, ~np.eye(pairs.shape[1], dtype=bool)], axis=1))
