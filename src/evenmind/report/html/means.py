"""One figure for each model, averaged over work that all of them did."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean

from msgspec import Struct

from evenmind.core.results import CellResult
from evenmind.core.stats.results import ALL
from evenmind.report.analyses.layout import value
from evenmind.report.headline import factors_of
from evenmind.report.html.cells import Names, count

_MOST_NAMED = 3


class Means(Struct, frozen=True):
    cells: dict[str, list[CellResult]]
    """By model, on the same tasks and prompts for each."""
    basis: str

    @property
    def first(self) -> CellResult:
        return next(iter(self.cells.values()))[0]

    def of(self, model: str, metric: str, factor: str = ALL) -> float | None:
        values = [value(result, metric, factor) for result in self.cells[model]]
        return None if None in values else mean(each or 0.0 for each in values)


def comparable_means(
    cells: Sequence[CellResult], metric: str, names: Names, *, same_factors: bool = False
) -> Means | None:
    """Takes the task and prompt that most models ran, and whatever else all those models ran.

    Otherwise a model that ran only the easy tasks would look the best.
    """
    done: dict[str, dict[tuple[str, str, str], CellResult]] = {}
    for result in cells:
        if value(result, metric) is not None:
            done.setdefault(result.cell.model, {})[result.spec, result.cell.task, result.cell.prompt] = result
    if not done:
        return None
    commonest = Counter(setting for own in done.values() for setting in own).most_common(1)[0][0]
    kept = {model: own for model, own in done.items() if commonest in own}
    first = next(iter(kept.values()))
    shared = [setting for setting in first if all(setting in own for own in kept.values())]
    if same_factors:
        shared = [
            each for each in shared if set(factors_of(first[each])) == set(factors_of(first[commonest]))
        ]
    tasks = list(dict.fromkeys(names.task(first[setting]) for setting in shared))
    prompts = list(dict.fromkeys(prompt for *_, prompt in shared))
    lead = "Means over" if len(shared) > 1 else "On"
    basis = f"{lead} {_listed(tasks, 'task')}, with {_listed(prompts, 'prompt')}."
    if left_out := len(done) - len(kept):
        basis += f" Left out for lack of those results: {count(left_out, 'model')}."
    return Means({model: [own[setting] for setting in shared] for model, own in kept.items()}, basis)


def _listed(names: list[str], noun: str) -> str:
    if len(names) > _MOST_NAMED:
        return count(len(names), noun)
    return f"the {noun}{'s' * (len(names) > 1)} {', '.join(names)}"
