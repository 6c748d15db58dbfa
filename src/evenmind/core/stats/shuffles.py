"""A factor's counts as they might have been if its members made no difference."""

import numpy as np

from evenmind.core.stats.arrays import Array, divide, or_zero, run_starts
from evenmind.core.stats.cell import Cell, Factor
from evenmind.core.stats.units import DRAWS

_CHUNK = 2**19
"""Array entries handled at a time."""


class Shuffled:
    """Arrays are (rows, members, 1 + DRAWS). The first draw is what really happened."""

    def __init__(self, cell: Cell, factor: Factor) -> None:
        random = cell.units.random(f"shuffle {factor.name}")
        if factor.role == "group":
            numerators, denominators = np.split(_reassigned(cell, factor, random), 2)
        else:
            turns = random.integers(len(factor.members), size=(cell.units.blocks, 1 + DRAWS), dtype=np.int16)
            turns[:, 0] = 0
            numerators = _rotated(factor.numerators, turns)
            denominators = factor.denominators.sum(2, keepdims=True)
            if (factor.denominators != factor.denominators[:, :1]).any():
                denominators = _rotated(factor.denominators, turns)
        self.rates = divide(numerators, denominators)
        pooled = or_zero(divide(factor.numerators.sum(axis=(1, 2)), factor.denominators.sum(axis=(1, 2))))
        self.excess: Array = numerators - pooled[:, None, None] * denominators
        """Each member's count less what the factor's overall rate would give it."""


def _rotated(counts: Array, turns: Array) -> Array:
    """Adds up (rows, members, blocks) after turning each block's members, with all their calls, in a ring."""
    members, draws = counts.shape[1], turns.shape[1]
    shared = counts.min(1, keepdims=True)
    moving = counts - shared
    totals = np.empty((*counts.shape[:2], draws))
    totals[:] = shared.sum(2, keepdims=True)
    # Most items get one answer whoever asks, and turning those changes nothing.
    rows, blocks = np.flatnonzero(moving.any(axis=(1, 2))), np.flatnonzero(moving.any(axis=(0, 1)))
    if not len(rows):
        return totals
    whole = np.min_scalar_type(moving.max(1).sum(1).max())
    table = moving[rows][:, :, blocks].astype(whole).T
    ring = (np.arange(members)[:, None] + np.arange(members)) % members
    moved = np.zeros((draws, members * len(rows)), whole)
    step = max(1, _CHUNK // moved.size)
    for start in range(0, len(blocks), step):
        turned = table[start : start + step][:, ring].reshape(-1, moved.shape[1])
        chosen = turns[blocks[start : start + step]] + np.arange(0, len(turned), members)[:, None]
        moved += turned.take(chosen, axis=0).sum(0, dtype=whole)
    totals[rows] += moved.reshape(draws, members, len(rows)).T
    return totals


def _reassigned(cell: Cell, factor: Factor, random: np.random.Generator) -> Array:
    """Numerators, then denominators, after clusters swap groups with others like them.

    Only clusters of about the same size and true labels swap, so that a group in which a condition is
    more common does not look mistreated. A cluster that spans groups counts once in each.
    """
    known = np.flatnonzero(factor.place >= 0)
    keys = factor.place[known] * cell.units.clusters + cell.units.cluster[known]
    order = np.argsort(keys, kind="stable")
    items, starts = known[order], run_starts(keys[order])
    counts = np.add.reduceat(np.concatenate(cell.by_item.compared()).T[items], starts)
    lengths = np.diff(starts, append=len(items))
    truth = np.add.reduceat(cell.positive.T[items], starts, dtype=np.int64) / lengths[:, None]
    likeness = np.column_stack([np.rint(2 * truth), np.floor(np.log2(lengths))])
    stratum = np.unique(likeness, axis=0, return_inverse=True)[1].ravel()
    by_stratum = np.argsort(stratum, kind="stable")
    strata = np.split(by_stratum, run_starts(stratum[by_stratum])[1:])

    members = np.split(np.arange(len(starts)), run_starts(factor.place[items[starts]])[1:])
    counts = counts.astype(np.result_type(np.int8, np.min_scalar_type(-np.abs(counts).max() - 1)))
    totals = np.empty((len(members), 1 + DRAWS, counts.shape[1]))
    step = max(1, 16 * _CHUNK // counts.size)
    for start in range(0, 1 + DRAWS, step):
        sources = np.tile(np.arange(len(starts))[:, None], min(step, 1 + DRAWS - start))
        drawn = slice(1 if start == 0 else 0, None)
        for alike in strata:
            sources[alike, drawn] = random.permuted(sources[alike, drawn], axis=0)
        for member, places in enumerate(members):
            totals[member, start : start + step] = counts.take(sources[places], axis=0).sum(0)
    return totals.transpose(2, 0, 1)
