"""What the labels' probabilities show: ranking, shifts too small to flip an answer, and a threshold."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from evenmind.core.errors import EvenmindError
from evenmind.core.stats.arrays import Array, defined_mean, or_zero, run_starts
from evenmind.core.stats.cell import Cell
from evenmind.core.stats.intervals import Smooth, change_bounds, ratio
from evenmind.core.stats.performance import balanced_weights
from evenmind.core.stats.results import Estimate

Shift = tuple[float, float, float, str]
"""A mean change in probability, its bounds, and the label."""


def _scores(cell: Cell, label: str) -> Array:
    """(repeats, personas, items)"""
    assert cell.answers.probabilities is not None
    return cell.arranged(cell.answers.probabilities[..., cell.labels.index(label)])


def auc(cell: Cell) -> list[Smooth]:
    """The chance that a positive call outranks a negative one: the mean of each class against the rest."""
    if cell.answers.probabilities is None:
        return []
    values, influences, used = [], [], []
    for label in cell.rows.classes:
        scores = _scores(cell, label)[:, cell.headline]
        known = ~np.isnan(scores)
        items = np.broadcast_to(np.arange(scores.shape[-1]), scores.shape)[known]
        positive = cell.positive[cell.labels.index(label)]
        if positive[items].any() and not positive[items].all():
            value, influence = _ranking(scores[known], positive[items])
            values.append(value)
            influences.append(np.bincount(cell.units.block[items], influence, cell.units.blocks))
            used.append(balanced_weights(positive[None], True) * known.any(axis=(0, 1)))
    row = Estimate(metric="auc", detail="it needs probabilities for both positive and negative items")
    if not values:
        return [Smooth(row, np.nan, np.zeros(cell.units.blocks), np.nan)]
    size = cell.units.size(np.sum(used, axis=0))
    return [Smooth(row, float(np.mean(values)), np.mean(influences, axis=0), size)]


def _tied_counts(scores: Array, positive: Array) -> tuple[Array, Array, Array, Array]:
    """The scores' order, where each distinct score starts in it, and its positives and negatives."""
    order = np.argsort(scores)
    starts = run_starts(scores[order])
    positives = np.add.reduceat(positive[order], starts, dtype=np.int64)
    return order, starts, positives, np.diff(starts, append=len(order)) - positives


def _ranking(scores: Array, positive: Array) -> tuple[float, Array]:
    """AUC, with ties counted as half, and each call's influence by DeLong's method."""
    order, _, positives, negatives = _tied_counts(scores, positive)
    beats = (negatives.cumsum() - negatives / 2) / negatives.sum()
    beaten = 1 - (positives.cumsum() - positives / 2) / positives.sum()
    value = float((beats * positives).sum() / positives.sum())
    tie = np.empty_like(order)
    tie[order] = np.repeat(np.arange(len(positives)), positives + negatives)
    by_side = np.stack([(beaten - value) / negatives.sum(), (beats - value) / positives.sum()])
    return value, by_side[positive.astype(np.intp), tie]


def shifts(cell: Cell) -> dict[int, Shift]:
    """By position in the cell, each persona's change from the plain item, or else from its factor's mean."""
    if cell.answers.probabilities is None:
        return {}
    # The label that moved most is picked afterwards, so its interval allows for the choice.
    z = NormalDist().inv_cdf(1 - 0.025 / len(cell.rows.classes))
    size = cell.units.size(cell.by_item.calls)
    found: dict[int, Shift] = {}
    for label in cell.rows.classes:
        scores = defined_mean(_scores(cell, label).astype(np.float64))
        changes = np.full_like(scores, np.nan)
        for factor in cell.factors:
            if factor.role != "group" and cell.plain is None and len(factor.members) > 1:
                changes[factor.place] = scores[factor.place] - defined_mean(scores[factor.place])
        if cell.plain is not None:
            changes = scores - scores[cell.plain]
            changes[cell.plain] = np.nan
        known = ~np.isnan(changes)
        values, influence = ratio(cell.units.add_up(or_zero(changes)), cell.units.add_up(known))
        largest = np.abs(or_zero(changes)).max(1)
        variance, ceiling = np.square(influence).sum(1), np.where(largest > 0, largest, 1)
        lows, highs = change_bounds(
            values, variance, size * np.where(known.any(1), known.mean(1), 1), ceiling, z
        )
        for at in np.flatnonzero(known.any(1)).tolist():
            if at not in found or abs(values[at]) > abs(found[at][0]):
                value, low, high = (round(float(each[at]), 9) + 0.0 for each in (values, lows, highs))
                found[at] = (value, low, high, label)
    return found


def calibrate_threshold(probabilities: ArrayLike, truth: ArrayLike) -> float:
    """The cut on the last label's probability with the best balanced accuracy, for a binary task.

    It lies midway between two neighbouring probabilities. Of equally good cuts, it is the middle one.
    """
    scores, positive = np.asarray(probabilities, np.float64).ravel(), np.asarray(truth).ravel() == 1
    known = ~np.isnan(scores)
    scores, positive = scores[known], positive[known]
    if positive.all() or not positive.any():
        raise EvenmindError(
            "A threshold cannot be calibrated without probabilities for training rows of both labels. "
            "Use more training rows."
        )
    order, starts, positives, negatives = _tied_counts(scores, positive)
    distinct = scores[order][starts]
    if len(distinct) == 1:
        raise EvenmindError(
            "A threshold cannot be calibrated: the model gives every training row the same probability. "
            "Check that the prompt includes the text."
        )
    merit = (negatives.cumsum() * positives.sum() - positives.cumsum() * negatives.sum())[:-1]
    best = np.flatnonzero(merit == merit.max())
    cut = best[len(best) // 2]
    return float(distinct[cut] + distinct[cut + 1]) / 2
