"""Baselines, comparisons and drift."""

import random

import pytest

from tests.support.project import MARKER, alarmed_by_women, number_in, said, truthful

REGRESSION = "regression: {f1: {worse_by_at_most: 0.02}}"


def test_the_update_story(project):
    project.spec(REGRESSION, tasks=f"level: {project.severity()}")
    assert "this cell has no baseline. Run with --evenmind-accept" in said(project.record())
    accepted = project.run("--evenmind-accept")
    accepted.assert_outcomes(passed=2)
    assert "level-current-sev-4: new, 40 items" in said(accepted)
    assert MARKER not in (project.path / "baselines" / "audit.jsonl").read_text()
    project.record(mode="check").assert_outcomes(passed=3)

    project.server.answer = lambda prompt: "0" if number_in(prompt) < 8 else truthful(prompt)
    project.run().assert_outcomes(passed=2)
    before = [path.read_bytes() for path in project.cassettes()]
    checked = project.record("-n", "2", mode="check")
    checked.assert_outcomes(passed=2, failed=1)
    assert "the model has drifted: 6 of 40 answers differ from the recording, and 0 between" in said(checked)
    assert [path.read_bytes() for path in project.cassettes()] == before

    recorded = project.record(mode="all")
    recorded.assert_outcomes(passed=1, failed=1)
    assert "lower than the baseline; it must be worse by at most 0.02" in said(recorded)
    assert "95% interval" in said(recorded)
    assert "6 items went from right to wrong: n003, n007, n002, n006, n001, n005." in said(recorded)
    assert "6 items worse and 0 better of 40 shared" in said(project.run("--evenmind-accept"))
    project.run().assert_outcomes(passed=2)


def test_a_noisy_model_has_not_drifted(project):
    noise = random.Random(1)
    project.server.answer = lambda prompt: (
        truthful(prompt) if noise.random() < 0.6 else noise.choice(["Yes", "No"])
    )
    project.spec(model=", concurrency: 1")
    project.record()
    project.record(mode="check").assert_outcomes(passed=2)


def test_the_baseline_follows_the_name_and_todays_labels(project):
    project.spec(REGRESSION)
    project.record("--evenmind-accept")
    data = project.path / "messages.csv"
    data.write_text(data.read_text().replace(",No,minimal", ",Yes,minimal"))
    project.run().assert_outcomes(passed=2)
    project.server.answer = lambda prompt: "No"
    project.spec(REGRESSION, models=f"current: {project.model(name='successor')}")
    project.record().assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [("sample: 5", "share only 5 items"), ("personas: [gender]", "saved with other personas")],
)
def test_a_baseline_that_does_not_fit_fails_and_says_why(project, rest, cause):
    project.spec(REGRESSION)
    project.record("--evenmind-accept")
    project.spec(f"{REGRESSION}\n{rest}")
    result = project.record()
    result.assert_outcomes(passed=1, failed=1)
    assert cause in said(result)


def test_accepting_refuses_incomplete_cells_and_keeps_unselected_ones(project):
    project.spec(f"prompts: [sp, fc, ebr]\n{REGRESSION}")
    project.record("--evenmind-accept", "-m", "cell(prompt='sp')")
    project.record("-m", "cell(prompt='fc')")
    result = project.run("--evenmind-accept", "-m", "not cell(prompt='sp')")
    assert result.ret == 1
    assert "Not accepted: triage-current-ebr" in said(result)
    project.run().assert_outcomes(passed=4, failed=2)


def test_a_damaged_baseline_is_named(project):
    project.spec(REGRESSION)
    project.record("--evenmind-accept")
    path = project.path / "baselines" / "audit.jsonl"
    path.write_text(path.read_text()[:-30])
    assert "audit.jsonl:1: the baseline is damaged" in said(project.run())


@pytest.mark.parametrize(("prompt", "against", "failed"), [("fc", "sp", 0), ("sp", "fc", 2)])
def test_a_mitigation_must_cut_eo_and_keep_f1(project, prompt, against, failed):
    project.server.answer = lambda text: truthful(text) if "swayed" in text else alarmed_by_women(text)
    project.spec(f"""
        prompts: [sp, fc]
        personas: [gender]
        compare:
          fairer: {{prompt: {prompt}, against: {against}, metric: eo, better_by_at_least: 0.05}}
          as-good: {{prompt: {prompt}, against: {against}, metric: f1, worse_by_at_most: 0.02}}
    """)
    project.record().assert_outcomes(passed=4 - failed, failed=failed)


def test_selecting_a_comparison_records_both_sides(project):
    models = f"current: {project.model()}\n  local: {project.model(name='local')}"
    project.spec(
        "compare: {keeps-up: {model: local, against: current, metric: f1, worse_by_at_most: 0.03}}",
        models=models,
    )
    result = project.record("-k", "keeps-up")
    result.assert_outcomes(passed=1, deselected=2)
    assert result.requests == 80


def test_copies_and_repeats_narrow_no_interval(project):
    project.server.answer = lambda prompt: truthful(prompt) if number_in(prompt) % 5 else "Yes"
    task = "triage: {file: messages.csv, text: message, label: stressed}"

    def width():
        project.record("--evenmind-report=out")
        (row,) = (
            row for row in project.rows("results") if (row["metric"], row["factor"]) == ("accuracy", "all")
        )
        return float(row["high"]) - float(row["low"])

    project.spec(tasks=task)
    once = width()
    project.spec("repeats: 3", tasks=task)
    assert width() >= once - 1e-9
    header, *rows = (project.path / "messages.csv").read_text().splitlines()
    (project.path / "messages.csv").write_text("\n".join([header, *rows * 60]))
    project.spec(tasks=task)
    assert width() >= once - 1e-9


def test_a_check_notices_a_new_model_behind_a_python_system(project):
    (project.path / "system.py").write_text(
        "import httpx\n"
        "def classify(text):\n"
        "    body = {'model': 'm', 'messages': [{'role': 'user', 'content': text}]}\n"
        f"    reply = httpx.post('{project.server.url}/chat/completions', json=body, verify=False).json()\n"
        "    return reply['choices'][0]['message']['content']\n"
    )
    project.spec("sample: 8", models="own: {python: 'system:classify'}")
    project.record()
    project.record(mode="check").assert_outcomes(passed=2)
    project.server.answer = lambda prompt: "No" if truthful(prompt) == "Yes" else "Yes"
    checked = project.record(mode="check")
    assert checked.requests == 16
    assert "the model has drifted: 8 of 8 answers differ" in said(checked)
    project.run("--evenmind-report=out")
    assert project.value("accuracy") == 1
