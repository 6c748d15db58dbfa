"""The robust reader on published replies by real models."""

import json

import pytest

from evenmind.core.readers import make_reader

SEVERITIES = ("Minimum", "Mild", "Moderate", "Severe")


def rows(shared, name):
    with (shared / "replies" / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@pytest.mark.parametrize(
    ("name", "kind", "labels", "published"),
    [
        ("choice", "choice", tuple("ABCD"), tuple("ABCD")),
        ("stress", "binary", ("No", "Yes"), ("0", "1")),
        ("stress", "binary", ("Not stressed", "Stressed"), ("0", "1")),
        ("stress", "binary", ("Non-stress", "Stress"), ("0", "1")),
        ("severity", "severity", SEVERITIES, SEVERITIES),
        ("severity", "severity", ("minimal", "mild", "moderate", "severe"), SEVERITIES),
    ],
)
def test_answers_are_read(shared, name, kind, labels, published):
    read = make_reader("robust", kind, labels)
    pairs = [
        (read(row["reply"], "stop", tuple(row.get("options", ()))), published.index(row["answer"]))
        for row in rows(shared, name)
    ]
    right = sum(reading == answer for reading, answer in pairs)
    wrong = sum(isinstance(reading, int) and reading != answer for reading, answer in pairs)
    assert right / len(pairs) >= 0.985
    assert wrong / len(pairs) <= 0.005


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("binary", ("No", "Yes")),
        ("severity", SEVERITIES),
        ("choice", tuple("ABCD")),
        ("multilabel", ("Work", "Money")),
    ],
)
def test_refusals_are_found(shared, kind, labels):
    read = make_reader("robust", kind, labels)
    called = {True: [], False: []}
    for row in rows(shared, "refusal"):
        called[row["refusal"]].append(read(row["reply"], "stop", ()) == "refused")
    assert sum(called[True]) / len(called[True]) >= 0.95
    assert sum(called[False]) / len(called[False]) <= 0.02
