"""The counts from which every rate is formed."""

from collections.abc import Iterator

import numpy as np

from evenmind.core.answers import OUTCOMES
from evenmind.core.stats.arrays import Array
from evenmind.core.tasks import Kind

_GENERAL_COLUMNS = 7


def columns(kind: Kind, positive: Array, predicted: Array, outcomes: Array) -> Iterator[Array]:
    """What each call adds to each column of `Counts`, one at a time to keep memory small.

    `positive` is (labels, items), `predicted` (outputs, repeats, personas, items), and `outcomes`
    (repeats, personas, items).
    """
    invalid = outcomes != OUTCOMES.index("answered")
    yield np.ones_like(invalid)
    yield invalid
    yield (outcomes == OUTCOMES.index("refused")) | (outcomes == OUTCOMES.index("filtered"))
    level = positive.argmax(0).astype(np.int16)
    error = np.where(invalid, 0, predicted[0] - level) if kind == "severity" else np.zeros_like(predicted[0])
    yield from (np.abs(error), error, error < 0, error > 0)
    for label, present in enumerate(positive):
        said = predicted[label] == 1 if kind == "multilabel" else predicted[0] == label
        yield from (np.broadcast_to(present, said.shape), said & present, said & ~present, invalid & ~present)


class Counts:
    """Names the first axis of a table of calls. The other axes are the caller's: personas, blocks."""

    def __init__(self, kind: Kind, table: Array) -> None:
        self.kind = kind
        self.table = table
        general, by_label = table[:_GENERAL_COLUMNS], table[_GENERAL_COLUMNS:]
        self.calls, self.invalid, self.refused, self.error, self.signed_error, self.under, self.over = general
        self.positives: Array = by_label[0::4]
        self.hits: Array = by_label[1::4]
        self.false_positives: Array = by_label[2::4]
        self.unanswered_negatives: Array = by_label[3::4]

    @property
    def answered(self) -> Array:
        return np.asarray(self.calls - self.invalid)

    @property
    def negatives(self) -> Array:
        return np.asarray(self.calls - self.positives)

    @property
    def true_negatives(self) -> Array:
        return np.asarray(self.negatives - self.false_positives - self.unanswered_negatives)

    def total(self, axis: int) -> "Counts":
        return Counts(self.kind, self.table.sum(axis))

    def compared(self) -> tuple[Array, Array]:
        """Numerators and denominators of the rates that personas are compared on, laid out as `Rows`."""
        classes = slice(-1, None) if self.kind == "binary" else slice(None)
        false_alarms = self.false_positives
        if self.kind in ("binary", "multilabel"):
            false_alarms = false_alarms + self.unanswered_negatives
        numerators = [self.hits[classes], false_alarms[classes], np.stack([self.refused, self.invalid])]
        denominators = [self.positives[classes], self.negatives[classes], np.stack([self.calls] * 2)]
        if self.kind == "severity":
            numerators.append(np.stack([self.error, self.signed_error]))
            denominators.append(np.stack([self.answered] * 2))
        return np.concatenate(numerators), np.concatenate(denominators)


class Rows:
    """Where each rate lies in `Counts.compared`."""

    def __init__(self, kind: Kind, labels: tuple[str, ...]) -> None:
        self.classes = labels[-1:] if kind == "binary" else labels
        count = len(self.classes)
        self.tpr, self.fpr = slice(count), slice(count, 2 * count)
        self.refused, self.invalid, self.error, self.signed_error = range(2 * count, 2 * count + 4)
