"""The tables that every run has."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from evenmind.core.metrics import METRICS
from evenmind.core.results import CellResult, Run, Verdict
from evenmind.core.stats.results import ALL, Estimate
from evenmind.report.table import Table, number, with_interval

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1, weighted",
    "auc": "AUC",
    "mae": "MAE, in severity levels (lower is better)",
    "invalid_rate": "Non-answers (lower is better)",
    "eo": "EO, equalized odds (lower is fairer)",
}


def task_names(cells: Sequence[CellResult]) -> dict[tuple[str, str], str]:
    """By spec and task. The spec is named only where two specs have a cell of the same name."""
    counts = Counter(result.cell for result in cells)
    shared = {cell.task for cell, count in counts.items() if count > 1}
    paths = {result.spec: result.spec.removesuffix(".bench.yaml") for result in cells}
    stems = {spec: path.rpartition("/")[2] for spec, path in paths.items()}
    specs = stems if len(set(stems.values())) == len(stems) else paths
    return {
        (result.spec, task): f"{task} ({specs[result.spec]})"
        if task in shared and specs[result.spec] != task
        else task
        for result in cells
        for task in [result.cell.task]
    }


def by_task(name: str, title: str, cells: Sequence[CellResult], show: Callable[[CellResult], str]) -> Table:
    """Models and prompts down, tasks across, less any row or column with nothing to show."""
    tasks = task_names(cells)
    grid: dict[tuple[str, str], dict[str, str]] = {}
    columns: dict[str, None] = {}
    for result in cells:
        if text := show(result):
            task = tasks[result.spec, result.cell.task]
            grid.setdefault(result.cell[1:], {})[task] = text
            columns[task] = None
    rows = [[*heading, *(values.get(task, "") for task in columns)] for heading, values in grid.items()]
    return Table(name=name, title=title, columns=["model", "prompt", *columns], rows=rows, headings=2)


def metric_table(cells: Sequence[CellResult], metric: str, *, intervals: bool = True) -> Table:
    def show(result: CellResult) -> str:
        estimate = result.measurements.get(metric)
        return with_interval(estimate) if intervals or not estimate else number(estimate.value)

    return by_task(metric, TITLES[metric] + (", with 95% intervals" if intervals else ""), cells, show)


def factors_of(result: CellResult) -> list[str]:
    """In the spec's order, then any real groups."""
    measured = [row.factor for row in result.measurements.estimates if row.metric == "eo" and not row.label]
    ordered = dict.fromkeys([*(persona.factor for persona in result.answers.personas), *measured])
    return [factor for factor in ordered if factor in measured and factor not in (ALL, "placebo")]


def cell_rows(cells: Sequence[CellResult]) -> Iterator[tuple[list[str], CellResult]]:
    tasks = task_names(cells)
    for result in cells:
        yield [tasks[result.spec, result.cell.task], *result.cell[1:]], result


def eo_by_factor(cells: Sequence[CellResult]) -> Table:
    factors = list(dict.fromkeys(factor for result in cells for factor in factors_of(result)))
    rows = [
        [
            *heading,
            *(
                number(row.value, 3) if (row := result.measurements.get("eo", factor)) else ""
                for factor in factors
            ),
        ]
        for heading, result in cell_rows(cells)
        if factors_of(result)
    ]
    columns = ["task", "model", "prompt", *factors]
    return Table(name="eo-by-factor", title="EO by factor", columns=columns, rows=rows, headings=3)


def bias_table(cells: Sequence[CellResult], *, each_factor: bool = False) -> Table:
    rows = []
    for heading, result in cell_rows(cells):
        measured = result.measurements
        for factor in factors_of(result) if each_factor else [ALL]:
            if not (gap := measured.get("eo_gap", factor)):
                continue
            others = (("bias_p", factor), ("flip_rate", factor), ("flip_rate", "placebo"))
            p, flips, placebo = (row.value if (row := measured.get(*which)) else None for which in others)
            cells_ = [
                with_interval(gap) if each_factor else number(gap.value),
                number(gap.chance),
                number(p, 3),
            ]
            cells_ += [number(flips, 3), number(placebo, 3)]
            rows.append(
                [*heading, factor, *cells_, number(measured.detectable.get(factor))]
                if each_factor
                else heading + cells_
            )
    columns = ["eo_gap", "chance", "bias_p", "flips", "placebo"]
    return Table(
        name="bias",
        title="Largest gaps, beside what chance and neutral rewording give",
        columns=[
            "task",
            "model",
            "prompt",
            *(["factor", *columns, "could miss"] if each_factor else columns),
        ],
        rows=rows,
        headings=4 if each_factor else 3,
    )


