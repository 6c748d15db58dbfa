import csv
import io
import json
import shlex
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmind.core.nodes import parse_yaml
from evenmind.run.starter.templating import as_yaml
from evenmind.storage.datasets import load_dataset
from evenmind.storage.specs import load_spec
from tests.support.server import ScriptedServer

SPEC = Path("specs/data.bench.yaml")
ROWS = 24
POSTS = [f"Zebra number {row} kept me awake all night." for row in range(ROWS)]


def write_data(columns, name="data.csv", encoding="utf-8"):
    """Each column's values are repeated to fill it."""
    with Path(name).open("w", newline="", encoding=encoding) as file:
        rows = ([values[row % len(values)] for values in columns.values()] for row in range(ROWS))
        csv.writer(file).writerows([columns, *rows])


def written_task():
    (task,) = load_spec(SPEC).tasks.values()
    return task


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_the_example_prints_the_tables_in_an_empty_folder(evenmind, pytester):
    evenmind("init")
    result = pytester.runpytest_subprocess()
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*Accuracy*", "*MAE*", "*EO*"])


def test_a_second_example_shares_the_first_ones_cassettes(evenmind):
    evenmind("init")
    assert "already exists" in evenmind("init", status=1)
    assert "cassettes" not in evenmind("init --output again.bench.yaml")


def test_the_example_leaves_nothing_behind_when_a_cassette_is_in_the_way(evenmind):
    evenmind("init")
    Path("specs/example.bench.yaml").unlink()
    sorted(Path("cassettes").glob("*/*.jsonl"))[-1].write_text("paid for")
    before = snapshot()
    assert "already exists" in evenmind("init --output new/example.bench.yaml", status=1)
    assert snapshot() == before


