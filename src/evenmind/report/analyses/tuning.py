"""Fine-tuned models against their bases: the evaluation paper's section 4.5."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from evenmind.core.results import CellResult
from evenmind.report.analyses.changes import before_and_after
from evenmind.report.analyses.layout import SCORE_NOTE, grouped, headings, listing
from evenmind.report.analyses.published import is_in_domain, training_of
from evenmind.report.table import Table


def fine_tuning(cells: Sequence[CellResult]) -> Iterator[Table]:
    heading = headings(cells)
    rows = []
    for results in grouped(
        cells, lambda result: (result.spec, result.cell.task, result.cell.prompt)
    ).values():
        for tuned in results:
            if base := next((result for result in results if _is_base(result, tuned)), None):
                trained_on = training_of(tuned)[1]
                domain = ("in" if is_in_domain(tuned) else "out") if trained_on else "unknown"
                training = {"base": base.cell.model, "trained on": trained_on or "unknown", "domain": domain}
                rows.append(heading(tuned) | training | before_and_after(tuned, base))
    rows.sort(key=lambda row: (row["model"], row["domain"]))
    title = "Fine-tuning, in and out of domain, in % (evaluation paper, section 4.5)"
    note = f"Before is the base model and after the tuned one, on the same items. {SCORE_NOTE}"
    yield listing("fine-tuning", title, rows, 6, note)


def _is_base(result: CellResult, tuned: CellResult) -> bool:
    base, source = training_of(tuned)[0], result.provenance.source
    if not base or training_of(result)[0]:
        return False
    if base.startswith("./"):
        # A local base is named from the trained folder there, and from the spec's folder here.
        return PurePosixPath(base).name == PurePosixPath(source).name
    named = tuned.provenance.catalog.model
    return base == source or (bool(named) and named == result.provenance.catalog.model)
