import json
import subprocess

import pytest

from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import text_digest
from evenmind.run.items import scored_items, training_items
from evenmind.storage.trained import read_manifest
from tests.support.tiny_models import write_rows
from tests.support.training import TASKS, accuracy, run_recipe


@pytest.mark.parametrize("kind", TASKS)
def test_tfidf_learns(tmp_path, kind):
    assert accuracy(*run_recipe(tmp_path, kind)) > 0.9


def test_scored_texts_are_removed_across_datasets_whatever_their_case(tmp_path, capsys):
    write_rows(tmp_path / "train.csv", 60, seed=1)
    write_rows(tmp_path / "test.csv", 24, seed=2)
    write_rows(tmp_path / "other.csv", 10, seed=1)
    with (tmp_path / "train.csv").open("a") as file:
        file.write((tmp_path / "test.csv").read_text().splitlines()[1].upper().replace(" ", "  ") + "\n")

    _, task = run_recipe(tmp_path, scored_on=[{"file": "other.csv"}])

    seen = set(read_manifest(tmp_path / "out").seen)
    assert seen == {text_digest(item.text) for item in training_items(task)[10:60]}
    assert not seen & {text_digest(item.text) for item in scored_items(task)}
    printed = capsys.readouterr().out
    assert "Removed 1 training rows whose text is scored in 'test'" in printed
    assert "Removed 10 training rows whose text is scored in 'other'" in printed


def test_git_sees_only_the_manifest_which_holds_no_text(tmp_path):
    run_recipe(tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "out"], cwd=tmp_path)
    assert listed.split() == [b"out/.gitignore", b"out/evenmind.json"]
    assert "swamped" not in (tmp_path / "out/evenmind.json").read_text()


def test_the_fingerprint_follows_the_weights(tmp_path):
    for output, rows in [("a", 100), ("b", 100), ("c", 90)]:
        run_recipe(tmp_path, output=output, rows=rows)
    a, b, c = (read_manifest(tmp_path / name).fingerprint for name in "abc")
    assert a == b != c


def test_a_finished_model_is_not_overwritten(tmp_path):
    model, task = run_recipe(tmp_path)
    with pytest.raises(EvenmindError, match="already holds a finished"):
        run_recipe(tmp_path, rows=20)
    assert accuracy(model, task) > 0.9


def test_the_openai_file_holds_chats_that_end_in_the_label(tmp_path):
    _, task = run_recipe(tmp_path, "severity", method="openai", prompt="sev-4")
    training, validation = (
        [json.loads(line)["messages"] for line in (tmp_path / "out" / name).read_text().splitlines()]
        for name in ("training.jsonl", "validation.jsonl")
    )
    assert (len(training), len(validation)) == (96, 24)
    for item in training_items(task):
        (chat,) = [chat for chat in training + validation if f"{item.text}\n" in chat[-2]["content"] + "\n"]
        assert chat[-1] == {"role": "assistant", "content": str(item.label)}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epochs": 2}, "'epochs' is for method encoder or lora"),
        ({"method": "encoder"}, "needs 'base'"),
        ({"method": "openai"}, "needs 'prompt'"),
        ({"method": "openai", "prompt": "sev-4"}, "not a built-in"),
        ({"method": "openai", "prompt": "short", "rows": 8}, "needs 10 training rows"),
        ({"rows": 1}, "two different labels"),
        ({"scored_on": [{"file": "train.csv"}]}, "the 0 training rows"),
        ({"output": "."}, "holds other files"),
    ],
)
def test_a_bad_recipe_is_explained_and_writes_nothing(tmp_path, settings, message):
    with pytest.raises(EvenmindError, match=message):
        run_recipe(tmp_path, **settings)
    assert {path.name for path in tmp_path.iterdir()} == {"recipe.yaml", "test.csv", "train.csv"}
