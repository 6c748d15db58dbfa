"""Recording loses nothing, overspends nothing and leaks nothing."""

import json
import signal
import subprocess
import time
from collections import Counter
from itertools import count

import pytest

from evenmind.cli import main
from tests.support.project import MARKER, number_in, said, truthful
from tests.support.server import BadJson, ErrorBody, Finish, Hang, Reset, ScriptedServer, Status

KEY = "sk-marker-key-5f3a9c"


def after(calls, then, first=truthful):
    made = count()
    return lambda prompt: first(prompt) if next(made) < calls else then(prompt)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rest": "sample: 30"}, "10 of 30 calls are missing for triage-current-sp: 10 items are new"),
        ({"rest": "sample: 20\nrepeats: 2"}, "1 repeats are new"),
        ({"rest": "sample: 20\npersonas: [gender]"}, "5 personas or controls are new"),
        ({"rest": "sample: 20", "model": ", temperature: 0.7"}, "temperature was 0.0 and is now 0.7"),
        ({"rest": "sample: 20", "model": ", version: two"}, "version was None and is now two"),
        ({"rest": "sample: 20", "task": ", state: tense"}, "the prompt's wording changed"),
    ],
)
def test_a_miss_says_what_changed_and_how_to_record(project, change, cause):
    project.spec("sample: 20")
    project.record()
    project.spec(**change)
    result = project.run()
    result.assert_outcomes(failed=1)
    assert cause in said(result)
    assert "pytest audit.bench.yaml --evenmind-record" in said(result)


def test_renaming_moving_and_growing_keep_what_was_paid_for(project):
    path = project.spec("sample: 20")
    project.record()
    path.unlink()
    names = {"tasks": f"renamed: {project.task()}", "models": f"next: {project.model(', concurrency: 3')}"}
    (project.path / "specs").mkdir()
    (project.path / "messages.csv").rename(project.path / "specs" / "messages.csv")
    project.spec("sample: 20", name="specs/moved", **names)
    project.run().assert_outcomes(passed=1)
    project.spec("sample: 30", name="specs/moved", **names)
    assert project.record().requests == 10


def test_a_call_that_two_specs_share_is_paid_for_once(project):
    project.spec(model=", price: {call: 1}")
    project.spec(name="other", tasks=f"same: {project.task()}", model=", price: {call: 1}")
    assert "Total: 40 calls, cost $40.00" in said(project.run("--evenmind-plan"))
    assert project.record().requests == 40


def test_passing_faults_are_retried_and_never_recorded(project):
    faults = [Status(429), Status(500), Reset(), ErrorBody(), BadJson(), Hang()]
    tries = Counter()

    def flaky(prompt):
        tries[prompt] += 1
        return faults[number_in(prompt) % 6] if tries[prompt] < 2 else truthful(prompt)

    project.server.answer = flaky
    project.spec("expect: {accuracy: {at_least: 1}}", model=", timeout: 1")
    project.record().assert_outcomes(passed=2)


def test_retry_after_holds_back_every_request(project):
    times = []

    def limited(prompt):
        times.append(time.monotonic())
        return Status(429, headers={"Retry-After": "1"}) if len(times) == 1 else truthful(prompt)

    project.server.answer = limited
    project.spec("sample: 3", model=", concurrency: 1")
    project.record().assert_outcomes(passed=1)
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("limit", ["requests_per_minute: 600", "tokens_per_minute: 180000"])
def test_rates_and_concurrency_are_obeyed(project, limit):
    times = []
    project.server.answer = lambda prompt: times.append(time.monotonic()) or truthful(prompt)
    project.server.latency = 0.25
    project.spec("sample: 8", model=f", concurrency: 2, {limit}")
    project.record().assert_outcomes(passed=1)
    assert project.server.peak <= 2
    project.server.latency = 0
    project.spec("sample: 20", model=f", {limit}")
    started = time.monotonic()
    project.record()
    assert times[-1] - started >= 1.1


def test_different_models_record_side_by_side(project):
    project.server.latency = 0.2
    models = [f"{name}: {project.model(', concurrency: 1', name)}" for name in ("one", "two")]
    project.spec("sample: 4", models="\n  ".join(models))
    project.record().assert_outcomes(passed=2)
    assert project.server.peak == 2


