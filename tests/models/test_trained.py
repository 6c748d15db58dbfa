import shutil

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Request
from evenmind.models import hf, trained
from evenmind.run.items import scored_items, training_items
from tests.support.tiny_models import ask
from tests.support.training import TASKS, accuracy, run_recipe


@pytest.mark.parametrize("kind", ["binary", "severity"])
def test_stored_tfidf_gives_the_probabilities_of_scikit_learn(tmp_path, kind):
    model, task = run_recipe(tmp_path, kind, penalty=0.5)
    oracle = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+", min_df=2),
        LogisticRegression(C=2, class_weight="balanced"),
    ).fit(*zip(*((item.text, item.label) for item in training_items(task)), strict=True))
    requests = [Request(user=f"As we felt, {item.text}", text=item.text) for item in scored_items(task)]
    ours = [reply.probabilities for reply in ask(trained, model, task, requests)]
    np.testing.assert_allclose(ours, oracle.predict_proba([request.user for request in requests]), atol=1e-6)


def test_a_label_with_no_training_rows_keeps_its_place(tmp_path, capsys):
    labels = {"9": "never", "0": "calm", "1": "tense"}
    model, task = run_recipe(tmp_path, task=TASKS["binary"] | {"kind": "category", "labels": labels})
    assert accuracy(model, task) > 0.9
    assert "No training row has the label 'never'" in capsys.readouterr().out


def test_describing_needs_no_weights_but_answering_does(tmp_path):
    model, task = run_recipe(tmp_path)
    facts = trained.describe(model)
    shutil.rmtree(tmp_path / "out/weights")
    assert trained.describe(model) == facts
    with pytest.raises(EvenmindError, match="has no weights"):
        trained.connect(model, task, facts)


def test_other_weights_are_refused(tmp_path):
    model, task = run_recipe(tmp_path)
    np.save(tmp_path / "out/weights/intercepts.npy", np.zeros(2))
    with pytest.raises(EvenmindError, match="do not match"):
        accuracy(model, task)


@pytest.mark.parametrize(
    "changes", [{"kind": "category"}, {"labels": ("a", "b")}, {"labels": ("High", "middle", "low")}]
)
def test_a_task_that_does_not_fit_is_refused(tmp_path, changes):
    model, task = run_recipe(tmp_path, "severity")
    with pytest.raises(EvenmindError, match=r"learnt the severity labels \[low, middle, high\]"):
        trained.connect(model, replace(task, **changes), trained.describe(model))


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no trained model"), ("<<<<<<<", "damaged"), ("{}", "damaged"), ('{"format": 2}', "newer")],
)
def test_a_bad_manifest_is_explained(tmp_path, content, message):
    if content:
        (tmp_path / "evenmind.json").write_text(content)
    with pytest.raises(EvenmindError, match=message):
        trained.describe(Model(trained=str(tmp_path)))


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr("evenmind.models.local.sources.find_spec", lambda _: None)
    with pytest.raises(EvenmindError, match=r"pip install .*\[local\]"):
        hf.describe(Model(hf="google/flan-t5-small"))
