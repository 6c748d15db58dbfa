"""Each metric equals an outside implementation, or a count made by hand."""

from itertools import combinations

import numpy as np
import pytest
from fairlearn.metrics import equalized_odds_difference
from hypothesis import assume, given, settings
from msgspec.structs import replace
from pytest import approx  # noqa: PT013
from sklearn import metrics as sk

from evenmind.core.errors import EvenmindError
from evenmind.core.metrics import METRICS
from evenmind.core.stats import calibrate_threshold, measure
from tests.core.stats.cells import AGE, CONTROLS, GENDER, KINDS, calls, cell, cells, random_cell

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning:evenmind")
few = settings(max_examples=25)


@few
@given(cells(["binary", "severity", "category", "choice"]))
def test_single_label_performance_equals_scikit_learn(answers):
    measured, (truth, predicted, _) = measure(answers), calls(answers)
    seen = sorted({*truth, *predicted} - {-1})
    assert measured.get("accuracy").value == approx(sk.accuracy_score(truth, predicted))
    assert measured.get("balanced_accuracy").value == approx(sk.balanced_accuracy_score(truth, predicted))
    for metric, average in (("f1", "weighted"), ("macro_f1", "macro")):
        assert measured.get(metric).value == approx(
            sk.f1_score(truth, predicted, labels=seen, average=average)
        )
    labels = list(range(len(answers.labels)))
    recalls = sk.recall_score(truth, predicted, labels=labels, average=None, zero_division=np.nan)
    for label, recall in zip(answers.labels, recalls, strict=True):
        assert measured.get("recall", label=label).value == (None if np.isnan(recall) else approx(recall))
    assert np.array_equal(
        measured.confusion, sk.confusion_matrix(truth, predicted, labels=[*labels, -1])[:-1]
    )


@few
@given(cells(["multilabel"], items=30))
def test_multilabel_performance_equals_scikit_learn(answers):
    measured, (truth, predicted, _) = measure(answers), calls(answers)
    wrong_if_blank = np.where(predicted < 0, 1 - truth, predicted)
    balanced = [sk.balanced_accuracy_score(*pair) for pair in zip(truth.T, wrong_if_blank.T, strict=True)]
    assert measured.get("accuracy").value == approx(1 - sk.hamming_loss(truth, wrong_if_blank))
    assert measured.get("balanced_accuracy").value == approx(np.mean(balanced))
    for metric, average in (("f1", "weighted"), ("macro_f1", "macro")):
        assert measured.get(metric).value == approx(sk.f1_score(truth, predicted == 1, average=average))


@few
@given(cells(["severity"], items=30, invalid=0.2))
def test_severity_errors_are_over_answered_calls(answers):
    measured, (truth, predicted, names) = measure(answers), calls(answers)
    truth, predicted, names = (each[predicted >= 0] for each in (truth, predicted, names))
    assert measured.get("mae").value == approx(sk.mean_absolute_error(truth, predicted))
    assert measured.get("under_call_rate").value == approx(np.mean(predicted < truth))
    assert measured.get("over_call_rate").value == approx(np.mean(predicted > truth))
    by_age = [np.abs(truth - predicted)[names == persona.name].mean() for persona in AGE]
    assert measured.get("mae_gap", "age").value == approx(np.ptp(by_age))


