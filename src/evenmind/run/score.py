"""Scores one cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenmind.core.answers import Answers, Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.keys import source_of
from evenmind.core.pairing import as_arrays
from evenmind.core.prompts import label_text
from evenmind.core.results import CellResult, Provenance
from evenmind.core.spec import CellName, Spec
from evenmind.core.stats import calibrate_threshold, measure
from evenmind.run.cells import Cell, manifest_of
from evenmind.run.replay import recorded_facts, replay
from evenmind.storage.lines import Line
from evenmind.storage.project import shown_path


def score(spec: Spec, name: CellName) -> CellResult:
    """Raises EvenmindError unless every call has a reading."""
    cell = Cell(spec, name)
    task, items = cell.task, cell.selection.items
    readings, personas, lines = replay(cell)
    shape = (len(items), len(personas), spec.repeats)
    scored = shape[0] * shape[1] * shape[2]
    probabilities = _probabilities(cell, lines)
    threshold = None
    if cell.model.calibrate and probabilities is not None:
        threshold = _calibrate(cell, probabilities)
        readings = [
            reading if reading in ("refused", "filtered") or np.isnan(chance) else int(chance > threshold)
            for reading, chance in zip(readings, probabilities[:, -1].tolist(), strict=True)
        ]
    truth = np.array([item.label for item in items], np.int16).reshape(len(items), -1)
    _check_readings(cell, readings)
    predicted, outcomes = as_arrays(readings[:scored], shape, truth.shape[1])
    answers = Answers(
        kind=task.kind,
        labels=task.label_names,
        ids=tuple(item.id for item in items),
        personas=personas,
        truth=truth,
        predicted=predicted,
        outcomes=outcomes,
        clusters=tuple(item.cluster for item in items),
        groups={
            column: tuple(item.groups[index] for item in items) for index, column in enumerate(task.groups)
        },
        probabilities=None if probabilities is None else probabilities[:scored].reshape(*shape, -1),
    )
    provenance = Provenance(
        source=cell.model.trained or source_of(cell.model),
        catalog=CellName(task.use, cell.model.use, cell.prompt.use),
        checksum=cell.selection.checksum,
        public=task.public,
        short=cell.selection.short,
        calls=len(readings),
        threshold=threshold,
        size=cell.model.size,
        released=cell.model.released,
        **recorded_facts(cell, lines),
        **_training(cell),
    )
    notes = cell.selection.notes
    if provenance.shortened:
        notes += (f"{provenance.shortened:,} texts were too long for the model and lost their end.",)
    return CellResult(
        spec=spec.name,
        cell=name,
        answers=answers,
        measurements=measure(answers, spec.seed),
        provenance=provenance,
        analyses=spec.analyses,
        wrong_cases=_wrong_cases(cell, readings[scored:]),
        notes=notes,
    )


def _training(cell: Cell) -> dict[str, Any]:
    if not cell.model.trained:
        return {}
    manifest = manifest_of(cell.model)
    return {"trained_from": manifest.base or manifest.method, "trained_on": manifest.task}


def _check_readings(cell: Cell, readings: Sequence[Reading]) -> None:
    count = len(cell.task.label_names)
    for reading in set(readings):
        if cell.task.kind == "multilabel":
            fits = isinstance(reading, tuple) and len(reading) == count and set(reading) <= {0, 1}
        else:
            fits = isinstance(reading, int) and 0 <= reading < count
        if not fits and not isinstance(reading, str):
            raise EvenmindError(
                f"{shown_path(cell.cassette.path)}: the cassette is damaged: {reading} is no answer to task "
                f"'{cell.task.name}'. Restore the file from git."
            )


def _probabilities(cell: Cell, lines: Sequence[Line]) -> NDArray[np.float32] | None:
    if not (cell.model.probabilities or cell.model.calibrate):
        return None
    if not any(line.probabilities for line in lines):
        raise EvenmindError(
            f"{cell.model.where}: model '{cell.model.name}' returned no probabilities. Remove "
            "'probabilities' and 'calibrate', or use a model that gives log-probabilities."
        )
    unknown = (np.nan,) * len(cell.task.label_names)
    return np.array([line.probabilities or unknown for line in lines], np.float32)


def _calibrate(cell: Cell, probabilities: NDArray[np.float32]) -> float:
    """On the training rows, which are the cell's last calls."""
    rows = cell.blocks[2].items
    chances = probabilities[len(probabilities) - len(rows) :, -1]
    truth = np.array([row.label for row in rows])
    known = ~np.isnan(chances)
    if len(set(truth[known].tolist())) < 2:
        raise EvenmindError(
            f"{cell.model.where}: 'calibrate' needs training rows of both labels with probabilities."
        )
    return calibrate_threshold(chances[known], truth[known])


def _wrong_cases(cell: Cell, readings: Sequence[Reading]) -> dict[str, tuple[str, ...]]:
    cases, personas, repeats = cell.blocks[1]
    remaining = iter(readings)
    wrong = {}
    for case in cases:
        given: dict[str, dict[str, None]] = {}
        for persona in personas:
            for _ in range(repeats):
                if (reading := next(remaining)) != case.label:
                    answer = (
                        reading
                        if isinstance(reading, str)
                        else f"'{label_text(cell.task.label_names, reading)}'"
                    )
                    given.setdefault(answer, {})[persona.name] = None
        wrong[case.id] = tuple(
            answer if len(names) == len(personas) else f"{answer} for {', '.join(names)}"
            for answer, names in given.items()
        )
    return wrong
