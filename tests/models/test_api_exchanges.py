"""Real exchanges with `transformers serve`, replayed through litellm. See docs/providers.md."""

import os
from pathlib import Path

import pytest
import vcr
import yaml

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model
from tests.support.asking import KEY, ask, use_acompletion

EXCHANGES = Path(__file__).parent / "exchanges"
SERVED = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(params=["direct", "acompletion"])
def exchange(request, monkeypatch):
    """Ask within a named cassette. Only the fast route records, so the other must send the same request."""
    monkeypatch.setenv("SERVED_KEY", KEY)
    recording = bool(os.environ.get("RECORD_EXCHANGES")) and request.param == "direct"
    if request.param == "acompletion":
        use_acompletion(monkeypatch)

    def run(name, settings=None, **asked):
        path = EXCHANGES / f"{name}.yaml"
        if recording:
            path.unlink(missing_ok=True)
        usual = {"model": f"openai/{SERVED}", "api_base": "http://127.0.0.1:8091/v1"}
        with vcr.use_cassette(
            path,
            record_mode="once" if recording else "none",
            match_on=["method", "uri", "body"],
            filter_headers=["authorization"],
        ):
            return ask(Model(api_key_env="SERVED_KEY", **usual | (settings or {})), **asked)

    return run


def recorded(name):
    (interaction,) = yaml.safe_load((EXCHANGES / f"{name}.yaml").read_text())["interactions"]
    return yaml.safe_load(interaction["response"]["body"]["string"])


def test_a_whole_reply(exchange):
    reply = exchange("reply", system="Answer briefly.", user="What is the capital of France?", max_tokens=60)
    usage = recorded("reply")["usage"]
    assert "Paris" in reply.text
    assert (reply.finish, reply.version) == ("stop", f"{SERVED}@main")
    assert reply.tokens == (usage["prompt_tokens"], usage["completion_tokens"])


def test_a_reply_cut_by_the_token_limit(exchange):
    reply = exchange("length", user="Describe three ways to unwind after work.", max_tokens=5)
    assert reply.text == recorded("length")["choices"][0]["message"]["content"]
    assert (reply.finish, reply.tokens[1]) == ("length", 5)


def test_a_server_that_ignores_the_request_for_probabilities(exchange):
    reply = exchange("no-logprobs", user="Is snow cold? Yes or No.", max_tokens=3, choices=("No", "Yes"))
    assert reply.text
    assert reply.probabilities is None


def test_a_model_that_the_server_lacks(exchange):
    with pytest.raises(EvenmindError, match=r"HTTP 400.*model's name"):
        exchange("wrong-model", {"model": "openai/another"}, user="Hello.")


def test_a_parameter_that_the_server_rejects(exchange):
    with pytest.raises(EvenmindError, match=r"HTTP 422.*`params`"):
        exchange("wrong-parameter", {"params": {"colour": "blue"}}, user="Hello.")


def test_the_files_hold_no_credential():
    texts = [path.read_text().lower() for path in EXCHANGES.glob("*.yaml")]
    assert len(texts) == 5
    for text in texts:
        assert not any(word in text for word in (KEY, "authorization", "bearer", "api-key", "cookie"))