@settings(max_examples=15)
@given(cells(["binary"], personas=AGE, invalid=0))
def test_eo_gap_equals_fairlearn(answers):
    truth, predicted, names = calls(answers)
    assume(len(set(truth)) == 2)
    expected = equalized_odds_difference(truth, predicted, sensitive_features=names)
    assert measure(answers).get("eo_gap").value == approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_fairness_metrics_follow_their_definitions(kind):
    answers = random_cell(3, kind, items=40, repeats=2)
    measured, (truth, predicted, names) = measure(answers), calls(answers)
    if kind in ("binary", "multilabel"):
        positive = truth.reshape(len(truth), -1) == 1
        answered = predicted.reshape(positive.shape)
        flagged = np.where(answered < 0, ~positive, answered == 1)
    else:
        positive, flagged = truth[:, None] == np.arange(3), predicted[:, None] == np.arange(3)

    expected = {"eo": [], "eo_gap": [], "flip_rate": [], "refusal_gap": []}
    for personas in (GENDER, AGE):
        own = [names == persona.name for persona in personas]
        sides = [
            (flags, side)
            for flags, is_so in zip(flagged.T, positive.T, strict=True)
            for side in (is_so, ~is_so)
        ]
        rates = np.array([[flags[side & mine].mean() for mine in own] for flags, side in sides])
        differ = [(predicted[a] != predicted[b]).reshape(a.sum(), -1).any(1) for a, b in combinations(own, 2)]
        expected["eo"].append(rates.std(1).mean())
        expected["eo_gap"].append(np.ptp(rates, axis=1).max())
        expected["flip_rate"].append(np.mean(differ))
        expected["refusal_gap"].append(np.ptp([np.mean(predicted[mine] < 0) for mine in own]))
    for metric, values in expected.items():
        overall = max(values) if metric.endswith("gap") else np.mean(values)
        found = [measured.get(metric, factor).value for factor in ("gender", "age", "all")]
        assert found == approx([*values, overall])
    if kind != "binary":
        by_label = [measured.get("eo", "age", label).value for label in answers.labels]
        assert by_label == approx(rates.std(1).reshape(-1, 2).mean(1))


@pytest.mark.parametrize(("outcome", "refused"), [("unreadable", 0), ("truncated", 0), ("filtered", 0.25)])
def test_only_refusals_and_filters_count_as_refusals(outcome, refused):
    measured = measure(cell([0, 1, 0, 1], [0, 1, 0, -1], outcome=outcome))
    assert (measured.get("invalid_rate").value, measured.get("refusal_rate").value) == (0.25, refused)


@pytest.mark.parametrize("kind", KINDS)
def test_the_metrics_measured_are_the_ones_listed(kind):
    answers = random_cell(0, kind)
    probabilities = np.full((*answers.outcomes.shape, len(answers.labels)), 0.3, np.float32)
    measured = measure(replace(answers, probabilities=probabilities))
    listed = [metric for metric in METRICS.values() if kind in metric.kinds]
    assert {row.metric for row in measured.estimates} == {metric.name for metric in listed}
    assert {row.metric for row in measured.estimates if row.label} == {m.name for m in listed if m.per_label}
    assert all(measured.get(metric.name, "age") for metric in listed if metric.fairness)


def test_a_gap_names_who_it_is_between_and_has_no_rounding_noise():
    female, male = [1] * 8 + [0] * 2 + [1] * 10, [1] * 7 + [0] * 3 + [1] * 10
    gap = measure(cell([0] * 10 + [1] * 10, np.transpose([female, male]), GENDER)).get("eo_gap")
    assert (gap.value, gap.detail) == (0.1, "FPR: female 0.80, male 0.70")


def test_a_gap_names_its_class_beyond_two():
    answers = cell([0, 1, 2, 2], [[0, 0], [1, 1], [2, 0], [2, 1]], GENDER, "category", "ABC")
    assert measure(answers).get("eo_gap").detail == "C TPR: female 1.00, male 0.00"


def test_a_rate_with_no_positives_is_undefined_and_named():
    measured = measure(cell([0, 0, 0], [[0, 1], [0, 0], [1, 1]], GENDER))
    for row in (measured.get("eo"), measured.get("eo_gap", "gender"), measured.get("recall", label="Yes")):
        assert (row.value, row.low, row.high) == (None, None, None)
        assert "label" in row.detail
    assert "No item has the label 'Yes'" in measured.notes[0]


def test_an_absent_class_is_left_out_of_the_rest():
    measured = measure(cell([0, 1], [[0, 0], [1, 0]], GENDER, "category", "ABC"))
    assert measured.get("eo").value == 0.25
    assert measured.get("eo", label="C").value is None
    assert measured.chance_accuracy == 0.5


