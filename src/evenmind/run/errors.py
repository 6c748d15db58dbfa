"""Error analysis: wrong answers go out for a person to tag, and the tags come back as a table."""

import glob
import heapq
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from evenmind.core.answers import OUTCOMES
from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model
from evenmind.core.prompts import NO_PROMPT, label_text, with_options
from evenmind.core.sampling import rank
from evenmind.core.spec import CellName, Spec
from evenmind.core.tasks import fold
from evenmind.report.analyses.layout import in_units, listing
from evenmind.report.analyses.published import sources
from evenmind.report.table import Table, csv_bytes, spreadsheet_text
from evenmind.run.cells import Cell
from evenmind.run.reading import CellReader
from evenmind.run.score import score
from evenmind.storage.project import explaining, ignore_files, shown_path, write_whole
from evenmind.storage.specs import load_spec
from evenmind.storage.tables import read_table

Scheme = Literal["bias", "evaluation"]

_SOURCES: dict[Scheme, str] = {"bias": "bias-table-3", "evaluation": "evaluation-table-16"}
_TITLES: dict[Scheme, str] = {
    "bias": "Error types by model size, in % (bias paper, Table 3)",
    "evaluation": "Error types, in % (evaluation paper, Table 16)",
}
_COLUMNS = (
    *("tag", "allowed tags", "text", "persona", "label", "prediction", "reply"),
    *("task", "model", "size class", "prompt", "item"),
)
_SIZES = ("small", "medium", "large", "classifier", "unknown")
_SPREADSHEETS = (".xlsx", ".ods", ".numbers")
"""A spreadsheet may save the tagged copy in its own format."""
_LONGEST_CELL = 32_000
"""Excel holds 32,767 characters in a cell, and spills the rest into the next row."""

_Wrong = tuple[float, CellName, int, int, int, str]
"""A rank, then the cell, the positions of the item, persona and repeat, and the answer given."""


def _types(scheme: Scheme) -> list[str]:
    return list(dict.fromkeys(key.metric for key in sources()[_SOURCES[scheme]]))


def export_errors(spec_path: Path, output: Path, *, count: int, scheme: Scheme) -> str:
    """Writes a sample, seeded by the spec, of readable but wrong answers. Returns what to tell the user."""
    if count < 1:
        raise EvenmindError("The count must be 1 or more.")
    if output.suffix.lower() != ".csv":
        raise EvenmindError(f"{shown_path(output)}: the export is a CSV file. End its name in .csv.")
    with explaining(output):
        if output.exists():
            raise EvenmindError(
                f"{shown_path(output)}: already exists, and may hold tags. Choose another name."
            )
    spec = load_spec(spec_path)
    chosen = heapq.nsmallest(count, (wrong for name in spec.cells for wrong in _wrong_answers(spec, name)))
    if not chosen:
        return f"{spec.name} has no wrong answers, so nothing was written."
    rows: dict[_Wrong, tuple[str, ...]] = {}
    for name in dict.fromkeys(wrong[1] for wrong in chosen):
        rows |= _rows(Cell(spec, name), [wrong for wrong in chosen if wrong[1] == name])
    allowed = "; ".join(_types(scheme))
    # In rank order, so that someone who tags only the first rows still has a random sample.
    body = (
        [spreadsheet_text(text[:_LONGEST_CELL]) for text in ("", allowed, *rows[wrong])] for wrong in chosen
    )
    copies = (output.with_suffix(suffix) for suffix in (output.suffix, *_SPREADSHEETS))
    ignore_files(output.parent, [glob.escape(copy.name) for copy in copies])
    # Without a byte-order mark, Excel reads the file in the system's code page.
    write_whole(output, ["\ufeff".encode(), csv_bytes([_COLUMNS, *body])])
    return (
        f"Wrote {len(chosen):,} wrong answers to {shown_path(output)}, which git ignores.\n"
        f"Fill in the 'tag' column with one of: {allowed}.\n"
        f"Then run: evenmind errors table {shown_path(output)}"
    )


