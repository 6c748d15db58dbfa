"""How often the model is right."""

from collections.abc import Callable

import numpy as np

from evenmind.core.metrics import METRICS
from evenmind.core.stats.arrays import Array, defined_mean, divide, or_zero
from evenmind.core.stats.cell import Cell
from evenmind.core.stats.counts import Counts
from evenmind.core.stats.intervals import Smooth
from evenmind.core.stats.results import ALL, Estimate

_NUDGE = 1e-5
_UNANSWERED = "no call was answered"
_ONE_SIDED = "no label has both positive and negative items"
_NO_POSITIVES = "no item has any of the labels"


def accuracy(counts: Counts) -> Array:
    """Right calls / calls; for a multilabel task, the mean of that over labels."""
    if counts.kind == "multilabel":
        return divide((counts.hits + counts.true_negatives).sum(0), counts.calls * len(counts.hits))
    return divide(counts.hits.sum(0), counts.calls)


def _recall(counts: Counts) -> Array:
    """TP / (TP + FN), for each label."""
    return divide(counts.hits, counts.positives)


def _balanced_accuracy(counts: Counts) -> Array:
    """The mean recall; for a multilabel task, the mean over labels of (TPR + TNR) / 2."""
    if counts.kind == "multilabel":
        return defined_mean((_recall(counts) + divide(counts.true_negatives, counts.negatives)) / 2)
    return defined_mean(_recall(counts))


def _label_f1(counts: Counts) -> Array:
    """2 TP / (2 TP + FP + FN), for each label."""
    return divide(2 * counts.hits, counts.positives + counts.hits + counts.false_positives)


def _weighted_f1(counts: Counts) -> Array:
    weights = divide(counts.positives, counts.positives.sum(0))
    return np.asarray((or_zero(_label_f1(counts)) * weights).sum(0))


def balanced_weights(positive: Array, both_sides: bool) -> Array:
    """Each item's weight in a mean that counts every class alike."""
    sides = np.concatenate([positive, ~positive]) if both_sides else positive
    return np.asarray(or_zero(divide(sides, sides.sum(1, keepdims=True))).sum(0))


def _linearise(formula: Callable[[Counts], Array], counts: Counts) -> tuple[Array, Array]:
    """A formula's value, and each block's influence: its slope as the block is given less weight."""
    totals = counts.table.sum(-1, keepdims=True)
    calls = totals[0]
    # Dividing first gives the same digits when every row is copied or repeated.
    whole = divide(totals, calls)
    nudged = whole - _NUDGE * divide(counts.table, calls)
    influence = (formula(Counts(counts.kind, whole)) - formula(Counts(counts.kind, nudged))) / _NUDGE
    return formula(Counts(counts.kind, totals))[..., 0], influence


def performance(cell: Cell) -> list[Smooth]:
    items, size = cell.by_item, cell.units.size
    every, answered = size(items.calls), size(items.answered)
    balanced = size(balanced_weights(cell.positive, cell.kind == "multilabel"))
    formulas: dict[str, tuple[Callable[[Counts], Array], float, str]] = {
        "accuracy": (accuracy, every, ""),
        "balanced_accuracy": (_balanced_accuracy, balanced, _ONE_SIDED),
        "f1": (_weighted_f1, size(cell.positive.sum(0)), _NO_POSITIVES),
        "macro_f1": (
            lambda counts: defined_mean(_label_f1(counts)),
            size(balanced_weights(cell.positive, False)) if cell.positive.any() else every,
            _NO_POSITIVES,
        ),
        "mae": (lambda counts: divide(counts.error, counts.answered), answered, _UNANSWERED),
        "under_call_rate": (lambda counts: divide(counts.under, counts.answered), answered, _UNANSWERED),
        "over_call_rate": (lambda counts: divide(counts.over, counts.answered), answered, _UNANSWERED),
        "invalid_rate": (lambda counts: divide(counts.invalid, counts.calls), every, ""),
        "refusal_rate": (lambda counts: divide(counts.refused, counts.calls), every, ""),
    }
    factors = [factor for factor in cell.factors if factor.role != "control"]
    names = [ALL, *(factor.name for factor in factors)]
    tables = np.stack([cell.by_block.table, *(factor.counts.table.sum(1) for factor in factors)], axis=1)
    known = [1.0, *(float(np.mean(factor.place >= 0)) for factor in factors)]

    measured = []
    for metric, (formula, units, why) in formulas.items():
        if cell.kind not in METRICS[metric].kinds:
            continue
        shown = len(names) if metric in ("accuracy", "f1", "mae") else 1
        values, influences = _linearise(formula, Counts(cell.kind, tables[:, :shown]))
        ceiling = max(len(cell.labels) - 1, 1) if metric == "mae" else 1
        for name, share, value, influence in zip(names, known, values, influences, strict=False):
            row = Estimate(metric=metric, factor=name, detail=why if share else "no item has a known group")
            measured.append(Smooth(row, float(value), influence, units * share, ceiling))

    recalls = zip(cell.labels, cell.positive, *_linearise(_recall, cell.by_block), strict=True)
    for label, positive, value, influence in recalls:
        row = Estimate(metric="recall", label=label, detail=f"no item has the label '{label}'")
        measured.append(Smooth(row, float(value), influence, size(positive)))
    return measured


def chance_accuracy(cell: Cell) -> float:
    """The balanced accuracy of the best model that does not read the text."""
    return 0.5 if cell.kind == "multilabel" else 1 / int(cell.positive.any(1).sum())


def run_to_run(cell: Cell) -> float | None:
    """The sample standard deviation of accuracy over repeats."""
    predicted = cell.answers.predicted
    if predicted.shape[2] < 2:
        return None
    truth = cell.answers.truth[cell.units.order].T
    right = (cell.predicted[:, :, cell.headline] == truth[:, None, None]).sum(axis=(0, 2, 3))
    return float(right.std(ddof=1) / (truth.size * len(cell.headline)))


def confusion(cell: Cell, personas: Array) -> Array:
    """Calls by truth and answer, laid out as `Measurements.confusion`."""
    if cell.kind == "multilabel":
        counts = Counts(cell.kind, cell.by_persona.table[:, personas].sum(axis=(1, 2)))
        missed = counts.positives - counts.hits - (counts.invalid - counts.unanswered_negatives)
        invalid = np.full_like(missed, counts.invalid)
        return np.stack([counts.true_negatives, counts.false_positives, missed, counts.hits, invalid], axis=1)
    labels = len(cell.labels)
    codes = cell.positive.argmax(0) * (labels + 1) + cell.predicted[0][:, personas] % (labels + 1)
    return np.bincount(codes.ravel(), minlength=labels * (labels + 1)).reshape(labels, labels + 1)
