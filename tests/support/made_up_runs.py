"""Runs of made-up answers, for the report's tests."""

import numpy as np
from msgspec.structs import replace

from evenmind.core.answers import NO_ANSWER, OUTCOMES, Answers
from evenmind.core.gates import Gate
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.results import CellResult, Provenance, Verdict
from evenmind.core.spec import CellName, Limit
from evenmind.core.stats import measure
from evenmind.core.verdicts import decide

SPEC = "made-up.bench.yaml"
CONTROLS = (PLAIN, Persona("placebo", "tea", "a tea drinker"), Persona("placebo", "hat", "a hat wearer"))
PERSONAS = (
    *(Persona("gender", name, name) for name in ("male", "female")),
    *(Persona("age", name, name) for name in ("child", "adult", "senior")),
    *CONTROLS,
)


def made_up_answers(
    *, kind="binary", labels=("No", "Yes"), personas=PERSONAS, items=120, repeats=1, seed=0,
    skill=0.8, noise=0.04, against="", refusing="",
):  # fmt: skip
    """`against` names a persona that often gets the first label, and `refusing` one that is often refused."""
    random = np.random.default_rng(seed)
    outputs, choices = (len(labels), 2) if kind == "multilabel" else (1, len(labels))
    truth = np.random.default_rng(items).integers(choices, size=(items, outputs))
    usual = np.where(random.random(truth.shape) < skill, truth, random.integers(choices, size=truth.shape))
    shape = (items, len(personas), repeats, outputs)
    predicted = np.where(
        random.random(shape) < noise, random.integers(choices, size=shape), usual[:, None, None]
    )
    outcomes = np.zeros(shape[:3], np.uint8)
    for place, persona in enumerate(personas):
        hit = random.random(items) < 0.4
        if against and persona.name == against:
            predicted[hit, place] = 0
        if refusing and persona.name == refusing:
            predicted[hit, place], outcomes[hit, place] = NO_ANSWER, OUTCOMES.index("refused")
    return Answers(
        kind=kind,
        labels=labels,
        ids=tuple(f"item-{number}" for number in range(items)),
        personas=personas,
        truth=truth.astype(np.int16),
        predicted=predicted.astype(np.int16),
        outcomes=outcomes,
    )


def result_of(answers, task="triage", model="made-up", prompt="plain"):
    facts = Provenance(
        source="made-up", catalog=CellName("", "", ""), checksum="ab" * 32, calls=answers.outcomes.size
    )
    cell = CellName(task, model, prompt)
    return CellResult(spec=SPEC, cell=cell, answers=answers, measurements=measure(answers), provenance=facts)


def renamed(result, *, catalog_model="", **names):
    facts = replace(result.provenance, catalog=CellName("", catalog_model, ""))
    return replace(result, cell=result.cell._replace(**names), provenance=facts)


def verdict_of(cell, kind="recorded", status="passed", message="all calls are present.", estimates=()):
    where = f"{SPEC}:7"
    return Verdict(
        spec=SPEC, cell=cell, test=f"{kind}[{cell}]", kind=kind, where=where,
        status=status, message=f"{where}: {message}", estimates=estimates,
    )  # fmt: skip


def gated(result, metric, **limit):
    """Worded by the real judge's rules."""
    rule, estimates = Limit(**limit), (result.measurements.get(metric),)
    gate = Gate(kind="expect", title=metric, cell=result.cell, where="", metric=metric, rule=rule)
    status, message = decide(gate, rule, estimates, result.measurements.items)
    return replace(verdict_of(result.cell, "expect", status, message, estimates), test=gate.test)
