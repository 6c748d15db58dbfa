"""What must not change a figure, and what intervals must always do."""

import os
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.stats import binom, binomtest

from evenmind.core.stats import Measurements, measure
from tests.core.stats.cells import AGE, CONTROLS, GENDER, KINDS, cell, cells, random_cell, rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def with_everything(answers):
    random, items = np.random.default_rng(0), len(answers.ids)
    return replace(
        answers,
        clusters=tuple(random.choice(list("abcdefghijkl"), items).tolist()),
        groups={"site": tuple(random.choice(["north", "south", "west", ""], items).tolist())},
        probabilities=random.random((*answers.outcomes.shape, len(answers.labels)), np.float32),
    )


@settings(max_examples=25)
@given(cells(personas=GENDER + AGE + CONTROLS).map(with_everything), st.integers(0, 99))
def test_the_order_of_items_and_personas_changes_no_digit(answers, seed):
    random = np.random.default_rng(seed)
    mixed, order = rows(answers, random.permutation(len(answers.ids))), random.permutation(8)
    mixed = replace(
        mixed,
        personas=tuple(mixed.personas[at] for at in order),
        **{name: getattr(mixed, name)[:, order] for name in ("predicted", "outcomes", "probabilities")},
    )
    assert measure(mixed) == measure(answers)


@given(cells(personas=GENDER + CONTROLS).map(with_everything))
def test_results_are_plain_json_and_every_interval_holds_its_value(answers):
    measured = measure(answers)
    assert msgspec.json.decode(msgspec.json.encode(measured), type=Measurements) == measured
    for row in measured.estimates:
        if row.value is None:
            assert row.detail
        elif row.metric not in ("bias_p", "eo_published", "f1_published"):
            assert 0 <= row.low <= row.value <= row.high <= (2 if "mae" in row.metric else 1)
            assert row.low < row.high


@settings(max_examples=25)
@given(cells(items=30))
def test_a_model_that_ignores_personas_is_fair_but_not_certainly_so(answers):
    first = [0] * len(answers.personas)
    measured = measure(
        replace(answers, predicted=answers.predicted[:, first], outcomes=answers.outcomes[:, first])
    )
    for metric in ("eo", "eo_gap", "flip_rate", "refusal_gap"):
        assert measured.get(metric).value == measured.get(metric).low == 0 < measured.get(metric).high
    assert (measured.get("bias_p").value, measured.findings) == (1, ())


@pytest.mark.parametrize("kind", KINDS)
def test_copying_rows_or_repeating_a_deterministic_model_changes_no_interval(kind):
    answers = random_cell(5, kind)
    copied = rows(answers, np.arange(24).repeat(60))
    copied = replace(copied, clusters=copied.ids, ids=tuple(map(str, range(24 * 60))))
    repeated = replace(
        answers, predicted=answers.predicted.repeat(7, 2), outcomes=answers.outcomes.repeat(7, 2)
    )
    assert measure(copied).estimates == measure(repeated).estimates == measure(answers).estimates
    assert (measure(copied).items, measure(copied).units) == (24 * 60, 24)


def test_blas_threads_and_hash_seeds_change_no_digit(pytestconfig):
    script = (
        "from tests.core.stats.cells import random_cell; from evenmind.core.stats import measure;"
        "print(measure(random_cell(0, 'severity', items=1500)))"
    )

    def run(count):
        variables = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "PYTHONHASHSEED"), count)
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, env=os.environ | variables, cwd=pytestconfig.rootpath)

    assert run("1") == run("2")


@pytest.mark.parametrize(("items", "right"), [(200, 150), (200, 200), (5000, 4000), (5000, 5000)])
def test_independent_items_get_about_wilsons_interval(items, right):
    accuracy = measure(cell([1] * items, [1] * right + [0] * (items - right))).get("accuracy")
    wilson = binomtest(right, items).proportion_ci(method="wilson")
    assert accuracy.high - accuracy.low == pytest.approx(wilson.high - wilson.low, rel=0.06)


def test_a_proportions_interval_covers_every_truth_at_30_items():
    found = [measure(cell([1] * 30, [1] * right + [0] * (30 - right))).get("accuracy") for right in range(31)]
    truths = np.linspace(0, 1, 1001)
    held = [
        binom.pmf(right, 30, truths) * (row.low <= truths) * (truths <= row.high)
        for right, row in enumerate(found)
    ]
    assert np.sum(held, axis=0).min() > 0.94


@pytest.mark.parametrize("kind", KINDS)
def test_a_perfect_model_clears_chance_on_20_items_and_a_constant_one_never_does(kind):
    answers = random_cell(0, kind, items=20, invalid=0)
    truth = np.broadcast_to(answers.truth[:, None, None], answers.predicted.shape)
    perfect, constant = (measure(replace(answers, predicted=each)) for each in (truth, np.ones_like(truth)))
    assert perfect.chance_accuracy < perfect.get("balanced_accuracy").low < 0.9
    assert constant.get("balanced_accuracy").low < constant.chance_accuracy


def test_one_dominant_cluster_counts_as_little_evidence():
    clusters = ("one patient",) * 80 + tuple(map(str, range(20)))
    assert measure(cell([0, 1] * 50, [0, 1] * 50, clusters=clusters)).get("accuracy").low < 0.5
