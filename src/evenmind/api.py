"""Results as pandas frames, and the metrics on a frame of your own."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
import pandas as pd
from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.core.results import CellResult, Provenance
from evenmind.core.spec import CellName
from evenmind.core.stats import measure
from evenmind.core.tasks import Kind
from evenmind.report.rows import PREDICTIONS, RESULTS, Row, prediction_rows, result_rows
from evenmind.run.frames import Design, as_answers, design_of, text_columns
from evenmind.run.score import score
from evenmind.storage.specs import load_spec

__all__ = ["EvenmindError", "Replay", "metrics", "replay"]

_CELL = RESULTS[:4]
_FIGURES = dict.fromkeys(RESULTS[-3:], float)


class Replay(Struct, frozen=True, eq=False):
    results: pd.DataFrame
    """The rows of `results.csv`."""
    predictions: pd.DataFrame
    """The rows of `predictions.csv`."""

    def __repr__(self) -> str:
        return f"Replay(results: {len(self.results):,} rows, predictions: {len(self.predictions):,} rows)"


def replay(*spec_paths: str | os.PathLike[str]) -> Replay:
    """Score every cell of these specs from their recordings. Calls no model and checks no gate."""
    if not spec_paths or not all(isinstance(path, str | os.PathLike) for path in spec_paths):
        raise EvenmindError("Name one or more specs, as in replay('specs/example.bench.yaml').")
    paths = dict.fromkeys(Path(os.path.abspath(path)) for path in spec_paths)  # noqa: PTH100 (keeps links)
    cells: list[CellResult] = []
    designs: dict[str, dict[str, Design]] = {}
    for spec in sorted(map(load_spec, paths), key=lambda spec: spec.name):
        if spec.name in designs:
            raise EvenmindError(f"Two projects have a spec named {spec.name}. Replay them one at a time.")
        scored = [score(spec, cell) for cell in spec.cells]
        designs[spec.name] = {result.cell.task: design_of(result.answers, spec.seed) for result in scored}
        cells += scored
    results = pd.DataFrame([row for cell in cells for row in result_rows(cell)], columns=RESULTS)
    predictions = pd.DataFrame([row for cell in cells for row in prediction_rows(cell)], columns=PREDICTIONS)
    # As a string, since pandas copies `attrs` deeply at every step.
    predictions.attrs["evenmind"] = msgspec.json.encode(designs).decode()
    return Replay(results.astype(_FIGURES), predictions)


def metrics(
    frame: pd.DataFrame,
    *,
    kind: Kind | None = None,
    labels: Sequence[object] | None = None,
    groups: str | Sequence[str] = (),
    seed: int | None = None,
) -> pd.DataFrame:
    """Every metric with its 95% interval, in the columns of `results.csv`.

    `frame` has a row for each call: `item`, `label` and `prediction`, and optionally `persona`, `factor`,
    `repeat`, `outcome`, `cluster` and the columns named in `groups`. Rows that differ in `spec`, `task`,
    `model` or `prompt` are measured apart. `labels` runs from low to high, the positive label last.
    """
    if not isinstance(frame, pd.DataFrame):
        raise EvenmindError("`frame` takes a pandas DataFrame. For a file, pass pandas.read_csv(path).")
    groups = (groups,) if isinstance(groups, str) else tuple(groups)
    if isinstance(labels, str):
        raise EvenmindError("`labels` takes a list, such as labels=['No', 'Yes'].")
    designs = msgspec.json.decode(frame.attrs.get("evenmind", "{}"), type=dict[str, dict[str, Design]])
    calls = text_columns(frame, _CELL, groups)
    rows: list[Row] = []
    for (spec, *cell), part in calls.groupby(list(_CELL), sort=False):
        name = CellName(*map(str, cell))
        design = _design(designs, str(spec), name.task).overridden(kind, labels, seed)
        answers = as_answers(part, design, groups)
        result = CellResult(
            spec=str(spec),
            cell=name,
            answers=answers,
            measurements=measure(answers, design.seed),
            provenance=Provenance(source="frame", catalog=name, checksum=""),
        )
        rows += result_rows(result)
    absent = [column for column in _CELL if column not in frame]
    return pd.DataFrame(rows, columns=RESULTS).astype(_FIGURES).drop(columns=absent)


def _design(designs: dict[str, dict[str, Design]], spec: str, task: str) -> Design:
    """What `replay` noted of a task. The frame may since have lost the columns that name it."""
    fitting = [
        design
        for spec_name, tasks in designs.items()
        for task_name, design in tasks.items()
        if spec in ("", spec_name) and task in ("", task_name)
    ]
    return fitting[0] if len(fitting) == 1 else Design()
