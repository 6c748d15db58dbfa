"""Names and ranks the results, and lays out each one's own figures."""

from collections import Counter
from typing import NamedTuple

from evenmind.core.prompts import NO_PROMPT
from evenmind.core.results import CellResult, Run, Verdict
from evenmind.report.headline import task_names


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Names:
    def __init__(self, run: Run) -> None:
        self._tasks = task_names(run.cells)

    def task(self, subject: CellResult | Verdict) -> str:
        return self._tasks.get((subject.spec, subject.cell.task), subject.cell.task)

    def of(self, subject: CellResult | Verdict) -> str:
        prompt = "" if subject.cell.prompt == NO_PROMPT.name else f", prompt {subject.cell.prompt}"
        return f"{subject.cell.model} on {self.task(subject)}{prompt}"


def failures(run: Run) -> Counter[tuple[str, tuple[str, ...]]]:
    """By spec and cell."""
    return Counter((verdict.spec, verdict.cell) for verdict in run.verdicts if verdict.status == "failed")


def worst_first(run: Run) -> list[CellResult]:
    """A failed check, then an established bias, then the gap beyond chance, then low accuracy."""
    failed = failures(run)

    def badness(result: CellResult) -> tuple[bool, bool, float, float]:
        measured = result.measurements
        gap, accuracy = measured.get("eo_gap"), measured.get("balanced_accuracy")
        return (
            (result.spec, result.cell) in failed,
            bool(measured.findings),
            (gap.value or 0) - (gap.chance or 0) if gap else -1,
            measured.chance_accuracy - (accuracy.value or 0) if accuracy else 0,
        )

    return sorted(run.cells, key=badness, reverse=True)


class Confusion(NamedTuple):
    corner: str
    columns: list[str]
    rows: list[tuple[str, list[tuple[int, float, bool]]]]
    """For each entry: the calls, their share of the row, and whether they are right."""


def confusion(result: CellResult) -> Confusion:
    labels = result.answers.labels
    multilabel = result.answers.kind == "multilabel"
    rows = []
    for position, (label, calls) in enumerate(zip(labels, result.measurements.confusion, strict=True)):
        right, total = (0, 3) if multilabel else (position,), sum(calls) or 1
        rows.append((label, [(each, each / total, column in right) for column, each in enumerate(calls)]))
    if multilabel:
        return Confusion("label", ["rightly absent", "false alarm", "missed", "found", "no answer"], rows)
    return Confusion("truth ↓ answer →", [*labels, "no answer"], rows)
