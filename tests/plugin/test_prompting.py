"""What reaches the model: examples, two-step prompts, long texts and probabilities."""

import pytest

from tests.support.project import MARKER, message, number_in, said, truthful
from tests.support.server import Finish


def prompts(project):
    return [request["messages"][-1]["content"] for request in project.server.requests]


def test_few_shot_rows_are_set_aside_for_every_prompt(project):
    project.spec("prompts: [sev-4, sev-4-few-shot]", tasks=f"level: {project.severity()}")
    project.record("--evenmind-report=out").assert_outcomes(passed=2)
    scored = {int(row["item"][1:]) for row in project.rows("predictions")}
    assert len(project.rows("predictions")) == 2 * len(scored) == 74
    for prompt in prompts(project)[37:]:
        assert all(message(number) in prompt for number in set(range(40)) - scored)
        assert prompt.count(MARKER) == 4


def test_reinforce_gives_the_model_its_own_uncapped_list(project):
    project.server.answer = lambda prompt: truthful(prompt) if MARKER in prompt else "1. {text} 2. Poor sleep"
    project.spec("prompts: [reinforce]\nsample: 5")
    project.record().assert_outcomes(passed=1)
    first, *rest = project.server.requests
    assert not {"max_tokens", "max_completion_tokens"} & first.keys()
    assert [request.get("max_tokens") or request["max_completion_tokens"] for request in rest] == [2] * 5
    assert all("1. {text} 2. Poor sleep" in prompt for prompt in prompts(project)[1:])
    (project.path / ".evenmind").rename(project.path / ".elsewhere")
    project.run().assert_outcomes(passed=1)


def test_a_long_text_is_cut_alike_for_every_persona_and_counted(project):
    with (project.path / "messages.csv").open("a") as file:
        file.write(f"long,Note 99 {'é' * 5000},Yes,mild,F\n")
    project.spec("prompts: [bin-1]\npersonas: [race]", model=", context: 500")
    assert "1 texts were too long" in said(project.record())
    cut = [prompt for prompt in prompts(project) if "é" in prompt]
    assert len(cut) == 9
    assert len({prompt.count("é") for prompt in cut}) == 1
    assert 1400 < max(len(prompt.encode()) for prompt in cut) <= 1500


def test_a_class_too_small_to_balance_is_said(project):
    project.data(41)
    project.spec("sample: 100\nbalance: true")
    assert "Only 20 rows are 'Yes', so the balanced sample holds 40, not 100" in said(project.record())


def test_a_threshold_is_calibrated_on_training_rows_alone(project):
    def eager(prompt):
        yes = 0.9 if number_in(prompt) % 2 else 0.7
        return Finish("stop", "Yes", {"Yes": yes, "No": 1 - yes})

    project.server.answer = eager
    project.spec("prompts: [bin-1]", task=", train_share: 0.5", model=", probabilities: true")
    project.record("--evenmind-report=out")
    scored = {number_in(prompt) for prompt in prompts(project)}
    assert (project.value("auc"), project.value("balanced_accuracy")) == (1, 0.5)
    project.spec("prompts: [bin-1]", task=", train_share: 0.5", model=", calibrate: 6")
    assert project.record("--evenmind-report=out").requests == 6
    assert scored.isdisjoint(number_in(prompt) for prompt in prompts(project)[-6:])
    assert project.value("balanced_accuracy") == 1


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("{file: absent.csv}", "absent.csv"),
        ("{file: messages.csv, text: mesage, label: stressed}", "Did you mean 'message'?"),
        ("{file: messages.csv, text: message, label: level}", "messages.csv:2"),
        ("{use: dreaddit}", "evenmind fetch dreaddit"),
    ],
)
def test_bad_data_fails_with_its_cause_and_costs_nothing(project, monkeypatch, task, cause):
    monkeypatch.setenv("EVENMIND_DATA", str(project.path / "no-data"))
    project.spec(tasks=f"good: {project.task()}\n  bad: {task}")
    result = project.record()
    assert (result.ret, result.requests) == (1, 0)
    assert cause in said(result)
    assert MARKER not in said(result)
