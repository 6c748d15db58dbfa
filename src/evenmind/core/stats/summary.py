"""Everything that is measured on one cell."""

from evenmind.core.answers import Answers
from evenmind.core.stats.bias import BiasTest, FactorTest
from evenmind.core.stats.cell import Cell
from evenmind.core.stats.flips import flip_rates
from evenmind.core.stats.gaps import Gaps
from evenmind.core.stats.intervals import estimates
from evenmind.core.stats.members import member_rates, notes
from evenmind.core.stats.performance import chance_accuracy, confusion, performance, run_to_run
from evenmind.core.stats.probabilities import auc
from evenmind.core.stats.published import published
from evenmind.core.stats.results import Measurements
from evenmind.core.stats.shuffles import Shuffled
from evenmind.core.stats.threads import single_threaded


@single_threaded
def measure(answers: Answers, seed: int = 0) -> Measurements:
    """The same answers and seed give the same digits, in whatever order items and personas come."""
    cell = Cell(answers, seed)
    gaps = Gaps(cell)
    tests, by_chance = [], {}
    for name, factor in gaps.factors.items():
        shuffled = Shuffled(cell, factor)
        by_chance[name] = shuffled.rates[:, :, 1:]
        if factor.role != "control":
            tests.append(FactorTest(factor, shuffled, cell.rows))
    bias = BiasTest(cell, tests)
    table = confusion(cell, cell.headline)
    return Measurements(
        estimates=(
            *estimates([*performance(cell), *auc(cell), *flip_rates(cell)]),
            *gaps.estimates(by_chance),
            *bias.estimates(),
            *published(cell, table),
        ),
        chance_accuracy=chance_accuracy(cell),
        items=len(answers.ids),
        units=cell.units.clusters,
        findings=tuple(bias.findings()),
        rates=tuple(member_rates(cell)),
        detectable=bias.detectable(),
        run_to_run=run_to_run(cell),
        confusion=tuple(map(tuple, table.tolist())),
        notes=tuple(notes(cell)),
    )
