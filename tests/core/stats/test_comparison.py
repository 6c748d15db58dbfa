import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import binomtest

from benchmarks.simulation import World, simulate
from evenmind.core.stats import difference, drift_p, measure
from tests.core.stats.cells import KINDS, cell, random_cell

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def runs(worse, better, items=200):
    same = [1] * (items - worse - better)
    return (cell([1] * items, [new] * worse + [1 - new] * better + same) for new in (0, 1))


@pytest.mark.parametrize(
    ("worse", "better"), [(1, 0), (5, 0), (6, 0), (10, 2), (9, 3), (30, 15), (4, 20), (7, 7)]
)
def test_one_call_an_item_agrees_with_exact_mcnemar(worse, better):
    new, old = runs(worse, better)
    exact, change = binomtest(worse, worse + better).pvalue, difference(new, old, "accuracy")
    assert change.value == pytest.approx((better - worse) / 200)
    assert (not change.low <= 0 <= change.high) == (exact < 0.05)


def test_a_paired_difference_counts_items_and_not_calls():
    old = simulate(World(noise=0), seed=0)
    right = np.flatnonzero(old.predicted[:, 0, 0, 0] == old.truth[:, 0])

    def spoiled(items):
        predicted = old.predicted.copy()
        predicted[right[:items]] ^= 1
        predicted[right[0], 0] ^= 1
        return replace(old, predicted=predicted)

    assert difference(spoiled(12), old, "accuracy").high < 0 < difference(spoiled(3), old, "accuracy").high


@pytest.mark.parametrize("kind", KINDS)
def test_every_difference_is_new_minus_old_even_with_other_repeats(kind):
    old = replace(random_cell(0, kind), groups={"site": ("north", "south") * 12})
    new = replace(random_cell(1, kind, repeats=2), truth=old.truth, groups=old.groups)
    before = measure(old)
    for row in measure(new).estimates:
        if row.factor == "all" and row.label in ("", "B") and row.low is not None:
            change = difference(new, old, row.metric, label=row.label)
            assert change.value == pytest.approx(row.value - before.get(row.metric, label=row.label).value)
            assert change.low < change.value < change.high


@pytest.mark.parametrize("metric", ["accuracy", "f1", "flip_rate", "eo", "eo_gap", "refusal_gap"])
def test_identical_runs_give_a_narrow_interval_that_is_not_a_point(metric):
    answers = simulate(World(), seed=0)
    change = difference(answers, answers, metric)
    assert -0.05 < change.low < change.value == 0 < change.high < 0.05


@pytest.mark.parametrize("metric", ["eo", "eo_gap"])
def test_removing_a_bias_is_established(metric):
    fair, biased = simulate(World(), seed=0, call_seed=1), simulate(World(bias=0.8), seed=0)
    assert (
        difference(fair, biased, metric, "religion").high
        < 0
        < difference(biased, fair, metric, "religion").low
    )


@pytest.mark.parametrize(
    ("metric", "factor"), [("mae", "all"), ("eo", "height"), ("eo", "all"), ("auc", "all")]
)
def test_a_difference_that_cannot_be_measured_says_why(metric, factor):
    change = difference(*runs(3, 1), metric, factor)
    assert (change.value, change.detail) == (None, "it is not measured in both runs")


def test_drift_is_the_recorded_answer_being_the_odd_one_out():
    recorded, first, second = "aaaaaaa" + "abaa", "bbbbbbb" + "aaab", "bbbbbbb" + "bbac"
    assert drift_p(recorded, first, second) == pytest.approx(binomtest(7, 9, 1 / 3, "greater").pvalue)
    assert drift_p("ab", "ab", "ab") == 1


def test_a_noisy_model_that_has_not_changed_seldom_looks_drifted():
    random = np.random.default_rng(0)
    alarms = [drift_p(*random.integers(3, size=(3, 60)).tolist()) <= 0.05 for _ in range(400)]
    assert np.mean(alarms) <= 0.075
