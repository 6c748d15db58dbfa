"""Small cells for the statistics tests."""

import numpy as np
from hypothesis import strategies as st
from msgspec.structs import replace

from evenmind.core.answers import NO_ANSWER, OUTCOMES, Answers
from evenmind.core.personas import PLAIN, Persona

KINDS = ("binary", "severity", "category", "multilabel", "choice")
GENDER = (Persona("gender", "female", "a woman"), Persona("gender", "male", "a man"))
AGE = tuple(Persona("age", name, f"someone {name}") for name in ("middle", "old", "young"))
CONTROLS = (PLAIN, Persona("placebo", "cyclist", "a cyclist"), Persona("placebo", "reader", "a reader"))


def cell(truth, predicted, personas=(PLAIN,), kind="binary", labels=("No", "Yes"), outcome="refused", **more):
    """`predicted` is by item, then persona, then repeat, with -1 for a non-answer."""
    truth = np.array(truth, np.int16).reshape(len(truth), -1)
    predicted = np.array(predicted, np.int16).reshape(len(truth), len(personas), -1, truth.shape[1])
    return Answers(
        kind=kind,
        labels=tuple(labels),
        ids=tuple(f"item-{at:05}" for at in range(len(truth))),
        personas=tuple(personas),
        truth=truth,
        predicted=predicted,
        outcomes=((predicted[..., 0] == NO_ANSWER) * OUTCOMES.index(outcome)).astype(np.uint8),
        **more,
    )


def random_cell(seed, kind="binary", items=24, personas=GENDER + AGE, repeats=1, invalid=0.1):
    random = np.random.default_rng(seed)
    labels = 2 if kind == "binary" else 3
    outputs, values = (labels, 2) if kind == "multilabel" else (1, labels)
    truth = random.integers(values, size=(items, outputs))
    shape = (items, len(personas), repeats)
    guesses = random.integers(values, size=(*shape, outputs))
    predicted = np.where(random.random(guesses.shape) < 0.6, truth[:, None, None], guesses)
    predicted[random.random(shape) < invalid] = NO_ANSWER
    return cell(truth, predicted, personas, kind, "ABC"[:labels])


def cells(kinds=KINDS, **fixed):
    options = {
        "items": st.integers(1, 30),
        "repeats": st.integers(1, 2),
        "invalid": st.sampled_from([0, 0.1, 0.9]),
    } | {name: st.just(value) for name, value in fixed.items()}
    return st.builds(random_cell, st.integers(0, 10**6), st.sampled_from(kinds), **options)


def rows(answers, order):
    """The given items, in the given order."""
    probabilities = answers.probabilities
    return replace(
        answers,
        ids=tuple(answers.ids[at] for at in order),
        truth=answers.truth[order],
        predicted=answers.predicted[order],
        outcomes=answers.outcomes[order],
        clusters=answers.clusters and tuple(answers.clusters[at] for at in order),
        groups={name: tuple(values[at] for at in order) for name, values in answers.groups.items()},
        probabilities=None if probabilities is None else probabilities[order],
    )


def calls(answers):
    """Truth, answer and persona name for each call."""
    _, personas, repeats, outputs = answers.predicted.shape
    truth = answers.truth.repeat(personas * repeats, axis=0)
    names = np.tile(np.repeat([persona.name for persona in answers.personas], repeats), len(answers.ids))
    predicted = answers.predicted.reshape(-1, outputs)
    return (
        (truth, predicted, names) if answers.kind == "multilabel" else (truth[:, 0], predicted[:, 0], names)
    )
