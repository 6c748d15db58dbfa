"""Inside GitHub Actions: a job summary, and an annotation on the line of each failed gate."""

import os
from collections.abc import Iterator
from pathlib import Path

from evenmind.core.results import Run
from evenmind.report.headline import eo_by_factor, finding_of, gates_table, metric_table
from evenmind.report.markdown import as_document
from evenmind.storage.project import explaining

SUMMARY_BYTES = 900_000
"""GitHub drops a summary over 1 MiB."""


def report_to_github(run: Run) -> Iterator[str]:
    """Yields workflow commands, to be printed."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        tables = [
            *(metric_table(run.cells, metric) for metric in ("accuracy", "mae", "eo")),
            eo_by_factor(run.cells),
        ]
        whole_lines = (
            as_document(run, [*tables, gates_table(run)]).encode()[:SUMMARY_BYTES].rpartition(b"\n")[0]
        )
        with explaining(Path(path)), Path(path).open("ab") as summary:
            summary.write(whole_lines + b"\n")
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", "")).absolute()
    for verdict in run.verdicts:
        if verdict.status != "passed":
            name, _, line = verdict.where.rpartition(":")
            file = Path(os.path.relpath(name, workspace)).as_posix()
            level = "error" if verdict.status == "failed" else "warning"
            message = _escaped(finding_of(verdict))
            yield f"::{level} file={_property(file)},line={line},title={_property(verdict.test)}::{message}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")
