"""The two papers' analyses, as tables beside their published figures."""

from collections.abc import Callable, Iterable, Sequence

from evenmind.core.results import CellResult
from evenmind.core.spec import Analysis
from evenmind.report.analyses import bias, changes, evaluation, tuning
from evenmind.report.analyses.published import model_facts
from evenmind.report.table import Table

__all__ = ["analysis_tables", "model_facts"]

_ANALYSES: dict[Analysis, Callable[[Sequence[CellResult]], Iterable[Table]]] = {
    "variability": evaluation.variability,
    "binary": evaluation.binary,
    "prompts": changes.prompts,
    "severity": evaluation.severity,
    "knowledge": evaluation.knowledge,
    "fine-tuning": tuning.fine_tuning,
    "cost": evaluation.cost,
    "bias": bias.bias,
    "mitigation": bias.mitigation,
}


def analysis_tables(cells: Sequence[CellResult]) -> list[Table]:
    """Each analysis over the cells whose specs ask for it. A table with no rows is left out."""
    return [
        table
        for name, analyse in _ANALYSES.items()
        if (asking := [result for result in cells if name in result.analyses])
        for table in analyse(asking)
        if table.rows
    ]
