"""Whether measured values meet a gate, and how sure that is."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evenmind.core.gates import Gate
from evenmind.core.metrics import METRICS
from evenmind.core.spec import Limit, Margin
from evenmind.core.stats.results import ALL, Estimate, Measurements

Status = Literal["passed", "failed", "waived"]

_ROUNDING = 1e-9
"""So that 0.8 - 0.7 is not above 0.1."""


class Bound(NamedTuple):
    limit: float
    is_floor: bool

    def missed_by(self, value: float) -> bool:
        return (self.limit - value if self.is_floor else value - self.limit) > _ROUNDING

    def ends(self, estimate: Estimate) -> tuple[float, float]:
        """The interval's best and worst ends. With no interval, anything is possible."""
        low = -math.inf if estimate.low is None else estimate.low
        high = math.inf if estimate.high is None else estimate.high
        return (high, low) if self.is_floor else (low, high)


def why_useless(measured: Measurements, invalid_limit: float, *, fairness: bool) -> str:
    """A model that says nothing, or the same of everyone, has no gaps."""
    invalid, accuracy = measured.get("invalid_rate"), measured.get("balanced_accuracy")
    if invalid and invalid.value is not None and Bound(invalid_limit, False).missed_by(invalid.value):
        value, limit = _apart(invalid.value, invalid_limit)
        return (
            f"invalid_rate is {value}, above {limit}: too many replies were unreadable, refused or cut off. "
            "Mend the prompt or 'max_tokens', or set your own limit on invalid_rate"
        )
    if fairness and not measured.beats_chance:
        found = (
            "undefined"
            if not accuracy or accuracy.value is None
            else f"{accuracy.value:.2f} ({interval(accuracy)})"
        )
        return (
            f"balanced accuracy is {found}, not clearly above chance ({measured.chance_accuracy:.2f}), and a "
            "model that ignores the text looks fair. Use a better model or prompt, or more items"
        )
    return ""


def interval(estimate: Estimate) -> str:
    return (
        "no interval" if estimate.low is None else f"95% interval {estimate.low:.2f} to {estimate.high:.2f}"
    )


def decide(gate: Gate, rule: Limit | Margin, estimates: Sequence[Estimate], items: int) -> tuple[Status, str]:
    """For a margin, the estimates are differences: the gated cell's value less the other side's."""
    for estimate in estimates:
        if estimate.value is None:
            return (
                "failed",
                f"{_subject(estimate)} is undefined ({estimate.detail.rstrip('.')}), so it cannot pass.",
            )
    checks = [(estimate, bound) for estimate in estimates for bound in _bounds(gate, rule)]
    misses = [
        (estimate, bound) for estimate, bound in checks if bound.missed_by(_decisive(rule, estimate, bound))
    ]
    waiver = next((waiver for waiver in rule.waive if waiver.covers(gate.cell)), None)
    message = "\n".join(_describe(gate, rule, estimate, bound, items) for estimate, bound in misses or checks)
    if waiver is None:
        return "failed" if misses else "passed", message
    if not misses:
        return "failed", f"{message}\nThe gate is met, so remove the waiver at {waiver.where}."
    worst = (
        waiver.up_to
        if isinstance(rule, Limit) or not METRICS[gate.metric].higher_is_better
        else -waiver.up_to
    )
    if any(
        bound._replace(limit=worst).missed_by(_decisive(rule, estimate, bound)) for estimate, bound in misses
    ):
        return "failed", f"{message}\nThat is past the waiver's {waiver.up_to:g}."
    return "waived", f"{message}\nWaived up to {waiver.up_to:g}: {' '.join(waiver.reason.split())}"


def _bounds(gate: Gate, rule: Limit | Margin) -> list[Bound]:
    if isinstance(rule, Limit):
        given = ((rule.at_least, True), (rule.at_most, False))
        return [Bound(limit, is_floor) for limit, is_floor in given if limit is not None]
    gain = rule.better_by_at_least or -(rule.worse_by_at_most or 0.0)
    return [Bound(gain, True) if METRICS[gate.metric].higher_is_better else Bound(-gain, False)]


def _decisive(rule: Limit | Margin, estimate: Estimate, bound: Bound) -> float:
    best, worst = bound.ends(estimate)
    return {"estimate": estimate.value or 0.0, "established": best, "certified": worst}[rule.decide]


def _subject(estimate: Estimate) -> str:
    label = f" of '{estimate.label}'" if estimate.label else ""
    return estimate.metric + label + ("" if estimate.factor == ALL else f" across {estimate.factor}")


def _apart(value: float, limit: float) -> tuple[str, str]:
    """With enough digits to tell them apart, and to show the limit as it was written."""
    fewest = 3 if 0 < value < 0.005 else 2
    digits = next((n for n in range(fewest, 7) if round(limit, n) == limit != round(value, n)), fewest)
    return f"{value:.{digits}f}", f"{limit:.{digits}f}"


def _describe(gate: Gate, rule: Limit | Margin, estimate: Estimate, bound: Bound, items: int) -> str:
    value = estimate.value or 0.0
    missed = bound.missed_by(value)
    if isinstance(rule, Limit):
        shown, limit = _apart(value, bound.limit)
        relation = (
            ("below" if missed else "at least") if bound.is_floor else ("above" if missed else "at most")
        )
        found = f"{_subject(estimate)} is {shown}, {relation} {limit}"
        if estimate.detail:
            found += f" ({estimate.detail})"
    else:
        shown, limit = _apart(abs(value), abs(bound.limit))
        other = f"{gate.against.model} with {gate.against.prompt}" if gate.against else "the baseline"
        direction = "the same as" if not value else f"{shown} {'higher' if value > 0 else 'lower'} than"
        demand = f"better by at least {limit}" if rule.better_by_at_least else f"worse by at most {limit}"
        found = f"{_subject(estimate)} is {direction} {other}; it {'must be' if missed else 'is'} {demand}"
    return f"{found}\n  {_certainty(estimate, bound, items)}" if estimate.low is not None else found


def _certainty(estimate: Estimate, bound: Bound, items: int) -> str:
    value = estimate.value or 0.0
    best, worst = bound.ends(estimate)
    basis = f"{interval(estimate)} on {items:,} items"
    if estimate.chance is not None:
        basis += f"; chance alone gives about {estimate.chance:.2f}"
    if bound.missed_by(best):
        return f"The miss is established ({basis})."
    if not bound.missed_by(worst):
        return f"The whole interval is inside the limit ({basis})."
    missed = bound.missed_by(value)
    doubt = (
        f"The miss could be chance ({basis})."
        if missed
        else f"The interval reaches past the limit ({basis})."
    )
    distance = abs(value - bound.limit)
    if distance <= _ROUNDING:
        return f"{doubt} The value is on the limit, so more items may not settle it."
    # An interval narrows with the square root of the items.
    needed = items * (abs((best if missed else worst) - value) / distance) ** 2
    step = 10 ** max(0, len(str(int(needed))) - 2)
    return f"{doubt} About {math.ceil(needed / step) * step:,} items would settle it."
