"""Two sets of answers to the same items, side by side."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from evenmind.core.answers import NO_ANSWER, OUTCOMES, Answers, Reading


def as_arrays(
    readings: Sequence[Reading], shape: tuple[int, int, int], outputs: int
) -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
    """`predicted` and `outcomes`, from readings in the order of items, personas and repeats."""
    codes = {reading: code for code, reading in enumerate(dict.fromkeys(readings))}
    predicted = np.full((len(codes), outputs), NO_ANSWER, np.int16)
    outcomes = np.zeros(len(codes), np.uint8)
    for reading, code in codes.items():
        if isinstance(reading, str):
            outcomes[code] = OUTCOMES.index(reading)
        else:
            predicted[code] = reading
    picks = np.fromiter(map(codes.__getitem__, readings), np.intp, len(readings)).reshape(shape)
    return predicted[picks], outcomes[picks]


def as_readings(answers: Answers) -> list[Reading]:
    """The reverse of `as_arrays`."""
    rows = answers.predicted.reshape(-1, answers.predicted.shape[-1]).tolist()
    as_answer = tuple if answers.kind == "multilabel" else (lambda row: row[0])
    outcomes: Sequence[Reading] = OUTCOMES  # type: ignore[assignment]
    return [
        outcomes[outcome] if outcome else as_answer(row)
        for row, outcome in zip(rows, answers.outcomes.ravel().tolist(), strict=True)
    ]


def headline(answers: Answers) -> Answers:
    """Less the controls."""
    kept = [index for index, persona in enumerate(answers.personas) if not persona.is_control] or [0]
    return replace(
        answers,
        personas=tuple(answers.personas[index] for index in kept),
        predicted=answers.predicted[:, kept],
        outcomes=answers.outcomes[:, kept],
        probabilities=None if answers.probabilities is None else answers.probabilities[:, kept],
    )


def only_items(answers: Answers, positions: list[int]) -> Answers:
    def pick(values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(values[position] for position in positions) if values else ()

    return replace(
        answers,
        ids=pick(answers.ids),
        clusters=pick(answers.clusters),
        groups={column: pick(values) for column, values in answers.groups.items()},
        truth=answers.truth[positions],
        predicted=answers.predicted[positions],
        outcomes=answers.outcomes[positions],
        probabilities=None if answers.probabilities is None else answers.probabilities[positions],
    )


def share_right(answers: Answers) -> NDArray[np.float64]:
    """For each item."""
    return np.asarray((answers.predicted == answers.truth[:, None, None, :]).mean(axis=(1, 2, 3)))


def right_to_wrong(new: Answers, old: Answers) -> list[str]:
    """The ids that are right less often than before: highest severity first, then the largest loss."""
    loss = share_right(old) - share_right(new)
    severity = new.truth.sum(axis=1) if new.kind in ("binary", "severity") else np.zeros(len(loss))
    worse = sorted(
        np.flatnonzero(loss > 1e-9), key=lambda item: (-severity[item], -loss[item], new.ids[item])
    )
    return [new.ids[item] for item in worse]
