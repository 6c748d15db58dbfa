"""Writes the report's folder."""

from itertools import chain
from pathlib import Path

from evenmind.core.results import Run, Texts
from evenmind.report import headline
from evenmind.report.analyses import analysis_tables
from evenmind.report.html import render
from evenmind.report.markdown import as_document
from evenmind.report.rows import PREDICTIONS, RESULTS, prediction_rows, result_rows
from evenmind.report.sentences import findings_table
from evenmind.report.table import Table, as_csv, as_latex, as_markdown, csv_bytes, spreadsheet_text
from evenmind.storage.project import explaining, ignore_files, write_whole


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
        findings_table(cells),
        headline.changes_table(run),
        headline.persona_rates(cells),
        headline.provenance_table(cells),
    ]
    write_whole(folder / "report.md", [as_document(run, tables).encode()])
    write_whole(folder / "report.html", [render(run, texts, analyses).encode()])
    _write_tables(folder / "tables", tables, for_print)


def _write_tables(folder: Path, tables: list[Table], for_print: list[Table]) -> None:
    contents = {f"{table.name}.csv": as_csv(table) for table in tables if table.rows}
    for table in for_print:
        if table.rows:
            contents[f"{table.name}.md"] = as_markdown(table).encode()
            contents[f"{table.name}.tex"] = as_latex(table).encode()
    # An earlier run's table would pass for this one's. The folder may hold the user's files too.
    written = folder / ".written"
    with explaining(written):
        earlier = set(written.read_text(errors="replace").split()) if written.exists() else set()
        for path in folder.glob("*"):
            if path.name in earlier - contents.keys():
                path.unlink()
    write_whole(written, ["\n".join(contents).encode()])
    for name, content in contents.items():
        write_whole(folder / name, [content])
