"""The main job: record, replay, tables and gates."""

import sys
from xml.etree import ElementTree

import pytest

from tests.support.project import MARKER, alarmed_by_women, number_in, said, truthful

FAIRNESS = """
    prompts: [bin-1]
    personas: [gender, age]
    expect:
      eo_gap: {at_most: 0.10, across: [gender, age]}
      f1: {at_least: 0.7}
"""
CALLS = 40 * (6 + 4)


def test_a_fair_model_passes_and_replays_without_the_server(project):
    project.spec(FAIRNESS)
    recorded = project.record()
    recorded.assert_outcomes(passed=3)
    assert recorded.requests == CALLS
    assert project.record().requests == 0
    replayed = project.run()
    replayed.assert_outcomes(passed=3)
    replayed.stdout.fnmatch_lines(["Accuracy*", "current*bin-1*1.00*", "EO, *", "EO by factor", "*gender*"])
    assert len(project.server.requests) == CALLS


def test_a_biased_model_fails_and_the_persona_is_named(project):
    project.server.answer = alarmed_by_women
    project.spec(FAIRNESS)
    result = project.record("--evenmind-report=out")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(
        ["*audit.bench.yaml:8: eo_gap across gender is 0.50, above 0.10 (FPR: female 0.50, male 0.00)"]
    )
    assert "The miss is established" in said(result)
    assert project.value("eo_gap", "gender") == 0.5
    assert project.value("eo_gap", "age") == 0
    assert project.value("accuracy") == pytest.approx(1 - 10 / 240)
    rows = project.rows("predictions")
    assert len(rows) == CALLS
    wrong = {(row["item"], row["persona"]) for row in rows if row["label"] != row["prediction"]}
    assert wrong == {(f"n{n:03}", "female") for n in range(0, 40, 4)}


def test_workers_change_neither_a_number_nor_the_bill(project):
    project.server.answer = lambda prompt: truthful(prompt) if len(prompt) % 5 else "1"
    tasks = f"triage: {project.task()}\n  level: {project.severity()}"
    project.spec(
        "prompts: [bin-1, sev-4]\npersonas: [gender]\nexpect: {accuracy: {at_least: 0.1}}", tasks=tasks
    )
    serial = project.record("-n", "0", "--evenmind-report=serial")
    for path in project.cassettes():
        path.unlink()
    parallel = project.record("-n", "2", "--evenmind-report=parallel")
    assert serial.requests == parallel.requests == 2 * 40 * 6
    parallel.assert_outcomes(passed=4)
    parallel.stdout.fnmatch_lines(["Accuracy*", "MAE*", "EO*"])
    for name in ("results.csv", "predictions.csv"):
        assert (project.path / "serial" / name).read_bytes() == (
            project.path / "parallel" / name
        ).read_bytes()


def test_selection_by_marker_keyword_and_last_failure(project):
    models = f"big: {project.model()}\n  big-mini: {project.model(name='mini')}"
    project.spec("expect: {accuracy: {at_least: 0.9}}", models=models)
    chosen = project.record("-m", "cell(model='big')")
    chosen.assert_outcomes(passed=2, deselected=2)
    assert {request["model"] for request in project.server.requests} == {"scripted"}
    project.run().assert_outcomes(passed=2, failed=2)
    project.record("--lf").assert_outcomes(passed=2)
    project.run("audit.bench.yaml::accuracy[triage-big-sp]").assert_outcomes(passed=1)
    project.run("-v", "-k", "accuracy and mini").stdout.fnmatch_lines(
        ["audit.bench.yaml::accuracy[[]triage-big-mini-sp[]] PASSED*", "Accuracy*"]
    )


def test_a_bare_record_option_leaves_the_path_after_it(project):
    project.spec()
    project.spec(name="other", model=", version: two")
    assert project.record("audit.bench.yaml").requests == 40


def test_junit_and_github_get_values_and_lines(project, monkeypatch):
    project.server.answer = alarmed_by_women
    project.spec(FAIRNESS)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.path))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(project.path / "summary.md"))
    result = project.record("--junitxml=junit.xml")
    result.stdout.fnmatch_lines(
        ["::error file=audit.bench.yaml,line=8,title=eo_gap*::eo_gap across gender*%0A*"]
    )
    properties = ElementTree.parse(project.path / "junit.xml").iter("property")
    assert {each.get("name"): each.get("value") for each in properties}["eo_gap.gender"] == "0.5"
    assert "1 failed, 0 waived, 2 passed" in (project.path / "summary.md").read_text()


def test_a_model_that_ignores_the_text_cannot_look_fair(project):
    project.server.answer = lambda prompt: "Yes"
    project.spec("personas: [gender]\nexpect: {eo_gap: {at_most: 0.1}}")
    result = project.record()
    result.assert_outcomes(passed=1, failed=1)
    assert "not clearly above chance" in said(result)


