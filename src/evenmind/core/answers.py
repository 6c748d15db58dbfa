"""One cell's answers as arrays: the input of every metric."""

from typing import Literal

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from evenmind.core.personas import Persona
from evenmind.core.tasks import Answer, Kind

NonAnswer = Literal["unreadable", "refused", "filtered", "truncated"]
Reading = Answer | NonAnswer

OUTCOMES = ("answered", "unreadable", "refused", "filtered", "truncated")
NO_ANSWER = -1


class Answers(Struct, frozen=True, kw_only=True):
    """Every item is asked for every persona and repeat.

    The last axis, "outputs", has one entry holding a label's position, or for a multilabel task
    one 0 or 1 for each label.
    """

    kind: Kind
    labels: tuple[str, ...]
    ids: tuple[str, ...]
    personas: tuple[Persona, ...]
    """With controls, if any. Just the plain one where a spec has no personas."""
    truth: NDArray[np.int16]
    """(items, outputs)"""
    predicted: NDArray[np.int16]
    """(items, personas, repeats, outputs); NO_ANSWER throughout for a non-answer."""
    outcomes: NDArray[np.uint8]
    """(items, personas, repeats); positions in OUTCOMES."""
    clusters: tuple[str, ...] = ()
    """Each item's cluster, if the task has them."""
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each demographic column of the data, each item's value; empty where it is unknown."""
    probabilities: NDArray[np.float32] | None = None
    """(items, personas, repeats, labels); NaN where a call has none."""
