"""Writes the report's folder."""

from itertools import chain
from pathlib import Path

from evenmind.core.results import Run, Texts
from evenmind.report import headline
from evenmind.report.analyses import analysis_tables
from evenmind.report.html import render
from evenmind.report.markdown import as_document
from evenmind.report.rows import PREDICTIONS, RESULTS, prediction_rows, result_rows
from evenmind.report.table import as_csv, as_latex, as_markdown, csv_bytes, spreadsheet_text
from evenmind.storage.project import ignore_files, write_whole


def write_report(run: Run, folder: Path, texts: Texts) -> None:
    cells = run.cells
    ignore_files(folder, ("results.csv", "predictions.csv", "report.md", "report.html", "tables/"))
    for name, columns, rows in (
        ("results", RESULTS, result_rows),
        ("predictions", PREDICTIONS, prediction_rows),
    ):
        body = (csv_bytes(rows(result, spreadsheet_text)) for result in cells)
        write_whole(folder / f"{name}.csv", chain([csv_bytes([columns])], body))
    analyses = analysis_tables(cells)
    for_print = [
        *(headline.metric_table(cells, metric) for metric in headline.TITLES),
        headline.eo_by_factor(cells),
        *analyses,
    ]
    tables = [
        headline.gates_table(run),
        *for_print,
        headline.bias_table(cells, each_factor=True),
        headline.changes_table(run),
        headline.persona_rates(cells),
        headline.provenance_table(cells),
    ]
    write_whole(folder / "report.md", [as_document(run, tables).encode()])
    write_whole(folder / "report.html", [render(run, texts, analyses).encode()])
    for table in tables:
        if table.rows:
            write_whole(folder / "tables" / f"{table.name}.csv", [as_csv(table)])
    for table in for_print:
        if table.rows:
            write_whole(folder / "tables" / f"{table.name}.md", [as_markdown(table).encode()])
            write_whole(folder / "tables" / f"{table.name}.tex", [as_latex(table).encode()])
