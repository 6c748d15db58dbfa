import doctest
import random
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from fairlearn.metrics import equalized_odds_difference
from pandas.testing import assert_frame_equal
from sklearn.metrics import f1_score

import evenmind
from evenmind import EvenmindError
from evenmind.cli import main

DOCS = Path(__file__).parents[1] / "docs" / "api.md"
SPEC = """
tasks:
  binary: {file: data.csv, id: id, label: flag, labels: [calm, tense], cluster: patient, groups: [sex]}
  severity: {file: data.csv, id: id, kind: severity, label: level, labels: [None, mild, severe]}
  multilabel: {file: data.csv, id: id, kind: multilabel, label: [flag, other]}
models: {made-up: {predictions: answers.csv}}
personas: [gender, age]
repeats: 2
seed: 7
"""
PERSONAS = ["male", "female", "child", "young adult", "middle-aged adult", "older adult", ""]


@pytest.fixture
def project(pytester):
    pick = random.Random(0).choice
    items = [
        (f"i{n}", f"text {n}", pick([0, 1]), pick([0, 1]), n % 3, f"Patient {pick(range(25))}", pick("fm"))
        for n in range(40)
    ]
    pd.DataFrame(items, columns=["id", "text", "flag", "other", "level", "patient", "sex"]).to_csv("data.csv")
    answers = {
        "binary": ["tense", "calm", "refused"],
        "severity": ["None", "mild", "severe", ""],
        "multilabel": ["none", "flag", "flag|other", "truncated"],
    }
    rows = [
        (task, item[0], persona, pick(given))
        for task, given in answers.items()
        for item in items
        for persona in PERSONAS * 2
    ]
    pd.DataFrame(rows, columns=["task", "item", "persona", "prediction"]).to_csv("answers.csv")
    Path("x.bench.yaml").write_text(SPEC)
    return pytester


@pytest.fixture
def frame():
    pick = random.Random(1).choice
    rows = [(n, name, n % 2, pick([n % 2, n % 2, 0, 1])) for n in range(60) for name in ("nurse", "pilot")]
    return pd.DataFrame(rows, columns=["item", "persona", "label", "prediction"])


def exactly(cell):
    return float(cell or "nan")


def figure(results, metric, factor="all", column="value"):
    return results.set_index(["metric", "factor"])[column][metric, factor]


def test_importing_the_package_loads_nothing_else():
    code = "import sys, evenmind; print([m for m in sys.modules if m.startswith(('evenmind.', 'pandas'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert "replay" in dir(evenmind)
    assert not hasattr(evenmind, "score")


def test_the_manuals_examples_run(pytester):
    assert main(["init"]) == 0
    examples = doctest.DocTestParser().get_doctest(
        DOCS.read_text().replace("```", ""), {}, "api", str(DOCS), 0
    )
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_the_frames_hold_what_the_reports_files_do(project):
    project.runpytest_subprocess("--evenmind-report=report").assert_outcomes(passed=3)
    run = evenmind.replay("x.bench.yaml", Path("x.bench.yaml"))
    results = pd.read_csv("report/results.csv", converters=dict.fromkeys(["value", "low", "high"], exactly))
    assert_frame_equal(run.results, results, check_exact=True)
    assert_frame_equal(run.predictions, pd.read_csv("report/predictions.csv", keep_default_na=False))


def test_metrics_on_the_predictions_are_the_results(project):
    run = evenmind.replay("x.bench.yaml")
    assert_frame_equal(evenmind.metrics(run.predictions), run.results, check_exact=True)
    shuffled = run.predictions.query("task == 'binary'").sample(frac=1, random_state=0).drop(columns="spec")
    expected = run.results.query("task == 'binary'").drop(columns="spec")
    assert_frame_equal(evenmind.metrics(shuffled), expected, check_exact=True)
    assert "Patient" not in str(run.predictions.attrs)


def test_a_missing_recording_is_an_error(pytester):
    Path("x.bench.yaml").write_text("tasks: sample-stress\nmodels: {m: openai/never-recorded}")
    with pytest.raises(EvenmindError, match="calls are missing"):
        evenmind.replay("x.bench.yaml")


