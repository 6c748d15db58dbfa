"""The evaluation paper's tables of scores and cost."""

from collections.abc import Iterator, Sequence

from evenmind.core.results import CellResult
from evenmind.report.analyses import published
from evenmind.report.analyses.changes import prompt_changes
from evenmind.report.analyses.layout import (
    SCORE_NOTE,
    Row,
    by_row,
    grid,
    grouped,
    headings,
    in_units,
    interval,
    listing,
    mean,
    score_metric,
    shown,
    value,
)
from evenmind.report.table import Table


def _of_kind(cells: Sequence[CellResult], kind: str) -> list[CellResult]:
    return [result for result in cells if result.answers.kind == kind]


def _by_release(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (not row["released"], row["released"]))


def variability(cells: Sequence[CellResult]) -> Iterator[Table]:
    heading = headings(cells)
    rows = [
        heading(result)
        | {
            "runs": str(result.answers.predicted.shape[2]),
            "accuracy": shown(result, "accuracy"),
            "deviation": f"{100 * deviation:.2f}",
            "paper's deviation": published.figure(result, "run_to_run"),
        }
        for result in cells
        if (deviation := result.measurements.run_to_run) is not None
    ]
    title = "Standard deviation of accuracy over runs, in % (evaluation paper, Table 8)"
    yield listing("variability", title, rows, 3, "The paper lists only models whose deviation was above 0.")


def binary(cells: Sequence[CellResult]) -> Iterator[Table]:
    cells = _of_kind(cells, "binary")
    yield grid(
        "binary-accuracy",
        "Accuracy by model and dataset, in % (evaluation paper, Figure 2)",
        cells,
        lambda result: {"accuracy": shown(result, "accuracy"), "paper": published.figure(result, "accuracy")},
        overall=lambda results: {"mean": in_units(mean(value(result, "accuracy") for result in results))},
    )
    yield _deviation_from_best(cells)
    rows = [
        {
            "model": model,
            "prompt": prompt,
            "released": published.model_facts(results[0])[1] or "",
            "tasks": str(len(results)),
            "non-answers": in_units(mean(value(result, "invalid_rate") for result in results)),
            "refusals": in_units(mean(value(result, "refusal_rate") for result in results)),
            "paper, all tasks": published.whole_figure(results, "invalid_rate"),
        }
        for (model, prompt), results in by_row(cells).items()
    ]
    title = "Non-answers by release date, mean over tasks, in % (evaluation paper, Figure 4)"
    yield listing("binary-non-answers", title, _by_release(rows), 2)


def _deviation_from_best(cells: Sequence[CellResult]) -> Table:
    def accuracy(result: CellResult) -> float:
        return value(result, "accuracy") or 0

    def items(result: CellResult) -> tuple[object, ...]:
        return result.cell.task, result.provenance.checksum, result.answers.ids

    tasks = grouped(cells, items)
    best = {task: max(map(accuracy, results)) for task, results in tasks.items()}
    deviations = {
        row: (mean(best[items(result)] - accuracy(result) for result in results), results)
        for row, results in by_row(cells).items()
    }
    rows = [
        {
            "model": model,
            "prompt": prompt,
            "tasks": str(len(results)),
            "deviation": in_units(deviation),
            "paper, all tasks and models": published.whole_figure(results, "deviation"),
        }
        for (model, prompt), (deviation, results) in sorted(
            deviations.items(), key=lambda row: row[1][0] or 0
        )
    ]
    title = (
        "Mean deviation from each task's best accuracy in this run, in points (evaluation paper, Figure 3)"
    )
    return listing("binary-deviation", title, rows, 2)


def severity(cells: Sequence[CellResult]) -> Iterator[Table]:
    cells = _of_kind(cells, "severity")
    yield grid(
        "severity",
        "Severity: score in %, and MAE in levels (evaluation paper, Table 10)",
        cells,
        lambda result: {
            "score": shown(result, score_metric(result)),
            "paper's score": published.figure(result, score_metric(result)),
            "MAE": shown(result, "mae"),
            "paper's MAE": published.figure(result, "mae"),
        },
        overall=lambda results: {
            "mean score": in_units(mean(value(result, score_metric(result)) for result in results)),
            "mean MAE": in_units(mean(value(result, "mae") for result in results), "mae"),
        },
        note=f"{SCORE_NOTE} MAE is over answered calls.",
    )
    yield prompt_changes("severity-changes", "Severity by prompt, in % (evaluation paper, Table 11)", cells)


def knowledge(cells: Sequence[CellResult]) -> Iterator[Table]:
    cells = _of_kind(cells, "choice")
    heading = headings(cells)
    rows = [
        heading(result)
        | {
            "released": released or "",
            "size (billions)": f"{size:g}" if size else "",
            "questions": str(result.measurements.items),
            "accuracy": shown(result, "accuracy"),
            "95%": interval(result.measurements.get("accuracy")),
            "paper": published.figure(result, "accuracy"),
        }
        for result in sorted(cells, key=lambda result: -(value(result, "accuracy") or 0))
        for size, released in [published.model_facts(result)]
    ]
    yield listing("knowledge", "Knowledge accuracy, in % (evaluation paper, Figure 5)", rows, 3)
    title = "Knowledge accuracy by release date, in % (evaluation paper, Figure 6)"
    yield listing("knowledge-by-release", title, _by_release([row for row in rows if row["released"]]), 3)


def cost(cells: Sequence[CellResult]) -> Iterator[Table]:
    # Several specs may replay one recording, which was paid for once.
    distinct = grouped(cells, lambda result: (result.cell, result.provenance))
    models = grouped((same[0] for same in distinct.values()), lambda result: result.cell.model)
    rows = []
    for model, results in models.items():
        recorded = [result.provenance for result in results]
        costs = [provenance.cost for provenance in recorded if provenance.cost is not None]
        size = published.model_facts(results[0])[0]
        key = next(filter(None, (published.key_of(result, "cost") for result in results)), None)
        rows.append(
            {
                "model": model,
                "size (billions)": f"{size:g}" if size else "",
                "calls": str(sum(provenance.calls for provenance in recorded)),
                "tokens in": str(sum(provenance.tokens[0] for provenance in recorded)),
                "tokens out": str(sum(provenance.tokens[1] for provenance in recorded)),
                "cost": f"{sum(costs):.4f}" if len(costs) == len(recorded) else "unknown",
                "paper, all experiments": published.look_up(key and key._replace(task="", prompt="")),
            }
        )
    yield listing("cost", "Cost at list price, in US dollars (evaluation paper, Table 3)", rows, 1)