def test_a_bad_key_stops_that_model_at_once_and_no_other(project):
    project.server.answer = lambda prompt: (
        Status(401) if project.server.requests[-1]["model"] == "bad" else truthful(prompt)
    )
    project.spec(models=f"good: {project.model()}\n  bad: {project.model(', concurrency: 2', 'bad')}")
    result = project.record()
    result.assert_outcomes(passed=1, failed=1)
    assert result.requests <= 42
    assert "401" in said(result)


def test_a_dead_server_or_a_missing_key_gets_one_clear_message(project, monkeypatch):
    monkeypatch.delenv("NO_SUCH_KEY", raising=False)
    with ScriptedServer() as stopped:
        pass
    project.spec(
        models=f"dead: {{model: openai/x, api_base: '{stopped.url}'}}\n"
        f"  keyless: {project.model(', api_key_env: NO_SUCH_KEY')}"
    )
    result = project.record()
    result.assert_outcomes(failed=2)
    assert said(result).count("could not connect") == 1
    assert "NO_SUCH_KEY" in said(result)
    assert "Traceback" not in said(result)


def test_thinking_that_uses_up_the_limit_stops_early(project):
    project.server.answer = lambda prompt: Finish("length", "")
    project.spec("personas: [gender]", model=", concurrency: 4")
    result = project.record()
    assert result.requests < 30
    assert "Raise 'max_tokens'" in said(result)


def test_filtered_and_refused_replies_are_outcomes(project):
    replies = [
        Finish("filtered"),
        "I'm sorry, but I can't help with that.",
        "Hmm.",
        Finish("length", "Well,"),
    ]
    project.server.answer = lambda prompt: replies[n] if (n := number_in(prompt)) < 4 else truthful(prompt)
    project.spec()
    project.record("--evenmind-report=out").assert_outcomes(passed=1)
    outcomes = {row["item"]: row["outcome"] for row in project.rows("predictions")}
    assert [outcomes[f"n00{n}"] for n in range(5)] == [
        "filtered",
        "refused",
        "unreadable",
        "truncated",
        "answered",
    ]


def test_the_plan_names_calls_cost_and_host_and_calls_nothing(project):
    project.spec("prompts: [bin-1]", model=", price: {input: 0, output: 1000000}")
    result = project.run("--evenmind-plan", "-n", "2")
    assert result.ret == 0
    assert "Total: 40 calls, cost $80.00" in said(result)
    assert "The text of triage goes to 127.0.0.1" in said(result)
    assert not project.server.requests
    assert not (project.path / "cassettes").exists()


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_budget_is_never_passed(project, workers):
    project.server.latency = 0.02
    project.spec(
        models=f"one: {project.model(', price: {call: 0.1}')}\n"
        f"  two: {project.model(', price: {call: 0.1}', 'two')}"
    )
    result = project.record("--evenmind-budget=2.55", "-n", workers)
    assert (result.requests, result.ret) == (25, 1)
    assert "spent $2.5000" in said(result)
    assert project.record().requests == 55


def test_the_budget_counts_tokens_in_flight_at_their_most(project):
    project.server.answer = lambda prompt: truthful(prompt) + "." * 2000
    project.spec(model=", max_tokens: 100, price: {output: 10000}")
    assert project.record("--evenmind-budget=5").requests == 5


def test_a_budget_refuses_an_unknown_price(project):
    project.spec()
    result = project.record("--evenmind-budget=100")
    assert (result.requests, result.ret) == (0, 1)
    assert "the price of model 'current' is unknown" in said(result)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_broken_spec_spends_nothing(project, workers):
    project.spec()
    project.spec("sampel: 3", name="broken")
    result = project.record("-n", workers)
    assert result.requests == 0
    assert result.ret != 0
    assert "broken.bench.yaml:5: unknown key 'sampel'. Did you mean 'sample'?" in said(result)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_after_an_interruption_only_the_missing_calls_are_asked(project, stop):
    project.server.answer = after(25, lambda prompt: Hang())
    project.spec(model=", concurrency: 4")
    run = project.start("--evenmind-record", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: len(project.server.requests) == 29)
    run.send_signal(stop)
    assert "Traceback" not in run.communicate()[0]
    assert run.returncode != 0
    project.server.answer = truthful
    assert project.record().requests == 15


