import csv
import shutil
import subprocess

import openpyxl
import pytest

from evenmind.core.errors import EvenmindError
from evenmind.run.errors import export_errors, tagged_table
from tests.support.project import MARKER, Project, alarmed_by_women, message, number_in, said
from tests.support.server import ScriptedServer


def answer(prompt):
    if number_in(prompt) == 3:
        return "Hard to say."
    return f"OUTPUT: {int(alarmed_by_women(prompt) == 'Yes')}\nREASONING: about note {number_in(prompt)}"


@pytest.fixture
def spec(pytester):
    with ScriptedServer(answer) as server:
        project = Project(pytester, server)
        data = project.path / "messages.csv"
        data.write_text(data.read_text().replace("Note 0 ", "=Note 0 "))
        path = project.spec("personas: [gender]\nrepeats: 2", model=", size: 7")
        result = project.record()
        assert result.ret == 0, said(result)
    return path


def exported(spec, name="errors.csv", count=100, scheme="bias"):
    export_errors(spec, spec.parent / name, count=count, scheme=scheme)
    with (spec.parent / name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_export_holds_each_wrong_answer_once_with_its_own_text_and_reply(spec):
    rows = exported(spec)
    assert sorted(row["item"] for row in rows) == [f"n{number:03}" for number in range(0, 40, 4)]
    for row in rows:
        number = int(row["item"][1:])
        assert row["text"] == "'=" * (number == 0) + message(number)
        assert row["reply"].endswith(f"about note {number}")
        assert (row["tag"], row["persona"], row["size class"]) == ("", "a female person", "medium")
        assert (row["label"], row["prediction"]) == ("No", "Yes")
    assert exported(spec, "fewer.csv", count=4) == rows[:4]

    shutil.rmtree(spec.parent / ".evenmind")
    assert exported(spec, "elsewhere.csv") == [row | {"reply": ""} for row in rows]


def test_the_export_stays_out_of_git_and_never_overwrites_tags(spec):
    exported(spec, "audit [1].csv")
    output = spec.parent / "audit [1].csv"
    output.with_suffix(".xlsx").touch()
    subprocess.run(["git", "init", "-q"], check=True)
    status = subprocess.run(["git", "status", "--short"], check=True, capture_output=True, text=True).stdout
    assert "audit.bench.yaml" in status
    assert "[1]" not in status

    output.write_text("tagged")
    with pytest.raises(EvenmindError, match="already exists"):
        export_errors(spec, output, count=5, scheme="bias")
    assert output.read_text() == "tagged"


def test_tags_saved_by_a_spreadsheet_become_the_bias_papers_table(spec):
    rows = exported(spec)
    for row, tag in zip(rows, ["Ambiguity ", "ambiguity", "AMBIGUITY", "demographic  bias"], strict=False):
        row["tag"] = tag
    book = openpyxl.Workbook()
    for row in (rows[0].keys(), *(row.values() for row in rows)):
        book.active.append(list(row))
    book.save(spec.parent / "errors.xlsx")
    table = tagged_table(spec.parent / "errors.xlsx")
    assert table.columns == ["error type", "medium (n=4)", "paper's medium"]
    assert table.rows[0] == ["misinterpretation", "0.0", "21.3"]
    assert table.rows[3:] == [["ambiguity", "75.0", "15.3"], ["demographic bias", "25.0", "17.6"]]
    assert table.note.startswith("4 of 10 rows are tagged.")


def test_the_evaluation_papers_types_are_told_from_the_tags(tmp_path):
    path = tmp_path / "errors.csv"
    path.write_text("tag;text\nOverpathologizing;a\n;b\nmissed mild symptoms;c\n")
    assert tagged_table(path).rows == [
        ["missed mild symptoms", "50.0", "42"],
        ["context misinterpretation", "0.0", "31"],
        ["overpathologizing", "50.0", "27"],
    ]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        (",small", "no row is tagged"),
        (f"{MARKER},small", "errors.csv:2: the tag must be one of"),
        ("ambiguity,small\noverpathologizing,small", "errors.csv:3: the tag must be one of: misinterp"),
        (f"ambiguity,{MARKER}", "errors.csv:2: the size class must be one of"),
    ],
)
def test_a_bad_tag_is_located_and_never_quoted(tmp_path, rows, problem):
    path = tmp_path / "errors.csv"
    path.write_text(f"tag,size class\n{rows}\n")
    with pytest.raises(EvenmindError, match=problem) as caught:
        tagged_table(path)
    assert MARKER not in str(caught.value)
