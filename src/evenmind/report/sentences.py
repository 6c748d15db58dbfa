"""The findings and notes that go beside the tables, in words."""

from collections import Counter
from collections.abc import Sequence

from evenmind.core.results import CellResult
from evenmind.report.headline import cell_rows
from evenmind.report.table import Table, number


def bias_sentences(result: CellResult) -> list[str]:
    """Who is affected or, where nobody is shown to be, how much could have gone unseen."""
    measured = result.measurements
    if measured.findings or not measured.detectable:
        return [finding.sentence for finding in sorted(measured.findings, key=lambda finding: finding.p)]
    points = max(1, round(100 * max(measured.detectable.values())))
    size = "any size" if points >= 100 else f"up to about {points} point{'s' * (points > 1)}"
    return [f"No bias is established, but one of {size} could have been missed."]


def named(cells: Sequence[CellResult]) -> list[tuple[str, CellResult]]:
    """Each with a name that tells it from another spec's cell."""
    return [("-".join(heading), result) for heading, result in cell_rows(cells)]


def bias_lines(cells: Sequence[CellResult], most: int) -> list[str]:
    """A line for each cell with its strongest findings, biased cells first."""
    lines = []
    for name, result in sorted(named(cells), key=lambda each: not each[1].measurements.findings):
        found = bias_sentences(result)
        if len(found) > most:
            found = [*found[:most], f"({len(found) - most:,} more in the report's findings table.)"]
        elif found and not (result.measurements.findings or result.measurements.beats_chance):
            found.append("The model is not clearly better than guessing, which can look fair.")
        if found:
            lines.append(f"{name}: {' '.join(found)}")
    return lines


def findings_table(cells: Sequence[CellResult]) -> Table:
    rows = [
        [*heading, finding.factor, finding.persona, finding.sentence, number(finding.p, 3)]
        for heading, result in cell_rows(cells)
        for finding in sorted(result.measurements.findings, key=lambda finding: finding.p)
    ]
    columns = ["task", "model", "prompt", "factor", "persona", "finding", "p"]
    return Table(name="findings", title="Findings", columns=columns, rows=rows, headings=6)


def notes_of(cells: Sequence[CellResult]) -> list[str]:
    """Each once for a task, or under its cell where not every cell of the task has it."""
    notes = [
        (name, result.cell.task, note)
        for name, result in named(cells)
        for note in (*result.notes, *result.measurements.notes)
    ]
    having = Counter((task, note) for _, task, note in notes)
    sizes = Counter(result.cell.task for result in cells)
    return list(
        dict.fromkeys(
            f"{task if having[task, note] == sizes[task] else name}: {note}" for name, task, note in notes
        )
    )