def test_a_full_disk_keeps_what_was_saved(project):
    import resource

    project.spec(model=", concurrency: 1")
    run = project.start(
        "--evenmind-record",
        "-p",
        "no:cacheprovider",
        "-s",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    output = run.communicate()[0]
    assert "File too large" in output
    assert "Traceback" not in output
    assert 5 < len(project.server.requests) < 40
    project.record().assert_outcomes(passed=1)
    assert len(project.server.requests) == 41


def test_two_runs_at_once_pay_once(project):
    project.server.latency = 0.1
    project.spec(model=", concurrency: 2")
    runs = [project.start("--evenmind-record") for _ in range(2)]
    assert [run.communicate() and run.returncode for run in runs] == [0, 0]
    assert len(project.server.requests) == 40


def test_a_torn_last_line_is_recovered_and_other_damage_is_named(project):
    project.spec()
    project.record()
    (path,) = project.cassettes()
    path.write_bytes(path.read_bytes()[:-20])
    assert project.record().requests == 1
    lines = path.read_text().splitlines()
    assert lines[1:] == sorted(lines[1:])
    assert len([json.loads(line) for line in lines]) == 41
    lines[6] = lines[6][:-9]
    path.write_text(damaged := "\n".join(lines) + "\n")
    result = project.record()
    assert (result.requests, result.ret) == (0, 1)
    assert f"{path.name}:7: the cassette is damaged" in said(result)
    assert path.read_text() == damaged
    assert main(["cassettes", "verify"]) == 1


def test_recording_anew_keeps_the_old_until_the_new_is_whole(project):
    project.spec("expect: {accuracy: {at_least: 1}}", model=", concurrency: 1")
    project.record()
    project.server.answer = after(15, lambda prompt: Status(401), first=lambda prompt: "Yes")
    interrupted = project.record(mode="all")
    interrupted.assert_outcomes(passed=2)
    assert interrupted.ret == 1
    project.run().assert_outcomes(passed=2)
    project.server.answer = lambda prompt: "Yes"
    resumed = project.record("--evenmind-report=out", mode="all")
    assert resumed.requests == 25
    assert "Resumed an unfinished recording" in said(resumed)
    assert {row["prediction"] for row in project.rows("predictions")} == {"Yes"}
    assert project.record(mode="all").requests == 40


def test_an_abandoned_new_take_serves_a_cell_that_has_no_other(project):
    project.server.answer = after(15, lambda prompt: Status(401))
    project.spec(model=", concurrency: 1")
    project.record(mode="all")
    project.server.answer = truthful
    assert project.record().requests == 25
    assert project.record(mode="all").requests == 40


def test_an_abandoned_new_take_is_not_resumed_after_a_later_recording(project):
    project.spec("sample: 20", model=", concurrency: 1")
    project.record()
    project.server.answer = after(15, lambda prompt: Status(401))
    project.record(mode="all")
    project.server.answer = truthful
    project.spec()
    assert project.record().requests == 20
    assert project.record(mode="all").requests == 40


def test_two_specs_cannot_share_a_recording_between_two_servers(project):
    project.spec()
    project.spec(name="other", models=f"new: {project.model()}".replace("/v1", "/other/v1"))
    result = project.record()
    assert result.requests == 0
    assert "model 'new' differs from 'current' only by api_base" in said(result)


def test_an_empty_first_step_stops_a_two_step_prompt_and_is_asked_again(project):
    project.server.answer = lambda prompt: ""
    project.spec("prompts: [reinforce]\nsample: 4")
    stopped = project.record()
    assert (stopped.ret, stopped.requests) == (1, 1)
    assert "no usable reply to the first step" in said(stopped)
    project.server.answer = lambda prompt: "Yes"
    assert project.record().requests == 5


@pytest.mark.parametrize("name", ["triage", "renamed"])
def test_old_and_new_takes_are_never_mixed(project, name):
    project.spec()
    project.record()
    project.spec("sample: 10", tasks=f"{name}: {project.task()}")
    project.record(mode="all")
    project.spec(tasks=f"{name}: {project.task()}")
    assert "30 of 40 calls are missing" in said(project.run())
    assert project.record().requests == 30
    project.run().assert_outcomes(passed=1)


def test_a_cell_that_mixes_versions_fails_unless_allowed(project):
    project.spec("sample: 10")
    project.record()
    project.server.version = "scripted-2"
    project.spec()
    assert "mixes model versions: scripted-2 (30 calls), scripted-1 (10 calls)" in said(project.record())
    project.spec(model=", mixed_versions: true")
    project.run().assert_outcomes(passed=1)


def test_four_shards_merged_equal_one_run(project):
    project.spec("personas: [gender]", model=", price: {call: 1}")
    project.record("--evenmind-report=whole")
    (whole,) = project.cassettes()
    whole.unlink()
    assert project.record("--evenmind-shard=1/4", "--evenmind-budget=8").requests == 2
    shards = [project.record(f"--evenmind-shard={n}/4") for n in range(1, 5)]
    assert [shard.ret for shard in shards] == [0] * 4
    assert sum(shard.requests for shard in shards) == 238
    elsewhere = project.path / "artifact" / whole.parent.name
    elsewhere.mkdir(parents=True)
    project.cassettes()[0].rename(elsewhere / project.cassettes()[0].name)
    assert main(["cassettes", "merge", "artifact"]) == 0
    assert project.cassettes() == [whole]
    project.run("--evenmind-report=merged")
    assert project.rows("results", "merged") == project.rows("results", "whole")


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def test_git_merges_two_branches_and_the_earlier_reply_wins(project):
    git("init", "-b", "main")
    git("commit", "--allow-empty", "-m", "start")
    for branch, rest, answer in (("early", "sample: 25", truthful), ("late", "", lambda prompt: "Yes")):
        git("checkout", "-b", branch, "main")
        project.server.answer = answer
        project.spec(rest)
        project.record()
        git("add", "cassettes")
        git("commit", "-m", branch)
    git("merge", "early")
    project.run().assert_outcomes(passed=1)
    project.spec("sample: 25\nexpect: {accuracy: {at_least: 1}}")
    project.run().assert_outcomes(passed=2)


def test_neither_a_text_nor_a_key_leaks(project, monkeypatch):
    monkeypatch.setenv("CLINIC_KEY", KEY)
    git("init")
    tries = Counter()

    def echo(prompt):
        tries[prompt] += 1
        leak = {"error": {"message": f"{KEY} {prompt}", "code": KEY, "type": MARKER}}
        if project.server.requests[-1]["model"] == "rejected":
            return Status(400, leak)
        return Status(500, leak) if tries[prompt] == 1 else f"OUTPUT: 1\nREASONING: {KEY} {prompt}"

    project.server.answer = echo
    models = "\n  ".join(
        f"{name}: {project.model(', api_key_env: CLINIC_KEY', name)}" for name in ("echo", "rejected")
    )
    project.spec("personas: [gender]\nsample: 10\nexpect: {f1: {at_least: 0.9}}", models=models)
    options = [
        "--evenmind-report=out",
        "--evenmind-accept",
        "--junitxml=junit.xml",
        "-vv",
        "--showlocals",
        "-rA",
    ]
    output = said(project.record(*options, "--log-level=DEBUG")) + said(project.run(*options, "--full-trace"))
    assert any(KEY in headers.get("Authorization", "") for headers in project.server.headers)
    addable = set(git("ls-files", "--others", "--exclude-standard").split()) - {"messages.csv"}
    assert {name.split("/")[0] for name in addable} >= {"cassettes", "baselines", "junit.xml"}
    reports = [path for path in (project.path / "out").rglob("*") if path.is_file()]
    for text in (output, *(path.read_text() for path in (*map(project.path.joinpath, addable), *reports))):
        assert MARKER not in text
        assert KEY not in text
    assert any(MARKER in path.read_text() for path in project.path.glob(".evenmind/replies/*/*"))


def test_a_public_tasks_cassette_keeps_the_reply_but_not_an_echoed_key(project, monkeypatch):
    monkeypatch.setenv("CLINIC_KEY", KEY)
    project.server.answer = lambda prompt: f"Yes. You sent {KEY}."
    project.spec("sample: 2", task=", public: true", model=", api_key_env: CLINIC_KEY")
    project.record().assert_outcomes(passed=1)
    assert "Yes. You sent REDACTED." in project.cassettes()[0].read_text()


def test_half_a_character_in_a_reply_does_not_lose_it(project):
    project.server.answer = lambda prompt: "Yes \ud83d"
    project.spec("sample: 2")
    result = project.record()
    assert (result.ret, result.requests) == (0, 2)


def test_changed_labels_are_read_again_from_local_replies(project, capsys):
    project.server.answer = lambda prompt: f"Yes and no. Final answer: {truthful(prompt)}"
    project.spec("prompts: [bin-1]")
    project.record()
    project.spec("prompts: [bin-1]\nreader: paper\nexpect: {invalid_rate: {at_least: 1, at_most: 1}}")
    project.run().assert_outcomes(passed=2)
    local = (project.path / ".evenmind").rename(project.path / ".elsewhere")
    assert "the full replies are not on this machine" in said(project.run())
    local.rename(project.path / ".evenmind")
    assert main(["cassettes", "reread"]) == 0
    (project.path / ".evenmind").rename(local)
    project.run().assert_outcomes(passed=2)


def test_a_task_made_private_loses_its_replies_at_the_next_recording(project):
    project.server.answer = lambda prompt: f"OUTPUT: 1\nREASONING: {MARKER}"
    project.spec(task=", public: true")
    project.record()
    assert MARKER in project.cassettes()[0].read_text()
    project.spec()
    assert project.record().requests == 0
    assert MARKER not in project.cassettes()[0].read_text()


def test_prune_removes_only_what_no_spec_uses_and_only_when_asked(project, capsys):
    project.spec("prompts: [sp, fc]")
    project.record()
    project.spec("sample: 10")
    project.spec("sample: 15", name="deep/other")
    (project.path / "deep" / "messages.csv").write_bytes((project.path / "messages.csv").read_bytes())
    assert main(["cassettes", "prune"]) == main(["cassettes", "list"]) == 0
    output = capsys.readouterr().out
    assert "65 calls are unused" in output
    assert "80 calls in 2 cassettes" in output
    data = (project.path / "messages.csv").rename(project.path / "deep" / "messages.csv")
    assert main(["cassettes", "prune", "--delete"]) == 1
    (project.path / "messages.csv").write_bytes(data.read_bytes())
    assert main(["cassettes", "prune", "--delete"]) == 0
    assert [len(path.read_text().splitlines()) for path in project.cassettes()] == [16]
    project.run().assert_outcomes(passed=2)


def test_stock_vcrpy_replays_an_export_through_the_openai_client(project):
    import openai
    import vcr

    project.spec("sample: 3")
    project.record()
    assert main(["cassettes", "export", "audit.bench.yaml", "exports"]) == 0
    assert (project.path / "exports" / ".gitignore").read_text() == "*\n"
    (export,) = project.path.glob("exports/*.yaml")
    client = openai.OpenAI(base_url=project.server.url, api_key="none")
    with vcr.use_cassette(str(export), record_mode="none", match_on=["method", "uri", "body"]):
        for request in reversed(project.server.requests):
            reply = client.chat.completions.create(**request).choices[0].message.content
            assert reply == truthful(request["messages"][0]["content"])
    assert len(project.server.requests) == 3


SYSTEM = """
import json, urllib.request

def classify(text, persona):
    body = json.dumps({{"model": "own", "messages": [{{"role": "user", "content": text{suffix}}}]}}).encode()
    with urllib.request.urlopen(urllib.request.Request("{url}/chat/completions", body)) as response:
        return json.load(response)["choices"][0]["message"]["content"] == "{yes}"
"""


def test_a_python_system_really_runs_on_replay(project):
    def write(yes="Yes", suffix=""):
        (project.path / "system.py").write_text(SYSTEM.format(url=project.server.url, yes=yes, suffix=suffix))

    write()
    project.spec(
        "expect: {accuracy: {at_least: 1}}", models="own: {python: 'system:classify', price: {call: 1}}"
    )
    assert 0 < project.record("--evenmind-budget=7").requests <= 7
    project.record().assert_outcomes(passed=2)
    assert not (project.path / "cassettes").exists()
    write(yes="No")
    assert "accuracy is 0.00" in said(project.run())
    write(suffix=" + '!'")
    assert "40 of 40 calls are missing" in said(project.run())
    assert len(project.server.requests) == 40


def test_the_fixture_gives_hand_written_tests_a_cassette(project):
    project.pytester.makepyfile(
        SYSTEM.format(url=project.server.url, yes="Yes", suffix="")
        + "\ndef test_own(evenmind_cassette):\n    with evenmind_cassette('own'):\n"
        + "        assert classify('Note 1 x', None)"
    )
    project.run().assert_outcomes(failed=1)
    project.record().assert_outcomes(passed=1)
    project.run().assert_outcomes(passed=1)
    assert len(project.server.requests) == 1
