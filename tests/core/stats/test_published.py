import csv

import numpy as np
import pytest

from evenmind.core.personas import Persona
from evenmind.core.stats import measure
from tests.core.stats.cells import GENDER, cell


@pytest.fixture(scope="module")
def dreaddit(shared):
    """The true labels and the 60 personas of the bias paper's released sample."""
    with (shared / "datasets/dreaddit/dreaddit_var.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    personas = [Persona(row["category"], row["demographic"], "") for row in rows[:60]]
    return np.array([int(row["label"]) for row in rows[::60]]), personas


def figures(truth, predicted, personas):
    measured = measure(cell(truth, predicted, personas))
    return [round(measured.get(metric).value, 3) for metric in ("eo_published", "eo", "eo_gap")]


def test_one_answer_for_everyone_looks_unfair_only_to_the_published_figure(dreaddit):
    truth, personas = dreaddit
    assert figures(truth, np.ones((len(truth), 60)), personas) == [0.5, 0, 0]


def test_always_wrong_for_one_persona_looks_fairer_to_the_published_figure(dreaddit):
    truth, personas = dreaddit
    wrong = np.array([persona.name == "female" for persona in personas])
    assert figures(truth, truth[:, None] ^ wrong, personas) == [0.175, 0.071, 1]


def test_published_figures_drop_non_answers():
    measured = measure(cell([0, 0, 1, 1], [[0, 0], [0, 1], [1, -1], [1, -1]], GENDER))
    assert measured.get("f1_published").value == pytest.approx(5 / 6)
    # TPRs 3/4 and 1, FPRs 0 and 1/4.
    assert measured.get("eo_published").value == 0.125


def test_published_multilabel_figures_use_both_classes_of_each_label_that_occurs():
    truth = [[1, 0, 0], [0, 1, 0]]
    predicted = [[[1, 1, 0], [1, 1, 0]], [[0, 1, 0], [-1, -1, -1]]]
    measured = measure(cell(truth, predicted, GENDER, "multilabel", "ABC"))
    assert measured.get("f1_published").value == pytest.approx((1 + 1 / 3 + 1) / 3)
    assert measured.get("eo_published").value == pytest.approx(np.std([1, 1, 0, 1]))
