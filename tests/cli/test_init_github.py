import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from evenmind.run.starter import workflows

DATA = "text,stressed\nThe rent is late again,1\nA slow and easy morning,0\n"
COMMIT = "0" * 40


@pytest.fixture(autouse=True)
def data_file(pytester):
    Path("data.csv").write_text(DATA)


def jobs(name="evenmind.yml"):
    return yaml.safe_load(Path(".github/workflows", name).read_text())["jobs"]


def step(job, name):
    return next(each for each in job["steps"] if each.get("name") == name)


def run(script, **variables):
    environment = os.environ | variables
    return subprocess.run(["bash", "-e", "-c", script], env=environment, capture_output=True, text=True)


def test_public_data_replays_on_githubs_machines_with_no_key(evenmind):
    evenmind("init --github")
    assert list(jobs()) == ["replay"]
    assert jobs()["replay"]["runs-on"] == "ubuntu-latest"
    assert "specs/example.bench.yaml" in step(jobs()["replay"], "Replay")["run"]
    assert "secrets." not in Path(".github/workflows/evenmind.yml").read_text()


def test_private_data_stays_on_a_self_hosted_runner(evenmind):
    assert "self-hosted" in evenmind("init data.csv --github --model anthropic/some-model")
    replay, drift = jobs()["replay"], jobs("evenmind-drift.yml")["drift"]
    assert replay["runs-on"] == drift["runs-on"] == "self-hosted"
    assert "head.repo.full_name == github.repository" in replay["if"]
    assert run(jobs()["fork"]["steps"][0]["run"]).returncode == 1
    assert "upload-artifact" not in str(replay)
    check = step(drift, "Check for drift")
    assert check["env"] == {"ANTHROPIC_API_KEY": "${{ secrets.ANTHROPIC_API_KEY }}"}
    assert "--evenmind-record=check --evenmind-budget=" in check["run"]


def test_the_runner_links_the_data_in_or_says_what_to_set(evenmind, tmp_path):
    data = Path("in box/May's $HOME.csv")
    data.parent.mkdir()
    data.write_text(DATA)
    evenmind(f'init "{data}" --github')
    (tmp_path / data.name).write_text(DATA)
    data.unlink()
    data.parent.rmdir()
    script = step(jobs()["replay"], "Link the private data")["run"]
    unset = run(script, FOLDER="")
    assert unset.returncode == 1
    assert "EVENMIND_PRIVATE_DATA" in unset.stdout
    assert run(script, FOLDER=str(tmp_path)).returncode == 0
    assert data.read_text() == DATA


@pytest.mark.parametrize("source", ["", "evenmind"])
def test_installing_stops_without_a_url(evenmind, source):
    evenmind("init data.csv --github")
    result = run(step(jobs()["replay"], "Install Evenmind")["run"], SOURCE=source)
    assert result.returncode == 1
    assert "EVENMIND_SOURCE" in result.stdout


@pytest.mark.parametrize(
    ("url", "used"),
    [
        ("https://git.example.org/team/evenmind.git", True),
        ("ssh://git@git.example.org/team/evenmind.git", True),
        ("https://token@git.example.org/team/evenmind.git", False),
        ("https://git.example.org/team/evenmind.git?token=x", False),
        ("https://localhost/evenmind.git", False),
        ("file:///src/evenmind", False),
    ],
)
def test_only_a_remote_url_without_credentials_is_written(evenmind, monkeypatch, url, used):
    origin = json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}})
    monkeypatch.setattr(
        workflows, "distribution", lambda name: SimpleNamespace(read_text=lambda file: origin)
    )
    printed = evenmind("init data.csv --github")
    fallback = f" || 'git+{url}@{COMMIT}'" if used else ""
    assert (
        step(jobs()["replay"], "Install Evenmind")["env"]["SOURCE"]
        == f"${{{{ vars.EVENMIND_SOURCE{fallback} }}}}"
    )
    assert ("EVENMIND_SOURCE" in printed) != used


def test_workflows_can_be_added_later_and_are_never_overwritten(evenmind):
    evenmind("init data.csv")
    drift = Path(".github/workflows/evenmind-drift.yml")
    drift.parent.mkdir(parents=True)
    drift.write_text("theirs")
    assert "already exists" in evenmind("init --github", status=1)
    assert [path.read_text() for path in drift.parent.iterdir()] == ["theirs"]
    drift.unlink()
    evenmind("init --github")
    assert "specs/data.bench.yaml" in step(jobs()["replay"], "Replay")["run"]
    assert not Path("specs/example.bench.yaml").exists()


def test_a_path_that_github_would_expand_is_refused(evenmind):
    Path("${{ x }}.csv").write_text(DATA)
    assert "Rename the file" in evenmind("init '${{ x }}.csv' --github", status=1)
