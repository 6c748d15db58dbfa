"""The summary at the end of a run: at most 80 columns, and short however large the run."""

from collections.abc import Iterator, Sequence

from evenmind.core.results import Recording, Run, Verdict
from evenmind.report.headline import bias_table, eo_by_factor, finding_of, metric_table
from evenmind.report.sentences import bias_lines, named, notes_of
from evenmind.report.table import as_terminal, wrapped

MOST_ROWS = 12
MOST_BLOCKS = 2
MOST_SENTENCES = 6
MOST_FINDINGS = 2
MOST_TASKS_WITH_INTERVALS = 5


def summary(run: Run) -> Iterator[str]:
    cells = run.cells
    intervals = len({result.cell.task for result in cells}) <= MOST_TASKS_WITH_INTERVALS
    tables = [metric_table(cells, metric, intervals=intervals) for metric in ("accuracy", "mae", "eo")]
    for table in (*tables, eo_by_factor(cells), bias_table(cells)):
        if table.rows:
            yield from as_terminal(table, MOST_ROWS, MOST_BLOCKS)
    yield from _listed("Bias", bias_lines(cells, MOST_FINDINGS))
    yield from _listed("Waived", [_waiver(each) for each in run.verdicts if each.status == "waived"])
    unanswered = [
        f"{name}: {invalid.value:.1%} of replies gave no answer."
        for name, result in named(cells)
        if (invalid := result.measurements.get("invalid_rate")) and invalid.value
    ]
    yield from _listed("Notes", unanswered + notes_of(cells))
    if run.recording:
        yield ""
        yield from wrapped(spending(run.recording))


def _waiver(verdict: Verdict) -> str:
    found, *rest = finding_of(verdict).splitlines()
    return f"{verdict.test}: {found}. {next(line for line in rest if line.startswith('Waived'))}"


def spending(recording: Recording) -> str:
    calls = f"Made {recording.calls:,} calls"
    if recording.resumed:
        calls = (
            f"Resumed an unfinished recording, and kept its replies of {' to '.join(recording.resumed)}. If "
            f"the model has changed since, run --evenmind-record=all again once it is whole. {calls}"
        )
    if not recording.unpriced:
        return f"{calls}, and spent ${recording.spent:.4f}."
    rest = f" The others cost ${recording.spent:.4f}." if recording.spent else ""
    return f"{calls}. The cost is unknown for {', '.join(recording.unpriced)}.{rest}"


def _listed(title: str, sentences: Sequence[str]) -> Iterator[str]:
    if sentences:
        yield f"\n{title}"
    for sentence in sentences[:MOST_SENTENCES]:
        yield from wrapped(sentence, "  ")
    if len(sentences) > MOST_SENTENCES:
        yield f"  ({len(sentences) - MOST_SENTENCES:,} more; --evenmind-report=DIR writes them all)"
