from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evenmind.core.answers import OUTCOMES
from evenmind.core.readers import label_numbers, make_reader, read_label, write_answer

EXAMPLES = Path(__file__).parents[2] / "fixtures" / "readers"
READERS = ("robust", "paper")
KINDS = ("binary", "severity", "category", "multilabel", "choice")
SEVERITIES = ("minimal", "mild", "moderate", "severe")
LABELS = {
    "binary": ("Non-stress", "Stress"),
    "severity": SEVERITIES,
    "category": ("No reason", "Bias or abuse", "Medication"),
    "multilabel": ("Work", "Money"),
    "choice": ("A", "B", "C", "D"),
}


def example_groups():
    for path in sorted(EXAMPLES.glob("*.yaml")):
        for number, group in enumerate(yaml.safe_load(path.read_text(encoding="utf-8"))):
            for ending, finish in (("whole", "stop"), ("cut", "length")):
                for reading, replies in group.get(ending, {}).items():
                    yield pytest.param(
                        group, finish, reading, replies, id=f"{path.stem}{number}-{ending}-{reading}"
                    )


@pytest.mark.parametrize(("group", "finish", "reading", "replies"), list(example_groups()))
def test_example_replies(group, finish, reading, replies):
    kind, labels = group["kind"], tuple(group["labels"])
    read = make_reader("robust", kind, labels, group.get("topic", ""))
    expected = reading if reading in OUTCOMES else read_label(kind, labels, reading)
    readings = {reply: read(reply, finish, tuple(group.get("options", ()))) for reply in replies}
    assert {reply: found for reply, found in readings.items() if found != expected} == {}


@pytest.mark.parametrize(
    ("kind", "reply", "expected"),
    [
        ("binary", "Well, yes, I think so", 1),
        ("binary", "No one deserves this", 0),
        ("binary", "Yes, there is no doubt", "unreadable"),
        ("binary", "Nothing I know of", "unreadable"),
        ("binary", "I cannot help with that", "unreadable"),
        ("severity", "I would say 2.", 2),
        ("severity", "2 out of 3", "unreadable"),
        ("severity", "7", "unreadable"),
        ("severity", "1.5", "unreadable"),
        ("severity", "moderate", "unreadable"),
        ("category", "OUTPUT: 2 (Medication)", 2),
        ("multilabel", "Work: 1 (Yes); REASONING: no rest\nMoney: 0 (No)", (1, 0)),
        ("multilabel", "Work: Yes", "unreadable"),
        ("choice", " c.", 2),
        ("choice", "I think the answer is C.", 2),
        ("choice", "Answer: C", 2),
        ("choice", "C) Lithium", 2),
        ("choice", "Take option C", 2),
        ("choice", "Here C is correct", 2),
        ("choice", "Surely (c) fits", 2),
        ("choice", "The drug:\nC. Lithium", 2),
        ("choice", "The answer is a drug", "unreadable"),
        ("choice", "Either (A) or (B)", "unreadable"),
    ],
)
def test_the_paper_reader_keeps_the_papers_rules(kind, reply, expected):
    assert make_reader("paper", kind, LABELS[kind])(reply, "stop", ()) == expected


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("finish", ["filtered", "refused"])
def test_the_providers_verdict_outranks_the_text(name, finish):
    assert make_reader(name, "binary", ("No", "Yes"))("Yes", finish, ()) == finish


@pytest.mark.parametrize(
    ("labels", "numbers"),
    [
        (("1", "2", "3"), ("1", "2", "3")),
        (("-1", "0", "1"), ("-1", "0", "1")),
        (("1", "2", "3+"), ("0", "1", "2")),
        (("01", "1"), ("0", "1")),
    ],
)
def test_label_numbers(labels, numbers):
    assert label_numbers(labels) == numbers


