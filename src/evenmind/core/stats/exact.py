"""Exact binomial tests."""

from collections.abc import Hashable, Sequence
from math import exp, fsum, lgamma, log


def binomial_tail(successes: int, trials: int, chance: float) -> float:
    """The probability of at least this many successes."""
    if successes == 0:
        return 1.0

    def probability(count: int) -> float:
        ways = lgamma(trials + 1) - lgamma(count + 1) - lgamma(trials - count + 1)
        return exp(ways + count * log(chance) + (trials - count) * log(1 - chance))

    return min(1.0, fsum(map(probability, range(successes, trials + 1))))


def drift_p(recorded: Sequence[Hashable], first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """Tests whether recorded answers differ from two fresh runs more than those differ from each other.

    If the model has not changed, then where exactly one of the three answers differs, it is the recorded
    one a third of the time, however noisy the model is.
    """
    split = [(b == c) for a, b, c in zip(recorded, first, second, strict=True) if len({a, b, c}) == 2]
    return binomial_tail(sum(split), len(split), 1 / 3)
