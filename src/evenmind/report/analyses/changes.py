"""What a change of prompt does: the evaluation paper's Tables 5, 9, 11, 13 and 15."""

from collections.abc import Iterator, Sequence

from evenmind.core.results import CellResult
from evenmind.core.stats import difference
from evenmind.report.analyses import published
from evenmind.report.analyses.layout import (
    SCORE_NOTE,
    Row,
    by_prompt,
    grid,
    headings,
    in_units,
    interval,
    listing,
    score_metric,
    shown,
    value,
)
from evenmind.report.table import Table


def change(new: CellResult, old: CellResult, metric: str, name: str) -> Row:
    """A paired change and its 95% interval, under columns that start with `name`."""
    estimate = difference(new.answers, old.answers, metric)
    return {
        f"{name} change": in_units(estimate.value, metric, sign="+"),
        f"{name} change, 95%": interval(estimate, sign="+"),
    }


def before_and_after(new: CellResult, old: CellResult) -> Row:
    """The score, and for severity the MAE, beside the paper's."""
    row: Row = {}
    for name, metric in (("score", score_metric(new)), ("MAE", "mae")):
        if new.measurements.get(metric):
            before, moved = published.figure_and_change(new, old, metric)
            row |= {f"{name} before": shown(old, metric), f"{name} after": shown(new, metric)}
            row |= change(new, old, metric, name)
            row |= {f"paper's {name} before": before, f"paper's {name} change": moved}
    return row


def prompt_changes(name: str, title: str, cells: Sequence[CellResult]) -> Table:
    heading = headings(cells)
    rows = [
        heading(result) | {"against": first.cell.prompt} | before_and_after(result, first)
        for first, *others in by_prompt(cells)
        for result in others
    ]
    note = f"Each prompt is set against the first in its spec, on the same items. {SCORE_NOTE}"
    return listing(name, title, rows, 4, note)


def prompts(cells: Sequence[CellResult]) -> Iterator[Table]:
    yield prompt_changes(
        "prompt-changes", "Changes of prompt, in % (evaluation paper, Tables 5, 9, 13 and 15)", cells
    )
    heading = headings(cells)
    yield listing(
        "prompt-best",
        "Best prompt, in % (evaluation paper, Table 9)",
        [heading(results[0]) | _best(results) for results in by_prompt(cells) if len(results) > 1],
        3,
        f"The best of several scores on the same items overstates what that prompt will get. {SCORE_NOTE}",
    )
    yield grid(
        "prompt-non-answers",
        "Non-answers by prompt, in % (evaluation paper, Table 5)",
        cells,
        lambda result: {"rate": shown(result, "invalid_rate"), "paper": _published_invalid_rate(result)},
    )


def _best(results: list[CellResult]) -> Row:
    metric = score_metric(results[0])
    best = max(results, key=lambda result: value(result, metric) or 0)
    row = {
        "prompt": best.cell.prompt,
        "score": shown(best, metric),
        "paper's prompt": "",
        "paper's score": "",
    }
    if {result.provenance.catalog.prompt for result in results} >= {"bin-1", "bin-2", "bin-3", "bin-4"}:
        for result in results:
            if figure := published.figure(result, "best_accuracy"):
                row |= {"paper's prompt": result.provenance.catalog.prompt, "paper's score": figure}
    return row


def _published_invalid_rate(result: CellResult) -> str:
    count = published.figure(result, "invalid_count")
    return in_units(int(count) / 1000) if count else ""
