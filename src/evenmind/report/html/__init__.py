"""The report as one HTML page that needs no other file and no network."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from evenmind.core.results import CellResult, Run, Texts, Verdict
from evenmind.report import headline
from evenmind.report.html.cells import Confusion, Names, confusion, count, failures, worst_first
from evenmind.report.html.explorer import explorer_data
from evenmind.report.html.model_charts import accuracy_charts, factor_charts
from evenmind.report.html.opening import opening
from evenmind.report.html.persona_chart import persona_chart
from evenmind.report.html.svg import Chart
from evenmind.report.html.trend_charts import trend_charts
from evenmind.report.sentences import bias_sentences, notes_of
from evenmind.report.table import Table
from evenmind.report.terminal import spending

MOST = {
    "charts": 6,
    "rates": 12,
    "details": 40,
    "rows": 500,
    "open_rows": 40,
    "open_values": 150,
    "open_findings": 12,
    "sentences": 4,
    "columns": 8,
}
"""What keeps a large run's page quick to write, to open and to read."""

_WITH_INTERVAL = re.compile(r"([-+\d.]+) (\[[-+\d.]+, [-+\d.]+\])")


class _Detail(Struct, frozen=True, kw_only=True):
    name: str
    failed: int
    biased: bool
    guessing: bool
    sentences: list[str]
    chart: Chart | None
    confusion: Confusion
    tables: list[Table]


def render(run: Run, texts: Texts, analyses: Sequence[Table]) -> str:
    """`texts` must hold only what may be shown."""
    names, ranked = Names(run), worst_first(run)
    compared = [result for result in ranked if result.measurements.detectable]
    with_personas = [
        each for each in ranked if not all(persona.is_control for persona in each.answers.personas)
    ]
    with_text = [bool(texts.get((result.spec, result.cell.task))) for result in with_personas]
    details = list(_details(run, ranked[: MOST["details"]], names))
    script = (files(__name__) / "templates" / "page.js").read_text(encoding="utf-8")
    page = _environment().get_template("page.html")
    return page.render(
        run=run,
        opening=opening(run, ranked, names),
        scope=_scope(run),
        verdict_groups=_verdict_groups(run.verdicts),
        present=sum((each.kind, each.status) == ("recorded", "passed") for each in run.verdicts),
        metrics={metric: headline.metric_table(run.cells, metric) for metric in headline.TITLES},
        accuracy_charts=list(accuracy_charts(run.cells, names)),
        trend_charts=list(trend_charts(run.cells, names)),
        factor_charts=list(factor_charts(run.cells, names)),
        has_fairness=any(map(headline.factors_of, run.cells)),
        has_personas=bool(with_personas),
        findings=[
            (names.of(result), finding) for result in ranked for finding in result.measurements.findings
        ],
        gaps=headline.bias_table(ranked),
        eo_by_factor=headline.eo_by_factor(ranked),
        non_answers=headline.non_answers_table(ranked),
        changes=headline.changes_table(run),
        details=details,
        uncharted=len(compared) > MOST["charts"],
        flips=explorer_data(with_personas, texts, names),
        hides_text=not all(with_text),
        shows_private=any(
            shown and not result.provenance.public
            for result, shown in zip(with_personas, with_text, strict=True)
        ),
        analyses=[table for table in analyses if table.rows],
        spending=spending(run.recording) if run.recording else "",
        problems=run.recording.problems if run.recording else (),
        provenance=replace(headline.provenance_table(run.cells), title="Models, dates, cost and data"),
        notes=notes_of(run.cells),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(most=MOST, count=count, blocks=_blocks, finding_of=headline.finding_of)
    return environment


def _scope(run: Run) -> str:
    if not run.cells:
        return ""
    models = count(len({result.cell.model for result in run.cells}), "model")
    tasks = count(len({result.cell.task for result in run.cells}), "task")
    replies = f"{sum(result.answers.outcomes.size for result in run.cells):,} replies"
    dates = sorted({date for result in run.cells for date in result.provenance.recorded})
    recorded = f", recorded {' to '.join(dict.fromkeys((dates[0], dates[-1])))}" if dates else ""
    return f"{models} on {tasks}: {count(len(run.cells), 'result')} from {replies}{recorded}."


def _verdict_groups(verdicts: Sequence[Verdict]) -> list[tuple[str, list[Verdict], bool]]:
    """Each with its title, and whether it starts unfolded."""
    failed, waived, passed = (
        [verdict for verdict in verdicts if verdict.status == status]
        for status in ("failed", "waived", "passed")
    )
    checks, few = [verdict for verdict in passed if verdict.kind != "recorded"], MOST["open_findings"]
    return [
        ("Failed" if len(failed) <= few else "The first failures", failed[:few], True),
        ("The other failures", failed[few:], False),
        ("Waived", waived, len(waived) <= few),
        ("Passed", checks, len(failed + waived + checks) <= few),
    ]


def _details(run: Run, ranked: Sequence[CellResult], names: Names) -> Iterator[_Detail]:
    failed, charts = failures(run), 0
    for place, result in enumerate(ranked):
        measured = result.measurements
        charted = bool(measured.detectable) and charts < MOST["charts"]
        charts += charted
        tables = [headline.bias_table([result], each_factor=True)]
        if place < MOST["rates"]:
            tables.append(headline.persona_rates([result]))
        yield _Detail(
            name=names.of(result),
            failed=failed[result.spec, result.cell],
            biased=bool(measured.findings),
            guessing=not result.measurements.beats_chance,
            sentences=bias_sentences(result),
            chart=persona_chart(f"personas {charts}", result) if charted else None,
            confusion=confusion(result),
            tables=[_without_cell(table) for table in tables],
        )


def _without_cell(table: Table) -> Table:
    """The task, model and prompt are in the heading above."""
    rows = [row[3:] for row in table.rows]
    return replace(table, columns=table.columns[3:], rows=rows, headings=table.headings - 3)


def _blocks(table: Table) -> Iterator[tuple[list[str], list[tuple[Sequence[str], list[tuple[str, ...]]]]]]:
    """A wide table goes on in further blocks, so that it fits a screen and a sheet of paper."""
    first, values = table.headings, len(table.columns) - table.headings
    parts = max(1, -(-values // MOST["columns"]))
    width = max(1, -(-values // parts))
    for start in range(first, first + max(values, 1), width):
        span = slice(start, start + width)
        rows = [
            (
                row[:first],
                [
                    found.groups() if (found := _WITH_INTERVAL.fullmatch(each)) else (each, "")
                    for each in row[span]
                ],
            )
            for row in table.rows[: MOST["rows"]]
            if parts == 1 or any(row[span])
        ]
        yield [*table.columns[:first], *table.columns[span]], rows
