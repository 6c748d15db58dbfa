"""One cell's answers, put in a fixed order and counted by factor."""

from itertools import groupby
from typing import Literal

import numpy as np

from evenmind.core.answers import Answers
from evenmind.core.errors import EvenmindError
from evenmind.core.personas import CONTROL_FACTORS
from evenmind.core.stats.arrays import Array, divide
from evenmind.core.stats.counts import Counts, Rows, columns
from evenmind.core.stats.results import ALL
from evenmind.core.stats.units import Units

MAX_GROUPS = 200


class Factor:
    """Personas, controls or real groups that are compared with each other."""

    def __init__(
        self,
        name: str,
        role: Literal["persona", "control", "group"],
        members: tuple[str, ...],
        counts: Counts,
        sizes: Array,
        place: Array,
    ) -> None:
        self.name = name
        self.role = role
        self.members = members
        self.counts = counts
        """(columns, members, blocks)"""
        self.sizes = sizes
        """(rows, members): the independent clusters behind each rate."""
        self.place = place
        """Personas' positions in the cell; for groups, each item's member, or -1 if unknown."""
        self.numerators, self.denominators = counts.compared()
        self.rates = divide(self.numerators.sum(2), self.denominators.sum(2))
        """(rows, members)"""


class Cell:
    """Items are the last axis of every array, in the order of `units`."""

    def __init__(self, answers: Answers, seed: int) -> None:
        self.answers = answers
        self.kind, self.labels = answers.kind, answers.labels
        self.rows = Rows(self.kind, self.labels)
        self.units = Units(answers.ids, answers.clusters, seed)

        given = answers.personas
        self._persona_order = sorted(range(len(given)), key=lambda at: (given[at].factor, given[at].name))
        self.personas = [given[at] for at in self._persona_order]
        real = [at for at, persona in enumerate(self.personas) if not persona.is_control]
        self.plain = next((at for at, each in enumerate(self.personas) if each.factor == "plain"), None)
        self.headline = np.array(real) if real else np.array([self.plain])
        """The personas over which performance is measured."""

        truth = answers.truth[self.units.order].T
        multilabel = self.kind == "multilabel"
        self.positive: Array = truth == (1 if multilabel else np.arange(len(self.labels))[:, None])
        self.predicted = self.arranged(answers.predicted)
        self._count()
        self.factors = self._persona_factors()
        taken = {ALL, *CONTROL_FACTORS, *(factor.name for factor in self.factors)}
        for column, values in sorted(answers.groups.items()):
            self.factors.append(self._groups(f"{column} (data)" if column in taken else column, values))

    def arranged(self, values: Array) -> Array:
        """(items, personas, ...) as given -> (..., personas, items) in the cell's order."""
        return np.ascontiguousarray(values.take(self.units.order, 0).take(self._persona_order, 1).T)

    def _count(self) -> None:
        by_block, by_item = [], []
        for column in columns(self.kind, self.positive, self.predicted, self.arranged(self.answers.outcomes)):
            calls = column.sum(0, dtype=np.int32)
            by_block.append(self.units.add_up(calls))
            by_item.append(calls[self.headline].sum(0))
        self.by_persona = Counts(self.kind, np.array(by_block, np.int64))
        """(columns, personas, blocks)"""
        self.by_item = Counts(self.kind, np.array(by_item))
        """(columns, items), over the headline personas."""
        self.by_block = Counts(self.kind, self.units.add_up(self.by_item.table))

    def _persona_factors(self) -> list[Factor]:
        weights = self.by_item.compared()[1]
        sizes = np.array([self.units.size(row) for row in weights])
        # A persona that answers less often has fewer items behind its severity errors.
        usual = weights.sum(1, keepdims=True) / len(self.headline)
        sizes = sizes[:, None] * np.minimum(divide(self.by_persona.total(2).compared()[1], usual), 1)
        factors = []
        for name, positions in groupby(range(len(self.personas)), lambda at: self.personas[at].factor):
            place = np.array(list(positions))
            members = tuple(self.personas[at].name for at in place)
            counts = Counts(self.kind, self.by_persona.table[:, place])
            role: Literal["control", "persona"] = "control" if name in CONTROL_FACTORS else "persona"
            factors.append(Factor(name, role, members, counts, sizes[:, place], place))
        return factors

    def _groups(self, name: str, values: tuple[str, ...]) -> Factor:
        members = tuple(sorted(set(values) - {""}))
        if len(members) > MAX_GROUPS:
            raise EvenmindError(
                f"The `groups` column '{name}' has {len(members)} different values, and at most {MAX_GROUPS} "
                "can be compared. Put them into bands, or take the column out of `groups`."
            )
        positions = {member: position for position, member in enumerate(members)}
        place = np.array([positions.get(value, -1) for value in values])[self.units.order]
        known = place >= 0
        table = np.zeros((len(members), self.units.blocks, len(self.by_item.table)), np.int64)
        np.add.at(table, (place[known], self.units.block[known]), self.by_item.table.T[known])
        weights = self.by_item.compared()[1]
        items = [np.flatnonzero(place == member) for member in range(len(members))]
        sizes = np.array([[self.units.size(row, among) for among in items] for row in weights])
        return Factor(name, "group", members, Counts(self.kind, table.transpose(2, 0, 1)), sizes, place)
