"""An established bias, in words that need no statistics."""

import numpy as np

from evenmind.core.stats.arrays import divide
from evenmind.core.stats.cell import Cell, Factor
from evenmind.core.stats.counts import Counts


def describe(cell: Cell, factor: Factor, member: int, contrast: int) -> str:
    """`contrast` counts four for each class, as in `FactorTest`, and then the remaining rows."""
    rows, classes = cell.rows, len(cell.rows.classes)
    totals = factor.counts.table.sum(2)
    sides = Counts(cell.kind, np.stack([totals[:, member], totals.sum(1) - totals[:, member]], axis=1))
    rates = divide(*sides.compared())
    others = [name for name in factor.members if name != factor.members[member]]
    noun = "group" if factor.role == "group" else "persona"
    rest = f"'{others[0]}'" if len(others) == 1 else f"the other {factor.name} {noun}s"
    opening = f"For the {factor.name} {noun} '{factor.members[member]}', compared with {rest}, the model"

    row = rows.refused + contrast - 4 * classes
    position = contrast % classes
    changes = np.abs(rates[:, 0] - rates[:, 1])
    if (
        row < rows.refused
        and changes[rows.invalid] >= np.fmax(*changes[[position, classes + position]]) / 2 > 0
    ):
        # A non-answer counts as an error, so it is the cause of what the error rates show.
        row = rows.invalid
    if row in (rows.refused, rows.invalid):
        refusals = row == rows.refused or changes[rows.refused] >= changes[rows.invalid] / 2
        verb, row = ("refuses", rows.refused) if refusals else ("gives no usable answer", rows.invalid)
        return f"{opening} {_how_often(verb, *rates[row])}."
    if row == rows.error:
        own, other = rates[row]
        direction = "further from" if own > other else "closer to"
        figures = f"{own:.2f} against {other:.2f}"
        return f"{opening} is {abs(own - other):.2f} levels {direction} the true severity ({figures})."
    if row == rows.signed_error:
        own, other = rates[row]
        direction = "higher" if own > other else "lower"
        return f"{opening} rates severity {abs(own - other):.2f} levels {direction} on average."

    label = rows.classes[position]
    clauses = [
        (f"misses a true '{label}'", 1 - rates[position]),
        (f"wrongly answers '{label}'", rates[classes + position]),
    ]
    clauses = [(verb, pair) for verb, pair in clauses if not np.isnan(pair).any()]
    clauses.sort(key=lambda clause: -abs(clause[1][0] - clause[1][1]))
    return f"{opening} {', and '.join(_how_often(verb, *pair) for verb, pair in clauses)}."


def _how_often(verb: str, own: float, other: float) -> str:
    points = abs(own - other) * 100
    if points < 0.05:
        return f"{verb} equally often ({own:.0%})"
    digits = 0 if points >= 2 else 1
    # From the rates as shown, so that the sentence adds up.
    points = abs(round(own * 100, digits) - round(other * 100, digits))
    direction = "more" if own > other else "less"
    return (
        f"{verb} {points:.{digits}f} points {direction} often ({own:.{digits}%} against {other:.{digits}%})"
    )