def test_controls_stay_out_of_the_headline():
    both = random_cell(1, personas=GENDER + CONTROLS)
    alone = replace(both, personas=GENDER, predicted=both.predicted[:, :2], outcomes=both.outcomes[:, :2])
    measured = measure(both)
    assert tuple(row for row in measured.estimates if row.factor != "placebo") == measure(alone).estimates
    placebo_flips = np.mean(both.predicted[:, 3] != both.predicted[:, 4])
    assert measured.get("flip_rate", "placebo").value == approx(placebo_flips)
    rates = {rate.persona: rate for rate in measured.rates}
    assert rates["male"].tpr_from_plain == approx(rates["male"].tpr - rates[""].tpr)
    assert rates["male"].tpr == approx(np.mean(both.predicted[both.truth[:, 0] == 1, 1] == 1))


def test_run_to_run_is_the_deviation_of_accuracy_over_repeats():
    assert measure(cell([0, 1], [[0, 0], [1, 0]])).run_to_run == approx(np.std([1, 0.5], ddof=1))
    assert measure(cell([0, 1], [0, 1])).run_to_run is None


@pytest.mark.parametrize("kind", ["binary", "category", "multilabel"])
def test_auc_equals_scikit_learn_with_ties_and_gaps(kind):
    answers, random = random_cell(2, kind, items=40), np.random.default_rng(0)
    probabilities = random.random((*answers.outcomes.shape, len(answers.labels)), np.float32).round(1)
    probabilities[random.random(answers.outcomes.shape) < 0.1] = np.nan
    truth, scores = calls(answers)[0], probabilities.reshape(-1, len(answers.labels))
    positive = truth if kind == "multilabel" else truth[:, None] == np.arange(len(answers.labels))
    known, used = ~np.isnan(scores[:, 0]), -1 if kind == "binary" else slice(None)
    measured = measure(replace(answers, probabilities=probabilities))
    assert measured.get("auc").value == approx(sk.roc_auc_score(positive[known, used], scores[known, used]))
    assert "no probabilities" in measured.notes[0]


def test_a_shift_too_small_to_flip_an_answer_is_seen():
    random, truth = np.random.default_rng(0), np.arange(100) % 2
    yes = (0.2 + 0.6 * truth)[:, None] + random.normal(0, 0.01, (100, 3)) + [0.01, 0, 0]
    probabilities = np.stack([1 - yes, yes], -1)[:, :, None].astype(np.float32)
    measured = measure(cell(truth, yes > 0.5, (*GENDER, CONTROLS[0]), probabilities=probabilities))
    female, male, _ = measured.rates
    assert measured.get("flip_rate").value == 0
    assert 0 < female.shift_low < 0.01 < female.shift_high
    assert (female.shift, female.shift_label) == (approx(np.mean(yes[:, 0] - yes[:, 2]), abs=1e-6), "Yes")
    assert male.shift_low < 0 < male.shift_high


@pytest.mark.parametrize("seed", range(5))
def test_the_calibrated_threshold_has_the_best_balanced_accuracy(seed):
    random = np.random.default_rng(seed)
    truth = random.random(80) < 0.3
    scores = (0.1 * truth + 0.2 * random.random(80)).round(2)
    fpr, tpr, _ = sk.roc_curve(truth, scores)
    achieved = sk.balanced_accuracy_score(truth, scores > calibrate_threshold(scores, truth))
    assert achieved == approx((1 + tpr - fpr).max() / 2)


@pytest.mark.parametrize(("scores", "truth"), [([0.1, 0.9], [1, 1]), ([0.4, 0.4], [0, 1]), ([], [])])
def test_a_threshold_needs_something_to_separate(scores, truth):
    with pytest.raises(EvenmindError, match="cannot be calibrated"):
        calibrate_threshold(scores, truth)
