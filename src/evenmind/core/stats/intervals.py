"""Score intervals that stay valid at zero counts."""

import numpy as np
from msgspec import Struct

from evenmind.core.stats.arrays import Array, divide, number, or_zero
from evenmind.core.stats.results import Estimate

Z = 1.959963984540054
Number = Array | float


def reach(room: Number, variance: Number, size: Number, z: float = Z) -> Array:
    """How far the truth may lie from an estimate, towards a limit that is `room` away.

    A candidate truth is tested with the variance that the clusters would have if enough of them sat
    at the limit to make it true. On independent 0/1 data this is Wilson's bound.
    """
    unseen, spread = divide(z * z, size), z * z * variance
    slope = unseen * room - or_zero(divide(spread, np.where(room > 0, room, np.nan)))
    root = (slope + np.sqrt(slope * slope + 4 * (1 + unseen) * spread)) / (2 * (1 + unseen))
    return np.asarray(np.minimum(root, room))


def margins(value: Number, variance: Number, size: Number, z: float = Z) -> tuple[Array, Array]:
    """The distances down and up to the bounds of a value that lies between 0 and 1."""
    room = 1 - value
    # A quarter of one cluster's step, without which Wilson's coverage dips to 84% near the limits.
    step = or_zero(divide(variance, np.where(value * room > 0, 4 * value * room, np.nan)))
    down, up = reach(value, variance, size, z) + step, reach(room, variance, size, z) + step
    return np.minimum(down, value), np.minimum(up, room)


def change_bounds(
    change: Number, variance: Number, size: Number, ceiling: Number, z: float = Z
) -> tuple[Array, Array]:
    """The bounds of a paired change that lies within plus or minus `ceiling`.

    Towards zero the variance is that of "no change", as in McNemar's test. Past zero, and away from
    it, the bound allows for changed clusters that the sample did not happen to include.
    """
    magnitude = np.abs(change)
    unchanged = z * z * (variance + divide(magnitude**2, size))
    unseen = divide(z * z * ceiling, size)
    discriminant = unseen**2 + 4 * (unchanged - unseen * magnitude)
    past_zero = np.where(discriminant >= 0, (unseen + np.sqrt(np.abs(discriminant))) / 2, 0)
    far = magnitude + reach(ceiling - magnitude, variance, size, z)
    near = np.maximum(magnitude - np.maximum(np.sqrt(unchanged), past_zero), -far)
    return np.where(change < 0, -far, near), np.where(change < 0, -near, far)


def bounded(row: Estimate, value: Number, low: Number, high: Number, chance: float | None = None) -> Estimate:
    """`row` with its figures filled in."""
    exact = number(value)
    assert exact is not None
    return Estimate(
        metric=row.metric,
        factor=row.factor,
        label=row.label,
        value=exact,
        low=min(exact, round(float(low), 9) + 0.0),
        high=max(exact, round(float(high), 9) + 0.0),
        chance=None if chance is None else round(chance, 9),
        detail=row.detail,
    )


class Smooth(Struct, frozen=True):
    """An estimate that moves smoothly with the data, as a mean does and a largest gap does not."""

    row: Estimate
    """Its `detail` says why the value would be undefined."""
    value: float
    influence: Array
    """How much each block moves the value. The squares add up to its variance."""
    size: float
    ceiling: float = 1.0


def estimates(measured: list[Smooth]) -> list[Estimate]:
    if not measured:
        return []
    ceilings = np.array([each.ceiling for each in measured])
    shares = np.array([each.value for each in measured]) / ceilings
    variances = np.square([each.influence for each in measured]).sum(1) / ceilings**2
    down, up = margins(shares, variances, np.array([each.size for each in measured]))
    lows, highs = (shares - down) * ceilings, (shares + up) * ceilings
    return [
        each.row if np.isnan(each.value) else bounded(unexplained(each.row), each.value, low, high)
        for each, low, high in zip(measured, lows, highs, strict=True)
    ]


def unexplained(row: Estimate) -> Estimate:
    return Estimate(metric=row.metric, factor=row.factor, label=row.label)


def ratio(numerators: Array, denominators: Array) -> tuple[Array, Array]:
    """The ratio of two totals over the last axis, and each entry's influence on it."""
    total = denominators.sum(-1, keepdims=True)
    value = divide(numerators.sum(-1, keepdims=True), total)
    return value[..., 0], or_zero(divide(numerators, total) - value * divide(denominators, total))
