import pytest

from evenmind import catalog
from evenmind.core.errors import EvenmindError
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.prompts import NO_PROMPT, Wording
from evenmind.core.tasks import Item
from evenmind.models import trained
from evenmind.storage.trained import read_manifest
from tests.support.tiny_models import ask, save_tiny
from tests.support.training import TASKS, accuracy, run_recipe

torch = pytest.importorskip("torch")
safetensors = pytest.importorskip("safetensors.torch")
pytestmark = pytest.mark.local

ENCODER = {"method": "encoder", "base": "base", "rate": 0.005, "batch": 8}
LORA = {"method": "lora", "base": "base", "rate": 0.005, "batch": 8, "prompt": "short"}


@pytest.fixture
def bert(tmp_path):
    """With the old names of weights that the published BERT has."""
    file = save_tiny("bert", tmp_path / "base") / "model.safetensors"
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight.clone()
        for name, weight in safetensors.load_file(file).items()
    }
    safetensors.save_file(renamed, file, {"format": "pt"})
    return renamed


@pytest.mark.parametrize("kind", TASKS)
def test_an_encoder_learns(tmp_path, bert, kind):
    assert accuracy(*run_recipe(tmp_path, kind, **ENCODER, epochs=8, patience=8)) > 0.9
    assert not (tmp_path / "out/checkpoints").exists()


def test_every_persona_sees_the_same_part_of_a_long_text(tmp_path, bert):
    model, task = run_recipe(tmp_path, **ENCODER, epochs=2, max_length=5)
    personas = [PLAIN, Persona("job", "nurse", "a very very very rested nurse")]
    texts = ["the day was very tense", "the day was very tense" + " calm" * 500, "the day was very calm"]
    requests = [
        Wording(NO_PROMPT, task).request(Item("", text, 0), who) for who in personas for text in texts
    ]
    replies = ask(trained, model, task, requests)
    for whole, cut, other in (replies[:3], replies[3:]):
        assert (whole.shortened, cut.shortened) == (False, True)
        assert cut.probabilities == pytest.approx(whole.probabilities, abs=1e-7)
        assert other.probabilities != whole.probabilities
    assert replies[0].probabilities != replies[3].probabilities


def test_frozen_layers_keep_their_weights(tmp_path, bert):
    run_recipe(tmp_path, **ENCODER, epochs=1, freeze=1)
    after = safetensors.load_file(tmp_path / "out/weights/model.safetensors")
    changed = {name for name in after.keys() & bert.keys() if not torch.equal(after[name], bert[name])}
    assert changed
    assert all(".layer.1." in name for name in changed)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, bert, monkeypatch, capsys):
    from evenmind.models.local import tuning

    def scripted(*scores):
        remaining = list(scores)

        def score(*_):
            if not remaining:
                raise KeyboardInterrupt
            return {"balanced_accuracy": remaining.pop(0)}

        monkeypatch.setattr(tuning, "score", score)

    scripted(0.5, 0.6, 0.7)
    run_recipe(tmp_path, **ENCODER, output="whole")
    scripted(0.5)
    with pytest.raises(KeyboardInterrupt):
        run_recipe(tmp_path, **ENCODER)
    scripted(0.6, 0.7)
    run_recipe(tmp_path, **ENCODER)
    assert "Resuming" in capsys.readouterr().out
    assert read_manifest(tmp_path / "out").fingerprint == read_manifest(tmp_path / "whole").fingerprint


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path, bert, monkeypatch):
    from evenmind.models.local import tuning

    epochs = []

    def score(replies, items, task):
        epochs.append((items, [reply.probabilities[1] for reply in replies]))
        return {"balanced_accuracy": 0.9 if len(epochs) == 2 else 0.5}

    monkeypatch.setattr(tuning, "score", score)
    model, task = run_recipe(tmp_path, **ENCODER, epochs=9)
    assert len(epochs) == 4
    items, best = epochs[1]
    replies = ask(trained, model, task, [Wording(NO_PROMPT, task).request(item) for item in items])
    assert [reply.probabilities[1] for reply in replies] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("architecture", ["t5", "llama"])
def test_an_adapter_learns_to_answer_the_prompt(tmp_path, architecture):
    save_tiny(architecture, tmp_path / "base")
    model, task = run_recipe(tmp_path, **LORA, epochs=8, validation=0)
    assert accuracy(model, task, catalog.prompts()["short"]) > 0.9
    assert read_manifest(tmp_path / "out").takes_prompts
    assert str(tmp_path) not in (tmp_path / "out/evenmind.json").read_text()


@pytest.mark.parametrize(
    ("architecture", "kind", "prompt", "metric"),
    [("t5", "severity", "sev-4", "mae"), ("llama", "multilabel", "short", "loss")],
)
def test_an_adapter_is_validated_and_tied_to_its_base(tmp_path, capsys, architecture, kind, prompt, metric):
    base = save_tiny(architecture, tmp_path / "base")
    model, task = run_recipe(tmp_path, kind, **LORA | {"prompt": prompt}, epochs=2, rows=30, freeze=1)
    assert f"best validation {metric}" in capsys.readouterr().out
    (base / "generation_config.json").write_text("{}")
    with pytest.raises(EvenmindError, match="has changed since this adapter"):
        accuracy(model, task)
