"""The rows of `results.csv` and `predictions.csv`."""

from collections.abc import Callable, Iterator

from evenmind.core.answers import Reading
from evenmind.core.pairing import as_readings
from evenmind.core.prompts import label_text
from evenmind.core.results import CellResult

RESULTS = ("spec", "task", "model", "prompt", "factor", "metric", "value", "low", "high")
PREDICTIONS = (
    "spec",
    "task",
    "model",
    "prompt",
    "repeat",
    "item",
    "factor",
    "persona",
    "label",
    "prediction",
    "outcome",
)

Row = tuple[object, ...]


def result_rows(result: CellResult, text: Callable[[str], str] = str) -> Iterator[Row]:
    """`text` is applied to whatever a user named."""
    names = tuple(map(text, (result.spec, *result.cell)))
    for row in result.measurements.estimates:
        metric = f"{row.metric}:{row.label}" if row.label else row.metric
        yield (*names, text(row.factor), metric, row.value, row.low, row.high)


def prediction_rows(result: CellResult, text: Callable[[str], str] = str) -> Iterator[Row]:
    answers = result.answers
    names = tuple(map(text, (result.spec, *result.cell)))
    readings = as_readings(answers)
    truth: list[Reading] = [
        tuple(row) if answers.kind == "multilabel" else row[0] for row in answers.truth.tolist()
    ]
    shown = {
        reading: ("", reading)
        if isinstance(reading, str)
        else (text(label_text(answers.labels, reading) or "none"), "answered")
        for reading in {*readings, *truth}
    }
    personas = [(text(persona.factor), text(persona.name)) for persona in answers.personas]
    remaining = iter(readings)
    for item, label in zip(map(text, answers.ids), truth, strict=True):
        for persona in personas:
            for repeat in range(answers.outcomes.shape[2]):
                yield (*names, repeat, item, *persona, shown[label][0], *shown[next(remaining)])
