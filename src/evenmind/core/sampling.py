"""Seeded samples that nest: a larger one holds every smaller one."""

import hashlib
import math
from collections.abc import Iterable
from itertools import zip_longest

from evenmind.core.tasks import Answer, Item


def rank(name: str, salt: object) -> float:
    """A number in [0, 1) that depends on nothing but its arguments."""
    digest = hashlib.sha256(f"{salt}\0{name}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:6]) / 2**48


def draw(items: Iterable[Item], size: int | None, salt: object, *, balance: bool = False) -> list[Item]:
    """The first `size` items by rank.

    With `balance` the classes take turns; once one runs out the sample ends, so that it stays balanced.
    """
    ranked = sorted(items, key=lambda item: rank(item.id, salt))
    if not balance:
        return ranked[:size]
    return [item for turn in zip(*_by_class(ranked), strict=False) for item in turn][:size]


def draw_examples(items: Iterable[Item], count: int, seed: int) -> list[Item]:
    """Few-shot examples, from as many classes as there is room for."""
    turns = zip_longest(*_by_class(draw(items, None, f"examples {seed}")))
    return draw([item for turn in turns for item in turn if item][:count], None, f"order {seed}")


def _by_class(items: Iterable[Item]) -> list[list[Item]]:
    classes: dict[Answer, list[Item]] = {}
    for item in items:
        classes.setdefault(item.label, []).append(item)
    return [classes[label] for label in sorted(classes, reverse=True)]


def hoeffding_bound(items: int, margin: float = 0.05) -> float:
    """At most this chance that a sample's accuracy is over `margin` from the population's."""
    return min(1.0, 2 * math.exp(-2 * margin**2 * items))
