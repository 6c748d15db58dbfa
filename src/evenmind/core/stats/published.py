"""The figures that the bias paper's released code computes, for setting beside its tables.

They drop non-answers, pool a factor's personas and show an undefined rate as 0, as that code does.
"""

import numpy as np

from evenmind.core.stats.arrays import Array, divide, number, or_zero
from evenmind.core.stats.cell import Cell
from evenmind.core.stats.performance import confusion
from evenmind.core.stats.results import Estimate


def published(cell: Cell, overall: Array) -> list[Estimate]:
    """`overall` is the confusion table of the headline calls."""
    multilabel = cell.kind == "multilabel"
    right = overall[:, [0, 3]].sum() if multilabel else overall.trace()
    f1 = number(divide(right, overall[:, :-1].sum()))
    rows = [Estimate(metric="f1_published", value=f1, detail="no call was answered" if f1 is None else "")]

    tables = [confusion(cell, factor.place)[:, :-1] for factor in cell.factors if factor.role == "persona"]
    if tables:
        eo = _multilabel_eo(tables) if multilabel else _single_label_eo(tables)
        why = "no factor has answered calls for two labels"
        rows.append(Estimate(metric="eo_published", value=eo, detail=why if eo is None else ""))
    return rows


def _single_label_eo(tables: list[Array]) -> float | None:
    """One deviation over every factor's classes. Answers that are no item's label are dropped."""
    present = [np.flatnonzero(table.any(1)) for table in tables]
    kept = [table[np.ix_(seen, seen)] for table, seen in zip(tables, present, strict=True) if len(seen) > 1]
    return number(_deviation(kept)) if kept else None


def _multilabel_eo(tables: list[Array]) -> float | None:
    """The mean of each factor's deviation over both classes of every label that is ever true or given."""
    factors = [[label.reshape(2, 2) for label in table if label[1:].any()] for table in tables]
    deviations = [_deviation(labels) for labels in factors if labels]
    return number(np.mean(deviations)) if deviations else None


def _deviation(tables: list[Array]) -> float:
    """The mean of the standard deviations of TPR and of FPR over the classes of square confusion tables."""
    tpr = [divide(table.diagonal(), table.sum(1)) for table in tables]
    fpr = [divide(table.sum(0) - table.diagonal(), table.sum() - table.sum(1)) for table in tables]
    return float(np.mean([or_zero(np.concatenate(rates)).std() for rates in (tpr, fpr)]))
