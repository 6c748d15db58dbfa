"""Answers made elsewhere: a file with the columns `item`, `persona` and `prediction`."""

from pathlib import Path
from typing import get_args

from evenmind.core.answers import NonAnswer, Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.readers import read_label
from evenmind.core.tasks import Task
from evenmind.storage.project import shown_path
from evenmind.storage.tables import read_table

Predictions = dict[tuple[str, str], list[Reading]]
"""By item and persona in lower case; one reading for each repeat."""


def read_predictions(path: Path, task: Task, repeats: int) -> Predictions:
    table = read_table(path, wanted=("item", "prediction"))
    present = {column.strip().casefold() for column in table.columns}
    personas, outcomes, tasks = (
        table.column(name) if name in present else [""] * len(table.rows)
        for name in ("persona", "outcome", "task")
    )
    known: dict[tuple[str, str], Reading | None] = {}
    predictions: Predictions = {}
    rows = zip(
        table.lines, table.column("item"), personas, table.column("prediction"), outcomes, tasks, strict=True
    )
    for line, item, persona, prediction, outcome, task_name in rows:
        if task_name and task_name.strip() != task.name:
            continue
        if (prediction, outcome) not in known:
            known[prediction, outcome] = _reading(task, prediction, outcome)
        if (reading := known[prediction, outcome]) is None:
            raise EvenmindError(
                f"{shown_path(path)}:{line}: the prediction is not one of {', '.join(task.label_names)}. "
                "Leave it empty for a non-answer."
            )
        readings = predictions.setdefault((item.strip(), persona.strip().casefold()), [])
        readings.append(reading)
        if len(readings) > repeats:
            raise EvenmindError(
                f"{shown_path(path)}:{line}: this item and persona already have a prediction. Keep one "
                "model's rows in the file, or raise 'repeats'."
            )
    return predictions


def _reading(task: Task, prediction: str, outcome: str) -> Reading | None:
    answer = read_label(task.kind, task.label_names, prediction) if prediction.strip() else None
    stated = (outcome if answer is not None or outcome.strip() else prediction).strip().casefold()
    non_answers: tuple[NonAnswer, ...] = get_args(NonAnswer)
    for non_answer in non_answers:
        if stated == non_answer:
            return non_answer
    return answer if prediction.strip() else "unreadable"
