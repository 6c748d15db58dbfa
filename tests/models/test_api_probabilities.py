import math

import pytest

from evenmind.models.completions import Token, label_probabilities

YES_NO = ("No", "Yes")
SEVERITY = ("Minimal", "Mild", "Severe")


def token(step):
    """A token from its text, or from its candidates' probabilities with the chosen one first."""
    shares = {step: 1.0} if isinstance(step, str) else step
    top = [Token(text, math.log(share)) for text, share in shares.items()]
    return Token(top[0].token, top[0].logprob, top)


@pytest.mark.parametrize(
    ("steps", "labels", "expected"),
    [
        ([{"Yes": 0.5, "YES": 0.1, " no": 0.2, "Not": 0.2}, {"No": 1.0}], YES_NO, (0.25, 0.75)),
        ([{"The": 0.6, "No": 0.3, "Yes": 0.1}], YES_NO, (0.75, 0.25)),
        (["**", {"No": 0.9, "Yes.": 0.1}], YES_NO, (0.9, 0.1)),
        (["<think>", "Yes", "</", "think>", "\n", {"No": 0.8, "Yes": 0.2}], YES_NO, (0.8, 0.2)),
        (
            [{"OUT": 0.5, "**": 0.5}, "PUT", ":", {" 1": 0.7, " 0": 0.3}],
            ("OUTPUT: 0", "OUTPUT: 1"),
            (0.3, 0.7),
        ),
        ([{"Mi": 0.8, "Sev": 0.2}, {"ld": 0.75, "nimal": 0.25}], SEVERITY, (0.2, 0.6, 0.2)),
        ([{"1": 0.5, "2": 0.5}, {"0": 0.8, ".": 0.2}], ("1", "2", "10"), (0.1, 0.5, 0.4)),
        ([{"1": 0.6, "2": 0.4}], ("1", "2", "10"), (0.6, 0.4, 0)),
    ],
)
def test_candidates_are_shared_among_the_labels(steps, labels, expected):
    assert label_probabilities([token(step) for step in steps], labels) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("steps", "labels"),
    [
        ([{"The": 0.9, "It": 0.1}, "Yes"], YES_NO),
        (["<think>", "Yes"], YES_NO),
        ([{"Severe": 0.6, "Mi": 0.4}], SEVERITY),
        ([{"Mi": 0.6, "Severe": 0.4}], SEVERITY),
    ],
)
def test_there_are_none_where_the_candidates_do_not_tell(steps, labels):
    assert label_probabilities([token(step) for step in steps], labels) is None
