"""The report as Markdown."""

from collections.abc import Iterable

from evenmind.core.results import Run
from evenmind.report.sentences import bias_lines, notes_of
from evenmind.report.table import Table, as_markdown, markdown_text
from evenmind.report.terminal import MOST_FINDINGS, spending


def as_document(run: Run, tables: Iterable[Table]) -> str:
    counts = [
        sum(verdict.status == status for verdict in run.verdicts) for status in ("failed", "waived", "passed")
    ]
    parts = ["# Evenmind report\n", "{} failed, {} waived, {} passed.\n".format(*counts)]
    if run.recording:
        parts += [markdown_text(line) + "\n" for line in (spending(run.recording), *run.recording.problems)]
    parts += _list("Bias", bias_lines(run.cells, MOST_FINDINGS))
    parts += [as_markdown(table) for table in tables if table.rows]
    parts += _list("Notes", notes_of(run.cells))
    return "\n".join(parts)


def _list(title: str, sentences: list[str]) -> list[str]:
    return [f"## {title}\n", "".join(f"- {markdown_text(each)}\n" for each in sentences)] if sentences else []