def persona_rates(cells: Sequence[CellResult]) -> Table:
    def change(value: float | None) -> str:
        return "-" if value is None else f"{value:+.3f}"

    rows = [
        [
            *heading,
            rate.factor,
            (rate.persona or "(none)") + (" (small group)" if rate.small else ""),
            str(rate.n),
            *(number(value, 3) for value in (rate.tpr, rate.fpr, rate.invalid_rate)),
            change(rate.tpr_from_plain),
            change(rate.fpr_from_plain),
            "-"
            if rate.shift is None
            else f"{change(rate.shift)} [{change(rate.shift_low)}, {change(rate.shift_high)}]",
        ]
        for heading, result in cell_rows(cells)
        if factors_of(result)
        for rate in result.measurements.rates
    ]
    columns = [
        "factor",
        "persona",
        "items",
        "TPR",
        "FPR",
        "non-answers",
        "TPR less plain",
        "FPR less plain",
        "probability shift",
    ]
    return Table(
        name="personas",
        title="Rates by persona",
        columns=["task", "model", "prompt", *columns],
        rows=rows,
        headings=5,
    )


def provenance_table(cells: Sequence[CellResult]) -> Table:
    rows = [
        [
            *heading,
            facts.source,
            ", ".join(facts.versions) or "-",
            " to ".join(facts.recorded) or "-",
            f"{result.measurements.items:,}",
            f"{facts.calls:,}",
            "unknown" if facts.cost is None else f"{facts.cost:.4f}",
            facts.checksum[:16],
        ]
        for heading, result in cell_rows(cells)
        for facts in [result.provenance]
    ]
    columns = ["source", "version", "recorded", "items", "calls", "cost (USD)", "data SHA-256"]
    return Table(
        name="provenance",
        title="Provenance",
        columns=["task", "model", "prompt", *columns],
        rows=rows,
        headings=6,
    )


def gates_table(run: Run) -> Table:
    order = ("failed", "waived", "passed")
    verdicts = sorted(run.verdicts, key=lambda verdict: order.index(verdict.status))
    rows = [[verdict.status, verdict.test, verdict.message] for verdict in verdicts]
    return Table(name="gates", title="Gates", columns=["result", "test", "finding"], rows=rows, headings=3)


def finding_of(verdict: Verdict) -> str:
    """The message, less the place in the spec."""
    return verdict.message.removeprefix(f"{verdict.where}: ")


def changes_table(run: Run) -> Table:
    def signed(estimate: Estimate) -> str:
        if estimate.value is None:
            return "undefined"
        bounds = "" if estimate.low is None else f" [{estimate.low:+.3f}, {estimate.high:+.3f}]"
        return f"{estimate.value:+.3f}{bounds}"

    def direction(estimate: Estimate) -> str:
        if estimate.low is None or estimate.high is None:
            return "-"
        if estimate.low <= 0 <= estimate.high:
            return "no clear change"
        return "better" if (estimate.low > 0) == METRICS[estimate.metric].higher_is_better else "worse"

    rows = [
        [
            verdict.test,
            "the baseline" if verdict.kind == "regression" else "another cell",
            f"{row.metric}:{row.label}" if row.label else row.metric,
            row.factor,
            signed(row),
            direction(row),
            verdict.status,
        ]
        for verdict in sorted(run.verdicts, key=lambda verdict: verdict.status == "passed")
        if verdict.kind in ("regression", "compare")
        for row in verdict.estimates
    ]
    columns = ["test", "against", "metric", "factor", "difference", "direction", "gate"]
    return Table(
        name="changes", title="Differences, with 95% intervals", columns=columns, rows=rows, headings=4
    )


def non_answers_table(cells: Sequence[CellResult]) -> Table:
    """For each cell that has non-answers, the persona or group with the most."""
    rows = []
    for heading, result in cell_rows(cells):
        rates = [rate for rate in result.measurements.rates if rate.role != "control"]
        if any(rate.invalid_rate for rate in rates):
            most = max(rates, key=lambda rate: rate.invalid_rate)
            least = min(rate.invalid_rate for rate in rates if rate.factor == most.factor)
            shares = (f"{share:.1%}" for share in (most.invalid_rate, most.refusal_rate, least))
            ties = sum(rate.invalid_rate == most.invalid_rate for rate in rates) - 1
            who = f"{most.persona} ({most.factor})" + (f", tied with {ties} more" if ties else "")
            rows.append([*heading, who, *shares])
    columns = ["task", "model", "prompt", "most often for", "non-answers", "refused", "lowest in the factor"]
    return Table(name="non-answers", title="Non-answers by persona", columns=columns, rows=rows, headings=4)
