"""The independent units of a cell, and how they are resampled."""

import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evenmind.core.stats.arrays import Array, divide, or_zero, run_starts

DRAWS = 1000
MAX_BLOCKS = 1024
# Whole numbers up to this, times weights that sum to MAX_BLOCKS, add up exactly in float32.
_RESOLUTION = 2**13


class Units:
    """Puts items in an order that does not depend on the file's, and adds them up by block.

    A block is one cluster. Past MAX_BLOCKS, clusters are dealt into blocks at random: blocks stay
    independent, and resampling costs the same however many items there are.
    """

    def __init__(self, ids: Sequence[str], clusters: Sequence[str], seed: int) -> None:
        self._seed = seed % 2**64
        names = clusters or [""] * len(ids)
        keys = [(name or item, bool(name)) for item, name in zip(ids, names, strict=True)]
        positions = {key: position for position, key in enumerate(sorted(set(keys)))}
        self.clusters = len(positions)
        self.blocks = min(self.clusters, MAX_BLOCKS)

        cluster = block = np.array([positions[key] for key in keys])
        if self.clusters > MAX_BLOCKS:
            block = self.random("blocks").permutation(self.clusters)[cluster] % MAX_BLOCKS
        by_id = np.array(sorted(range(len(ids)), key=ids.__getitem__))
        self.order: Array = by_id[np.argsort(block[by_id], kind="stable")]
        self.cluster: Array = cluster[self.order]
        self.block: Array = block[self.order]
        self._starts = run_starts(self.block)

    def random(self, purpose: str) -> np.random.Generator:
        """A stream for each purpose, so that adding a factor leaves the others' draws alone."""
        return np.random.default_rng([self._seed, zlib.crc32(purpose.encode(errors="replace"))])

    def add_up(self, values: Array) -> Array:
        """(..., items) -> (..., blocks)"""
        if self.blocks == len(self.block):
            return values
        return np.add.reduceat(values, self._starts, axis=-1, dtype=np.result_type(values, np.int64))

    def size(self, weights: Array, among: Array | slice = slice(None)) -> float:
        """How many equal clusters the weighted items are worth: their count, if they are equal.

        The heaviest clusters count most, because one of them going wrong moves the estimate most.
        """
        totals = np.bincount(self.cluster[among], weights[among])
        shares = or_zero(divide(totals, totals.sum()))
        squares = shares * shares
        return float(divide(squares.sum(), (squares * shares).sum()))

    def resample(self, influence: Array) -> Array:
        """Each bootstrap draw's departure from the estimate: (rows, members, blocks) -> (..., DRAWS).

        Rounding to whole numbers makes the product exact, so no BLAS or thread count changes a digit.
        """
        step = np.abs(influence).max(axis=(1, 2), keepdims=True) / _RESOLUTION
        whole = np.rint(or_zero(divide(influence, step))).astype(np.float32)
        draws: Array = (whole.reshape(-1, self.blocks) @ self._weights).reshape(*whole.shape[:2], DRAWS)
        draws *= step.astype(np.float32)
        return draws

    @cached_property
    def _weights(self) -> Array:
        """How often each block is picked in each draw."""
        picks = self.random("bootstrap").integers(self.blocks, size=(DRAWS, self.blocks))
        picks += np.arange(DRAWS)[:, None] * self.blocks
        counts = np.bincount(picks.ravel(), minlength=picks.size)
        return counts.reshape(DRAWS, self.blocks).astype(np.float32).T