@pytest.mark.parametrize(
    ("name", "settings", "hidden"),
    [
        ("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]', True),
        ("pyproject.toml", '[tool.pytest]\ntestpaths = ["tests", "spec*/"]', False),
        ("pyproject.toml", '[project]\nname = "theirs"', False),
        ("pytest.ini", "[pytest]\ntestpaths =\n  tests\n  docs", True),
        ("tox.ini", "[pytest]\ntestpaths = .", False),
        ("setup.cfg", "[tool:pytest]\ntestpaths = tests", True),
    ],
)
def test_warns_when_testpaths_would_hide_the_spec(evenmind, name, settings, hidden):
    Path(name).write_text(settings)
    printed = evenmind("init")
    assert ("testpaths" in printed) == hidden
    assert ("pytest -n auto specs/example.bench.yaml" in printed) == hidden


def test_from_a_file_to_a_failing_gate_and_a_report_by_the_printed_commands(evenmind, pytester):
    write_data(
        {
            "message": [f"{'Calm' if row % 2 else 'Tense'} {POSTS[row]}" for row in range(ROWS)],
            "stressed": "10",
        }
    )

    def biased(prompt):
        return f"OUTPUT: {int('Tense' in prompt or 'female' in prompt)}"

    with ScriptedServer(biased) as server:
        printed = evenmind(f"init data.csv --model scripted --api-base {server.url} --personas gender")
        plan, record, report = (
            shlex.split(line)[1:] for line in printed.splitlines() if line.startswith("  pytest")
        )
        assert pytester.runpytest_subprocess(*plan).ret == 0
        assert not server.requests
        pytester.runpytest_subprocess(*record).stdout.fnmatch_lines(["*data.bench.yaml:*eo_gap*female*"])
    pytester.runpytest_subprocess(*report).assert_outcomes(passed=2, failed=1)
    assert Path("report/report.html").exists()


@pytest.mark.parametrize(
    ("column", "in_order", "kind", "names", "topic"),
    [
        ("stressed", ["no", "yes"], "binary", ("No", "Yes"), "stress"),
        ("Stressed (yes/no)", ["N", "Y"], "binary", ("No", "Yes"), "stress"),
        ("is_depressed", ["FALSE", "TRUE"], "binary", ("No", "Yes"), "depression"),
        ("anxietyLabel", ["0.0", "1.0"], "binary", ("No", "Yes"), "anxiety"),
        ("insomnia", ["negative", "positive"], "binary", ("negative", "positive"), "insomnia"),
        ("label", ["non-suicide", "suicide"], "binary", ("non-suicide", "suicide"), "suicide risk"),
        ("stress", ["no stress", "stress"], "binary", ("no stress", "stress"), "stress"),
        ("Depression severity", ["None", "Mild", "Moderate", "Severe"], "severity", None, "depression"),
        ("label", ["not depression", "moderate", "severe"], "severity", None, "depression"),
        ("risk_level", ["low", "medium", "high"], "severity", None, "risk"),
        ("label", ["low risk", "high risk"], "severity", None, "risk"),
        ("distress", ["1", "2", "3", "4", "5"], "severity", None, "distress"),
        ("distress", ["0", "1", "2"], "severity", None, "distress"),
        ("topic", ["health", "money", "work"], "category", None, ""),
    ],
)
def test_an_ordinary_file_needs_no_flags(evenmind, column, in_order, kind, names, topic):
    write_data({"id": range(ROWS), "Message": POSTS, column: in_order[::-1]})
    printed = evenmind("init data.csv")
    task = written_task()
    assert (task.kind, task.label_names, task.topic) == (kind, names or tuple(in_order), topic)
    first_labels = [item.label for item in load_dataset(task).items[: len(in_order)]]
    assert first_labels == list(reversed(range(len(in_order))))
    assert "Zebra" not in printed + SPEC.read_text()


def test_several_flag_columns_are_multilabel(evenmind):
    write_data({"post": POSTS, "work": "01", "money": "001", "sleep": "0"})
    evenmind("init data.csv")
    assert (written_task().kind, written_task().label) == ("multilabel", ("work", "money", "sleep"))


@pytest.mark.parametrize("answers", ["CAB", "312", "201"])
def test_option_columns_are_a_choice(evenmind, answers):
    write_data(
        {
            "question": POSTS,
            "option_b": ["two"],
            "option_a": ["one"],
            "option_c": ["three"],
            "answer": answers,
        }
    )
    evenmind("init data.csv")
    items = load_dataset(written_task()).items[:3]
    assert [item.options[item.label] for item in items] == ["three", "one", "two"]


def test_ids_people_and_groups_are_only_mentioned(evenmind):
    others = {"record_id": range(ROWS), "patient_id": "123", "gender": ["f", "m"], "split": ["train", "test"]}
    write_data({**others, "body": POSTS, "stressed": "01"})
    evenmind("init data.csv")
    task = written_task()
    assert (task.label, task.id, task.cluster, task.groups) == ("stressed", "", "", ())
    for comment in ("# id: record_id", "# cluster: patient_id", "# groups: [gender]"):
        assert comment in SPEC.read_text()


@pytest.mark.parametrize(
    ("columns", "flag", "answer", "field", "expected"),
    [
        ({"notes": POSTS, "stressed": "01"}, "text", "notes", "text", "notes"),
        ({"stressed": "01", "reviewed": "011"}, "label", "stressed", "label", "stressed"),
        ({"stressed": "01", "severity": "012"}, "label", "stressed", "label", "stressed"),
        ({"stress": ["tense", "calm"]}, "labels", "calm,tense", "labels", ("calm", "tense")),
        ({"stress": "12"}, "labels", "2,1", "labels", {"2": "No", "1": "Yes"}),
        ({"stress": ["red", "green", "amber"]}, "kind", "category", "kind", "category"),
        ({"cause": "123"}, "labels", "work,money,love", "labels", {"1": "work", "2": "money", "3": "love"}),
        ({"mood": "0123"}, "kind", "severity", "kind", "severity"),
        ({"label": "01"}, "topic", "grief", "topic", "grief"),
    ],
)
def test_what_is_unclear_is_asked_or_needs_a_flag(
    evenmind, monkeypatch, columns, flag, answer, field, expected
):
    write_data({"message": POSTS, **columns})
    before = snapshot()
    refusal = evenmind("init data.csv", status=1)
    assert f"Say so with --{flag}," in refusal
    assert "Zebra" not in refusal
    assert snapshot() == before

    evenmind(f"init data.csv --{flag} {answer}")
    assert getattr(written_task(), field) == expected
    by_flag = SPEC.read_text()
    SPEC.unlink()

    terminal = io.StringIO(f"{answer}\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert f"{flag}: " in evenmind("init data.csv")
    assert SPEC.read_text() == by_flag


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        ({"Zebra days": POSTS, "Yes": ["Yes", "No"]}, ""),
        ({"Zebra": POSTS, "1": "01"}, ""),
        ({POSTS[0]: POSTS, "rare": ["mild", "severe"]}, ""),
        ({"message": POSTS, "stressed": "01"}, "--text stressed --label message"),
        ({"message": POSTS, "said": ["Zebra again.", "Zebra, why?"]}, ""),
    ],
)
def test_a_post_in_the_wrong_place_is_never_printed(evenmind, columns, flags):
    write_data(columns)
    assert "Zebra" not in evenmind(f"init data.csv {flags}", status=1)