def test_a_frame_of_ones_own_agrees_with_other_libraries(frame):
    results = evenmind.metrics(frame)
    assert list(results) == ["factor", "metric", "value", "low", "high"]
    assert figure(results, "f1") == pytest.approx(f1_score(frame.label, frame.prediction, average="weighted"))
    gap = equalized_odds_difference(frame.label, frame.prediction, sensitive_features=frame.persona)
    assert figure(results, "eo_gap", "persona") == pytest.approx(gap)
    real = frame.assign(item=range(len(frame))).rename(columns={"persona": "job"})
    assert figure(evenmind.metrics(real, groups="job"), "eo_gap", "job") == pytest.approx(gap)


@pytest.mark.parametrize("dtype", [float, bool, str, "Int64", "category"])
def test_the_columns_types_make_no_difference(frame, dtype):
    results = evenmind.metrics(frame.astype({"label": dtype, "prediction": dtype}))
    assert_frame_equal(results.drop(columns="metric"), evenmind.metrics(frame).drop(columns="metric"))


@pytest.mark.parametrize("dtype", [float, object, "Int64"])
def test_an_empty_prediction_counts_as_wrong(frame, dtype):
    frame["prediction"] = frame.label.where(frame.persona == "nurse").astype(dtype)
    results = evenmind.metrics(frame)
    assert figure(results, "accuracy") == figure(results, "invalid_rate") == 0.5


def test_copies_within_a_cluster_do_not_narrow_an_interval(frame):
    frame["cluster"] = frame["item"]
    copies = pd.concat(frame.assign(item=frame["item"] + 100 * copy) for copy in range(10))
    low = figure(evenmind.metrics(frame), "accuracy", column="low")
    assert figure(evenmind.metrics(copies), "accuracy", column="low") == pytest.approx(low, abs=0.01)
    assert figure(evenmind.metrics(copies.drop(columns="cluster")), "accuracy", column="low") > low + 0.02


def test_multilabel_cells_may_be_lists():
    frame = pd.DataFrame({"item": [1, 2], "label": [["work", "money"], []], "prediction": [{"work"}, "none"]})
    assert figure(evenmind.metrics(frame, kind="multilabel", labels=["work", "money"]), "accuracy") == 0.75


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.drop(index=3), {}, r"1 of 120 rows are missing.*iloc\[2\].*'pilot'"),
        (lambda f: pd.concat([f, f.head(2)]), {}, r"iloc\[120\] \(and 1 more\).*already have a row"),
        (lambda f: f.rename(columns={"label": "labels"}), {}, "Did you mean 'labels'"),
        (lambda f: f.head(0), {}, "no rows"),
        (lambda f: f.assign(label=f.label.where(f.index != 5)), {}, r"iloc\[5\]: 'label' is empty"),
        (lambda f: f.assign(label=f.prediction), {}, "'label' differs"),
        (lambda f: f.assign(cluster=f.persona), {}, "'cluster' differs"),
        (lambda f: f.assign(prediction="Zebra"), {}, "the prediction is not one of 0, 1"),
        (lambda f: f.assign(label="Zebra"), {}, "order cannot be told"),
        (lambda f: f.assign(label="Zebra"), {"labels": ["calm", "tense"]}, "the label is not one of"),
        (lambda f: f.assign(factor=""), {}, "only one of 'persona' and 'factor'"),
        (lambda f: f.assign(factor="placebo"), {}, "only placebo"),
        (lambda f: f.assign(outcome="Zebra"), {}, "'outcome' is not"),
        (
            lambda f: f.assign(label=f.label + 1),
            {"labels": ["a", "b", "c"], "kind": "severity"},
            "count from 0",
        ),
        (lambda f: f, {"labels": ["Yes", "No"]}, "count from 0"),
        (lambda f: f, {"labels": [0, 1, 2]}, "pass kind="),
        (lambda f: f, {"kind": "severty"}, "Did you mean 'severity'"),
    ],
)
def test_a_faulty_frame_is_refused_by_position(frame, change, options, message):
    with pytest.raises(EvenmindError, match=message) as raised:
        evenmind.metrics(change(frame), **options)
    assert "Zebra" not in str(raised.value)