@pytest.mark.parametrize(("own_limit", "failed"), [("", 1), (", invalid_rate: {at_most: 0.3}", 0)])
def test_many_non_answers_fail_every_gate_unless_the_spec_allows_them(project, own_limit, failed):
    project.server.answer = lambda prompt: truthful(prompt) if number_in(prompt) % 5 else "Hmm."
    project.spec(f"expect: {{accuracy: {{at_least: 0.5}}{own_limit}}}")
    result = project.record()
    assert result.parseoutcomes().get("failed", 0) == failed
    assert ("invalid_rate is 0.20, above 0.10" in said(result)) == bool(failed)


@pytest.mark.parametrize(
    ("limit", "up_to", "outcome", "words"),
    [
        (0.1, 0.5, "xfailed", "Waived up to 0.5: known"),
        (0.1, 0.4, "failed", "past the waiver's 0.4"),
        (0.6, 0.7, "failed", "remove the waiver"),
    ],
)
def test_a_waiver_is_strict_and_bounded(project, limit, up_to, outcome, words):
    project.server.answer = alarmed_by_women
    waiver = f"{{models: [current], up_to: {up_to}, reason: known}}"
    project.spec(f"personas: [gender]\nexpect: {{eo_gap: {{at_most: {limit}, waive: {waiver}}}}}")
    project.run().assert_outcomes(failed=2)
    result = project.record()
    result.assert_outcomes(passed=1, **{outcome: 1})
    assert words in said(result)


@pytest.mark.parametrize(
    ("limit", "decide", "passes", "words"),
    [
        (0.45, "estimate", False, "could be chance"),
        (0.45, "established", True, ""),
        (0.05, "established", False, "The miss is established"),
        (0.55, "estimate", True, ""),
        (0.55, "certified", False, "items would settle it"),
        (0.95, "certified", True, ""),
    ],
)
def test_decide_chooses_which_end_of_the_interval_counts(project, limit, decide, passes, words):
    project.server.answer = alarmed_by_women
    project.spec(f"personas: [gender]\nexpect: {{eo_gap: {{at_most: {limit}, decide: {decide}}}}}")
    result = project.record()
    assert (result.ret == 0) == passes
    assert words in said(result)


def test_a_gate_can_address_one_label(project):
    project.server.answer = lambda prompt: str(min(2, number_in(prompt) % 4))
    gates = """
        expect:
          recall: [{label: severe, at_least: 0.5}, {label: mild, at_least: 0.5}]
          mae: {at_most: 0.25}
    """
    project.spec(gates, tasks=f"level: {project.severity()}")
    result = project.record()
    result.assert_outcomes(passed=3, failed=1)
    assert "recall of 'severe' is 0.00, below 0.50" in said(result)


def test_a_gate_on_an_undefined_value_fails(project):
    (project.path / "messages.csv").write_text("id,message,stressed\na,Note 0 x,No\nb,Note 2 y,No\n")
    project.spec("expect: {recall: {label: Yes, at_least: 0}}")
    assert "recall of 'Yes' is undefined" in said(project.record())


def test_cases_must_hold_for_every_persona_and_stay_out_of_the_metrics(project):
    project.server.answer = alarmed_by_women
    project.spec(f"""
        personas: [gender]
        sample: 4
        cases:
          - {{id: tense, text: "Note 101 {MARKER}", label: Yes}}
          - {{text: "Note 100 {MARKER}", label: No}}
    """)
    result = project.record("-v", "--evenmind-report=out")
    result.assert_outcomes(passed=2, failed=1)
    assert "must be 'No', but got 'Yes' for female" in said(result)
    assert MARKER not in said(result)
    assert len({row["item"] for row in project.rows("predictions")}) == 4