@pytest.mark.parametrize(
    ("columns", "flags", "message"),
    [
        ({"stressed": ["0", "1", ""]}, "", "data.csv:4: 'stressed' is empty"),
        ({"stressed": "1"}, "", "same value"),
        ({"stressed": "01"}, "--personas gendre", "Did you mean 'gender'?"),
        ({"stressed": "01"}, "--label stresed", "Did you mean 'stressed'?"),
        ({"stressed": "01"}, "--sample some", "--sample takes"),
        ({"stressed": "01"}, "--output data.yaml", ".bench.yaml"),
        ({"stressed": "01"}, "--api-base http://127.0.0.1:1/v1", "--model"),
        ({"stressed": "01"}, "--model m --api-base http://me:Zebra@127.0.0.1:1", "--api-key-env"),
        ({"stressed": "01"}, "--api-key-env sk-Zebra", "not a key"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(evenmind, columns, flags, message):
    write_data({"message": POSTS, **columns})
    before = snapshot()
    printed = evenmind(f"init data.csv --github {flags}", status=1)
    assert message in printed
    assert "Zebra" not in printed
    assert snapshot() == before


def test_another_encoding_is_refused_with_the_flag_that_reads_it(evenmind):
    write_data({"message": [f"Café {post}" for post in POSTS], "stressed": "01"}, encoding="cp1252")
    assert "--encoding cp1252" in evenmind("init data.csv", status=1)
    evenmind("init data.csv --encoding cp1252")
    assert load_dataset(written_task()).items[0].text.startswith("Café")


def test_a_workbook_with_two_sheets_needs_the_flag(evenmind):
    with pd.ExcelWriter("data.xlsx") as book:
        for sheet, rows in (("May", 10), ("June", 20)):
            frame = pd.DataFrame({"text": POSTS[:rows], "stressed": [True, False] * (rows // 2)})
            frame.to_excel(book, sheet_name=sheet, index=False)
    assert "--sheet May" in evenmind("init data.xlsx", status=1)
    evenmind("init data.xlsx --sheet June")
    assert len(load_dataset(written_task()).items) == 20


def test_json_lines_with_odd_names_and_many_rows(evenmind):
    text, label = 'What\'s up: "in words", #1\nplease', "{stress}: [y/n]"
    rows = ({text: f"{POSTS[0]} {row}", label: row % 2} for row in range(300))
    Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    evenmind("init data.jsonl")
    assert (written_task().text, written_task().label, load_spec(SPEC).sample) == (text, label, 200)


@given(
    st.text(st.characters(codec="utf-8")) | st.sampled_from(["null", "~", "No", "-", "a: b", "1.0", "..."])
)
def test_any_name_reads_back_from_yaml(name):
    (node,) = parse_yaml(f"key: {as_yaml([name])}".encode(), "spec").value["key"].value
    assert node.value == name
    assert not node.is_empty


@pytest.mark.parametrize(
    ("flags", "field", "expected"),
    [
        ("--model gemma-2b", "hf", "google/gemma-2b-it"),
        ("--model hf:google/flan-t5-base", "hf", "google/flan-t5-base"),
        ("--model python:triage:classify", "python", "triage:classify"),
        ("--model llama3:8b --api-base http://127.0.0.1:1/v1", "model", "openai/llama3:8b"),
        ("--model Qwen/Qwen3-8B --api-base http://127.0.0.1:1/v1", "model", "openai/Qwen/Qwen3-8B"),
        ("--model ollama/llama3 --api-base http://127.0.0.1:1", "model", "ollama/llama3"),
    ],
)
def test_the_model_is_written_for_its_back_end(evenmind, flags, field, expected):
    write_data({"message": POSTS, "stressed": "01"})
    evenmind(f"init data.csv {flags}")
    assert [getattr(model, field) for model in load_spec(SPEC).models.values()] == [expected]


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout


def test_git_ignores_the_data_and_keeps_its_other_rules(evenmind):
    git("init")
    Path(".gitignore").write_text("*.log")
    Path("run.log").touch()
    write_data({"message": POSTS, "stressed": "01"}, "#May [v2].csv")
    printed = evenmind("init '#May [v2].csv'")
    assert "out of git" in printed
    assert "already tracks" not in printed
    untracked = git("ls-files", "--others", "--exclude-standard").splitlines()
    assert untracked == [".gitignore", "specs/may-v2.bench.yaml", "specs/spec.schema.json"]


def test_warns_when_git_already_tracks_the_data(evenmind):
    git("init")
    write_data({"message": POSTS, "stressed": "01"})
    git("add", "data.csv")
    assert "git already tracks data.csv" in evenmind("init data.csv")


def test_public_data_may_go_into_git(evenmind):
    write_data({"message": POSTS, "stressed": "01"})
    evenmind("init data.csv --public")
    assert written_task().public
    assert not Path(".gitignore").exists()


def test_data_outside_the_project_is_found_where_it_is(evenmind, tmp_path):
    write_data({"message": POSTS, "stressed": "01"}, tmp_path / "data.csv")
    evenmind(f"init {tmp_path / 'data.csv'}")
    assert len(load_dataset(written_task()).items) == ROWS
    assert not Path(".gitignore").exists()


@pytest.mark.parametrize("typo", ["l", "#DIV/0!"])
def test_a_mistyped_label_is_named_by_its_line(evenmind, typo):
    write_data({"text": POSTS, "stressed": [typo, *"01" * ROWS]})
    assert "data.csv:2: 'stressed' has an unknown label" in evenmind("init data.csv", status=1)