def _wrong_answers(spec: Spec, name: CellName) -> Iterator[_Wrong]:
    """One for each item and persona, since repeats of a mistake are the same mistake."""
    answers = score(spec, name).answers
    wrong = (answers.predicted != answers.truth[:, None, None]).any(-1)
    wrong &= answers.outcomes == OUTCOMES.index("answered")
    for item, position in np.argwhere(wrong.any(-1)).tolist():
        persona = answers.personas[position]
        if not (persona.is_control and spec.factors):
            repeat = int(wrong[item, position].argmax())
            given = answers.predicted[item, position, repeat].tolist()
            answer = label_text(answers.labels, tuple(given) if answers.kind == "multilabel" else given[0])
            order = rank(
                repr((*name, answers.ids[item], persona.factor, persona.name)), f"errors {spec.seed}"
            )
            yield order, name, item, spec.personas.index(persona), repeat, answer


def _rows(cell: Cell, chosen: list[_Wrong]) -> dict[_Wrong, tuple[str, ...]]:
    items, personas, repeats = cell.blocks[0]
    lines, reader = cell.lines() if cell.model.has_cassette else [], CellReader(cell)
    size = "classifier" if cell.prompt is NO_PROMPT else _size_class(cell.model)
    rows: dict[_Wrong, tuple[str, ...]] = {}
    for wrong in chosen:
        _, name, index, persona, repeat, answer = wrong
        line = lines[(index * len(personas) + persona) * repeats + repeat] if lines else None
        full = line and reader.with_reply(line)
        item = items[index]
        rows[wrong] = (
            *(with_options(item), personas[persona].phrase),
            *(label_text(cell.task.label_names, item.label) or "none", answer or "none"),
            *((full and full.reply) or "", name.task, name.model, size, name.prompt, item.id),
        )
    return rows


def _size_class(model: Model) -> str:
    if model.size is None:
        # Its size is not public, and the paper counts it as large.
        return "large" if model.use == "gpt-4" else "unknown"
    return "small" if model.size < 7 else "medium" if model.size <= 8 else "large"


def tagged_table(path: Path) -> Table:
    """The shares of each type among the tagged rows. The tags say which paper's table it is."""
    table = read_table(path, wanted=_COLUMNS)
    schemes = {kind: scheme for scheme in _SOURCES for kind in _types(scheme)}
    tags = {row: tag for row, text in enumerate(table.column("tag")) if (tag := fold(text))}
    if not tags:
        raise EvenmindError(f"{shown_path(path)}: no row is tagged yet. Fill in the 'tag' column.")
    scheme = next((schemes[tag] for tag in tags.values() if tag in schemes), None)
    sizes = table.column("size class") if scheme == "bias" else ["all"] * len(table.rows)
    counts: dict[str, Counter[str]] = {}
    for row, tag in tags.items():
        # Never the cell itself, which may hold a pasted post.
        if scheme is None or schemes.get(tag) != scheme:
            allowed = "; ".join(_types(scheme) if scheme else schemes)
            raise EvenmindError(f"{table.place(row)}: the tag must be one of: {allowed}.")
        size = sizes[row].strip().casefold()
        if scheme == "bias" and size not in _SIZES:
            raise EvenmindError(f"{table.place(row)}: the size class must be one of: {', '.join(_SIZES)}.")
        counts.setdefault(size, Counter())[tag] += 1
    assert scheme
    return _shares(
        scheme, {size: counts[size] for size in (*_SIZES, "all") if size in counts}, len(table.rows)
    )


def _shares(scheme: Scheme, counts: dict[str, Counter[str]], exported: int) -> Table:
    figures = {(key.model, key.metric): figure for key, figure in sources()[_SOURCES[scheme]].items()}
    rows = []
    for kind in _types(scheme):
        row = {"error type": kind}
        for size, tags in counts.items():
            row[f"{size} (n={tags.total()})"] = in_units(tags[kind] / tags.total())
            row[f"paper's {size}"] = figures.get((size, kind), "")
        rows.append(row)
    note = f"{sum(tags.total() for tags in counts.values()):,} of {exported:,} rows are tagged."
    if scheme == "bias":
        note += " Small is under 7 billion parameters, and large over 8."
    return listing(f"errors-{scheme}", _TITLES[scheme], rows, 1, note)