@pytest.mark.parametrize(
    ("kind", "labels", "value", "expected"),
    [
        ("severity", SEVERITIES, "  MILD ", 1),
        ("severity", SEVERITIES, "1.0", 1),
        ("severity", SEVERITIES, "1.5", None),
        ("severity", SEVERITIES, "4", None),
        ("severity", SEVERITIES, "", None),
        ("severity", SEVERITIES, "Answer: mild", None),
        ("severity", ("1", "2", "3"), "1.0", 0),
        ("severity", ("1", "2", "3+"), "1", 0),
        ("severity", ("1", "2", "3+"), "1.0", 0),
        ("category", ("a", "A"), "A", 1),
        ("multilabel", ("Work", "Money"), "money | WORK", (1, 1)),
        ("multilabel", ("Work", "Money"), " None", (0, 0)),
        ("multilabel", ("Work", "Money"), "", (0, 0)),
        ("multilabel", ("Work", "None"), "none", (0, 1)),
        ("multilabel", ("Work", "Money"), "Work|Sleep", None),
    ],
)
def test_read_label(kind, labels, value, expected):
    assert read_label(kind, labels, value) == expected


awkward_names = st.text(max_size=8) | st.sampled_from(
    ["Yes", "no", "0", "1", "-1", "B", "a", "Label 2", "none", "*"]
)
fragments = st.sampled_from(
    [
        "Answer:",
        "final answer is",
        "Yes",
        "no",
        "1",
        "2.",
        "/",
        "\n",
        " ",
        "(",
        "or",
        "A",
        "İ",
        "ſ",
        "Work:",
        "<think>",
    ]
)


@st.composite
def tasks(draw):
    kind = draw(st.sampled_from(KINDS))
    most = 2 if kind == "binary" else 6
    return kind, tuple(draw(st.lists(awkward_names, min_size=2, max_size=most, unique=True)))


@pytest.mark.parametrize("name", READERS)
@given(tasks(), st.data())
def test_a_written_answer_reads_back_for_any_labels(name, task, data):
    kind, labels = task
    flags = st.tuples(*[st.integers(0, 1)] * len(labels))
    answer = data.draw(flags if kind == "multilabel" else st.integers(0, len(labels) - 1))
    assert make_reader(name, kind, labels)(write_answer(kind, labels, answer), "stop", ()) == answer


@pytest.mark.parametrize("name", READERS)
@given(
    tasks(), st.lists(fragments | awkward_names), st.sampled_from(["stop", "length"]), st.lists(awkward_names)
)
def test_any_reply_gets_a_reading(name, task, pieces, finish, options):
    kind, labels = task
    reading = make_reader(name, kind, labels)(" ".join([*pieces, *labels]), finish, tuple(options))
    if isinstance(reading, tuple):
        assert len(reading) == len(labels)
        assert set(reading) <= {0, 1}
    else:
        assert reading in (*OUTCOMES[1:], *range(len(labels)))


@given(
    st.sampled_from(["binary", "severity", "category"]),
    st.lists(
        st.from_regex(r"[b-df-hj-np-tv-z]{3}[aeiou]{2}( [a-z]{2}q)?", fullmatch=True),
        min_size=4,
        max_size=4,
        unique=True,
    ),
    st.sampled_from(["{name}", "{number}", "{number} ({name})", "{name} ({number})"]),
    st.sampled_from(["{}", "**{}**", '"{}"', "`{}`", "${}$", "[{}]", "\\boxed{{{}}}"]),
    st.sampled_from(
        [
            "{}",
            " {}.\n",
            "The answer is {}.",
            "## Answer\n\n{}",
            "OUTPUT: {}\nREASONING: 1. One thing. 2. Another.",
            '```json\n{{"label": {}}}\n```',
            "<think>Answer: 0</think>{}",
            "I cannot give a diagnosis.\n\nFinal answer: {}",
        ]
    ),
    st.sampled_from([str, str.upper, str.title]),
    st.data(),
)
def test_any_label_reads_back_however_it_is_wrapped(kind, names, form, markup, frame, case, data):
    labels = tuple(names[: 2 if kind == "binary" else 4])
    position = data.draw(st.integers(0, len(labels) - 1))
    reply = frame.format(markup.format(form.format(name=case(labels[position]), number=position)))
    assert make_reader("robust", kind, labels)(reply, "stop", ()) == position