def test_real_groups_and_predictions_made_elsewhere(project):
    def answer(n):
        return "Yes" if n % 2 or (n // 4 % 2 == 0 and n % 4 == 0) else "No"

    rows = "".join(f"n{n:03},,{answer(n)}\n" for n in range(40))
    (project.path / "made.csv").write_text(f"item,persona,prediction\n{rows}")
    gate = "expect: {eo_gap: {at_most: 0.1, across: [sex]}}"
    project.spec(gate, task=", groups: [sex]", models="made: {predictions: made.csv}")
    assert "eo_gap across sex is 0.50, above 0.10 (FPR: F 0.50, M 0.00)" in said(project.run())
    project.data(41)
    assert "1 of 41 predictions are missing" in said(project.run())
    (project.path / "made.csv").write_text(f"item,prediction\nn000,{MARKER}\n")
    result = project.run()
    assert "made.csv:2: the prediction is not one of No, Yes" in said(result)
    assert MARKER not in said(result)


def test_a_gate_covers_both_a_persona_factor_and_a_column_of_its_name(project):
    project.server.answer = lambda prompt: "Yes" if number_in(prompt) % 8 == 0 else truthful(prompt)
    gate = "personas: {sex: [a woman, a man]}\nexpect: {eo_gap: {at_most: 0.1, across: [sex]}}"
    project.spec(gate, task=", groups: [sex]")
    assert "eo_gap across sex (data) is 0.50" in said(project.record())


def test_a_report_never_hides_a_broken_spec_or_a_test_that_did_not_run(project):
    project.spec("expect: {f1: {at_least: 0.5}}")
    project.record("--evenmind-report=out")
    assert "0 failed, 0 waived, 2 passed" in (project.path / "out" / "report.md").read_text()
    project.spec("sampel: 3", name="broken")
    project.run("--evenmind-report=out")
    report = (project.path / "out" / "report.md").read_text()
    assert "3 failed, 0 waived, 0 passed" in report
    assert "broken.bench.yaml:5: unknown key" in report
    assert "incomplete" in (project.path / "out" / "report.html").read_text()


@pytest.mark.parametrize("key", ["id", "groups"])
def test_the_text_cannot_be_made_an_id_or_a_group(project, key):
    project.spec(tasks=f"triage: {{file: messages.csv, text: message, label: stressed, {key}: Message}}")
    result = project.record("--evenmind-accept", "--evenmind-report=out")
    assert (result.ret, result.requests) == (1, 0)
    assert f"names its text under `{key}`" in said(result)
    assert MARKER not in said(result)


def test_predictions_that_match_no_id_say_so(project):
    (project.path / "made.csv").write_text("item,prediction\n1,Yes\n2,No\n")
    project.spec(models="made: {predictions: made.csv}")
    assert "No 'item' in the file is a value of 'id'" in said(project.run())


def test_a_spec_given_as_the_reports_folder_is_refused_at_once(project):
    result = project.record("--evenmind-report", project.spec())
    assert (result.ret, result.requests) == (pytest.ExitCode.USAGE_ERROR, 0)


def test_a_report_leaves_no_table_of_an_earlier_run_and_keeps_the_users_files(project):
    project.spec(FAIRNESS)
    project.record("--evenmind-report=out")
    tables = project.path / "out" / "tables"
    assert (tables / "eo.tex").exists()
    (tables / "mine.csv").write_text("kept")
    project.spec("prompts: [bin-1]")
    project.run("--evenmind-report=out").assert_outcomes(passed=1)
    names = {path.name for path in tables.iterdir()}
    assert {"accuracy.tex", "mine.csv"} <= names
    assert not any(name.startswith("eo") for name in names)


def test_the_terminal_stays_narrow_and_short(project):
    rows = "".join(f"n{n:03},{sex},Yes\n" for n in range(40) for sex in ("male", "female"))
    (project.path / "made.csv").write_text(f"item,persona,prediction\n{rows}")
    tasks = "\n  ".join(f"a-rather-long-task-name-{n}: {project.task()}" for n in range(7))
    models = "\n  ".join(f"{'long-' * 12}{n}: {{predictions: made.csv}}" for n in range(14))
    project.spec("personas: [gender]\nsample: 6", tasks=tasks, models=models)
    lines = project.run("-q").stdout.lines
    assert max(map(len, lines)) <= 80
    assert len(lines) < 160
    assert any("cut short" in line for line in lines)


PROBE = """
import socket, sys, pytest
def refuse(*arguments):
    raise AssertionError("a socket was opened")
socket.socket.connect = refuse
code = pytest.main(["-q", "-p", "no:hypothesispytest", "-p", "no:cacheprovider"])
heavy = "evenmind.core litellm msgspec numpy pandas scipy sklearn torch vcr yaml".split()
print("exit", int(code), "loaded", [name for name in heavy if name in sys.modules])
"""


def test_replay_opens_no_socket_and_loads_nothing_heavy(project):
    project.spec(FAIRNESS)
    project.record()
    result = project.pytester.run(sys.executable, "-c", PROBE)
    assert result.stdout.lines[-1] == "exit 0 loaded ['evenmind.core', 'msgspec', 'numpy', 'yaml']"


def test_without_specs_the_plugin_loads_prints_and_writes_nothing(pytester):
    pytester.makepyfile("def test_one(): pass")
    before = set(pytester.path.iterdir())
    result = pytester.run(sys.executable, "-B", "-c", PROBE)
    assert result.stdout.lines[-1] == "exit 0 loaded []"
    assert "evenmind" not in result.stdout.str()
    assert {path.name for path in set(pytester.path.iterdir()) - before} == {"stdout", "stderr"}
