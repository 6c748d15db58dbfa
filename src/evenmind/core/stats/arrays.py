"""Array arithmetic in which NaN stands for an undefined rate."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def divide(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(numerator, denominator))


def or_zero(values: Array) -> Array:
    return np.where(np.isnan(values), 0, values)


def defined_mean(values: Array, axis: int = 0) -> Array:
    undefined = np.isnan(values)
    if not undefined.any():
        return np.asarray(values.sum(axis) / values.shape[axis])
    return divide(or_zero(values).sum(axis), (~undefined).sum(axis))


def defined_range(values: Array, axis: int) -> Array:
    return np.asarray(np.fmax.reduce(values, axis) - np.fmin.reduce(values, axis))


def defined_deviation(values: Array, axis: int) -> Array:
    """The population standard deviation."""
    centred = values - np.expand_dims(defined_mean(values, axis), axis)
    return np.asarray(np.sqrt(defined_mean(centred * centred, axis)))


def quantile(draws: Array, share: float) -> float:
    position = int(share * len(draws))
    return float(np.partition(draws, position)[position])


def number(value: ArrayLike) -> float | None:
    """A plain float, rid of the rounding noise that would put 0.8 - 0.7 above a limit of 0.1."""
    exact = float(np.asarray(value))
    if exact != exact:
        return None
    short = round(exact, 9)
    return short + 0.0 if abs(short - exact) < 1e-14 else exact


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
