"""How often changing only the persona changes the answer."""

import numpy as np

from evenmind.core.stats.arrays import Array
from evenmind.core.stats.cell import Cell
from evenmind.core.stats.intervals import Smooth, ratio
from evenmind.core.stats.results import ALL, Estimate

_NO_PAIRS = "there are not two personas to compare"


def flip_rates(cell: Cell) -> list[Smooth]:
    factors = [factor for factor in cell.factors if factor.role != "group" and factor.name != "plain"]
    answers = np.zeros_like(cell.predicted[0], np.int64)
    for output in cell.predicted:
        # One number for a whole multilabel answer: each output is 0, 1 or NO_ANSWER.
        answers = answers * 3 + output
    size = cell.units.size(cell.by_item.calls)
    items = cell.units.add_up(np.ones(answers.shape[-1], np.int64))

    measured, headline = [], []
    for factor in factors:
        pairs = len(answers) * len(factor.members) * (len(factor.members) - 1) // 2
        flips = pairs - _agreeing_pairs(answers[:, factor.place])
        value, influence = ratio(cell.units.add_up(flips), pairs * items)
        row = Estimate(metric="flip_rate", factor=factor.name, detail=_NO_PAIRS)
        measured.append(Smooth(row, float(value), influence, size))
        if pairs and factor.role == "persona":
            headline.append(measured[-1])
    if not any(factor.role == "persona" for factor in factors):
        return measured
    row = Estimate(metric="flip_rate", factor=ALL, detail=_NO_PAIRS)
    if not headline:
        return [Smooth(row, np.nan, np.zeros(len(items)), size), *measured]
    mean = float(np.mean([each.value for each in headline]))
    return [Smooth(row, mean, np.mean([each.influence for each in headline], axis=0), size), *measured]


def _agreeing_pairs(answers: Array) -> Array:
    """(repeats, personas, items) -> (items). Sorting spares comparing every pair."""
    ordered = np.sort(answers, axis=1)
    run = np.zeros_like(ordered[:, 0])
    pairs = run.copy()
    for same in (ordered[:, 1:] == ordered[:, :-1]).swapaxes(0, 1):
        run = (run + 1) * same
        pairs += run
    return np.asarray(pairs.sum(0))
