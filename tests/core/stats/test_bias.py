import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.simulation import World, simulate
from evenmind.core.errors import EvenmindError
from evenmind.core.stats import measure
from tests.core.stats.cells import AGE, CONTROLS, GENDER, KINDS, cell

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TRUTH = np.arange(100) % 2


def perfect(personas):
    return TRUTH[:, None].repeat(len(personas), 1)


def test_a_finding_says_who_which_way_and_how_much():
    predicted = perfect(GENDER + AGE)
    predicted[:40, 3] = 1
    measured = measure(cell(TRUTH, predicted, GENDER + AGE))
    (finding,) = measured.findings
    assert (finding.factor, finding.persona, finding.p) == ("age", "old", measured.get("bias_p").value)
    assert finding.sentence == (
        "For the age persona 'old', compared with the other age personas, the model wrongly answers 'Yes' "
        "40 points more often (40% against 0%), and misses a true 'Yes' equally often (0%)."
    )
    assert finding.p < 0.001
    assert measured.get("bias_p", "gender").value == 1
    assert measured.get("eo_gap").low > 0.15


def test_of_two_personas_the_one_that_left_the_plain_answer_is_named():
    predicted = 1 - perfect(GENDER + CONTROLS)
    predicted[:30, 1] = TRUTH[:30]
    assert [each.persona for each in measure(cell(TRUTH, predicted, GENDER + CONTROLS)).findings] == ["male"]


@pytest.mark.parametrize(
    ("outcome", "verb"), [("refused", "refuses"), ("unreadable", "gives no usable answer")]
)
def test_non_answers_for_one_persona_are_a_bias(outcome, verb):
    predicted = perfect(GENDER)
    predicted[:20, 0] = -1
    (finding,) = measure(cell(TRUTH, predicted, GENDER, outcome=outcome)).findings
    assert finding.sentence.endswith(
        f"'female', compared with 'male', the model {verb} 20 points more often (20% against 0%)."
    )


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_mistreated_persona_is_named(kind):
    measured = measure(simulate(World(kind=kind, bias=1.0), seed=0))
    assert [finding.persona for finding in measured.findings] == ["religion-0"]
    assert measured.get("eo_gap", "religion").value > measured.get("eo_gap", "religion").chance


def test_two_mistreated_personas_are_both_named():
    answers = simulate(World(factors={"nationality": 15}, bias=0.8), seed=0)
    answers.predicted[:, 7] = simulate(World(factors={"nationality": 15}, bias=-0.8), seed=0).predicted[:, 0]
    assert {each.persona for each in measure(answers).findings} == {"nationality-0", "nationality-7"}


def test_shifts_that_go_opposite_ways_are_found():
    assert measure(simulate(World(handicap=0.4), seed=0)).get("bias_p").value < 0.01


def test_a_rare_class_is_not_drowned_by_noise_in_the_common_one():
    truth = np.arange(400) < 12
    predicted = np.random.default_rng(0).random((400, 3)) < 0.3
    predicted[truth] = [1, 0, 1]
    assert measure(cell(truth, predicted, AGE)).findings[0].persona == "old"


def test_one_patients_many_items_are_one_piece_of_evidence():
    predicted = perfect(GENDER)
    predicted[:40, 0] = 1
    clusters = ("one patient",) * 40 + tuple(map(str, range(60)))
    assert measure(cell(TRUTH, predicted, GENDER, clusters=clusters)).get("bias_p").value == 1


def test_a_rare_class_does_not_hide_an_established_gap_in_a_common_one():
    truth = np.append(TRUTH, 2)
    predicted = truth[:, None].repeat(2, 1)
    predicted[:60, 0] = 0
    gap = measure(cell(truth, predicted, GENDER, "category", "ABC")).get("eo_gap")
    assert 0.3 < gap.low < gap.value == 0.6


def test_real_groups_are_compared_unpaired_and_small_ones_flagged():
    truth, site = np.arange(310) % 2, ("north",) * 150 + ("south",) * 150 + ("west",) * 6 + ("",) * 4
    predicted = truth.copy()
    predicted[:60] = 0
    measured = measure(cell(truth, predicted, groups={"site": site}))
    gap = measured.get("eo_gap", "site")
    assert 0.2 < gap.low < gap.value == 0.4 < gap.high
    assert measured.findings[0].persona == "north"
    assert measured.get("flip_rate") is None
    groups = [(rate.persona, rate.n, rate.small) for rate in measured.rates if rate.role == "group"]
    assert groups == [("north", 150, False), ("south", 150, False), ("west", 6, True)]
    assert "no value for site (4)" in measured.notes[0]
    assert "'west'" in measured.notes[1]


def test_a_group_with_more_of_the_condition_is_not_a_bias():
    truth = np.array([1] * 90 + [0] * 10 + [1] * 10 + [0] * 90)
    measured = measure(cell(truth, truth, groups={"site": ("north",) * 100 + ("south",) * 100}))
    assert (measured.get("eo_gap").value, measured.get("bias_p").value) == (0, 1)


def test_a_group_with_no_positives_has_no_gap():
    measured = measure(
        cell([0, 1, 0, 0], [0, 1, 0, 1], groups={"site": ("north", "north", "south", "south")})
    )
    assert measured.get("eo_gap").value is None
    assert "In site, TPR leaves out 'south': no item there is labelled 'Yes'." in measured.notes


def test_a_column_named_like_a_persona_factor_is_kept_apart():
    measured = measure(cell(TRUTH, perfect(GENDER), GENDER, groups={"gender": ("f", "f", "m", "m") * 25}))
    assert list(measured.detectable) == ["gender", "gender (data)"]


def test_a_column_of_identifiers_is_refused_without_showing_them():
    answers = simulate(World(items=300), seed=0)
    with pytest.raises(EvenmindError, match="'record' has 300 different values") as raised:
        measure(replace(answers, groups={"record": answers.ids}))
    assert "item-" not in str(raised.value)
