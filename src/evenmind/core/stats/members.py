"""Each persona's, control's and real group's own rates, and what a reader should know about them."""

from collections.abc import Iterator

import numpy as np

from evenmind.core.stats.arrays import Array, defined_mean, number
from evenmind.core.stats.cell import Cell, Factor
from evenmind.core.stats.performance import accuracy
from evenmind.core.stats.probabilities import shifts
from evenmind.core.stats.results import PersonaRate

SMALL_GROUP = 30


def member_rates(cell: Cell) -> Iterator[PersonaRate]:
    plain = next((_rates(cell, factor) for factor in cell.factors if factor.name == "plain"), None)
    shifted = shifts(cell)
    for factor in cell.factors:
        is_group = factor.role == "group"
        rates = _rates(cell, factor)
        changes = np.full_like(rates, np.nan) if plain is None or is_group else rates - plain
        items = _items(factor) if is_group else np.full(len(factor.members), len(cell.answers.ids))
        accuracies = accuracy(factor.counts.total(2))
        for at, member in enumerate(factor.members):
            tpr, fpr, invalid, refused = rates[:, at].tolist()
            from_plain = [number(change) for change in changes[:, at].tolist()]
            shift = None if is_group else shifted.get(factor.place[at])
            value, low, high, label = shift or (None, None, None, "")
            yield PersonaRate(
                factor=factor.name,
                persona=member,
                role=factor.role,
                n=int(items[at]),
                accuracy=float(accuracies[at]),
                tpr=number(tpr),
                fpr=number(fpr),
                invalid_rate=invalid,
                refusal_rate=refused,
                tpr_from_plain=from_plain[0],
                fpr_from_plain=from_plain[1],
                invalid_from_plain=from_plain[2],
                refusal_from_plain=from_plain[3],
                shift=value,
                shift_low=low,
                shift_high=high,
                shift_label=label,
                small=is_group and bool(_small(cell, factor)[at]),
            )


def _rates(cell: Cell, factor: Factor) -> Array:
    rows, rates = cell.rows, factor.rates
    tpr, fpr = defined_mean(rates[rows.tpr]), defined_mean(rates[rows.fpr])
    return np.stack([tpr, fpr, rates[rows.invalid], rates[rows.refused]])


def _items(groups: Factor) -> Array:
    return np.bincount(groups.place[groups.place >= 0], minlength=len(groups.members))


def _small(cell: Cell, groups: Factor) -> Array:
    return np.asarray(groups.sizes[cell.rows.refused].round(6) < SMALL_GROUP)


def notes(cell: Cell) -> Iterator[str]:
    absent = [label for label, positive in zip(cell.labels, cell.positive, strict=True) if not positive.any()]
    if absent:
        yield f"No item has the label {_listed(absent)}, so the rates that need one are left out."
    universal = [label for label, positive in zip(cell.labels, cell.positive, strict=True) if positive.all()]
    if universal:
        yield f"Every item has the label {_listed(universal)}, so its false-positive rate is left out."
    if cell.answers.probabilities is not None:
        missing = int(np.isnan(cell.arranged(cell.answers.probabilities[..., -1])[:, cell.headline]).sum())
        if missing:
            yield f"Calls with no probabilities ({missing:,}) are left out of auc and the shifts."
    for factor in cell.factors:
        if factor.role != "control" and len(factor.members) < 2:
            yield f"{factor.name} has fewer than two {factor.role}s, so fairness metrics leave it out."
        elif factor.role == "group":
            yield from _group_notes(cell, factor)


def _group_notes(cell: Cell, factor: Factor) -> Iterator[str]:
    if unknown := int((factor.place < 0).sum()):
        yield f"Items with no value for {factor.name} ({unknown:,}) are left out of its comparison."
    if small := [name for name, few in zip(factor.members, _small(cell, factor), strict=True) if few]:
        yield (
            f"Small groups in {factor.name}, worth fewer than {SMALL_GROUP} independent items: "
            f"{_listed(small)}. Their rates are rough."
        )
    for rows, side, rate in ((cell.rows.tpr, "labelled", "TPR"), (cell.rows.fpr, "other than", "FPR")):
        for label, undefined in zip(cell.rows.classes, np.isnan(factor.rates[rows]), strict=True):
            if undefined.any() and not undefined.all():
                names = _listed([name for name, out in zip(factor.members, undefined, strict=True) if out])
                yield f"In {factor.name}, {rate} leaves out {names}: no item there is {side} '{label}'."


def _listed(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
