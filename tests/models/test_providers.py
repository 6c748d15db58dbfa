"""Each provider's documented replies, filters and errors, through real litellm."""

import email.utils
import time
import traceback

import pytest

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Reply, Request
from evenmind.models.protocol import TryAgain
from tests.support import provider_fixtures
from tests.support.asking import KEY, POST, PROVIDERS, ask, ask_all, model_at
from tests.support.server import BadJson, ErrorBody, Finish, Hang, Reset, ScriptedServer, Status

server = provider_fixtures.server
every_provider = pytest.mark.parametrize("provider", PROVIDERS)
ECHO = f"{KEY} {POST}"


def openai_error(status, code, message="", **more):
    error = {"message": f"{message} {ECHO}", "type": "invalid_request_error", "code": code}
    return Status(status, {"error": error | more})


def anthropic_error(status, kind, message=""):
    return Status(status, {"type": "error", "error": {"type": kind, "message": f"{message} {ECHO}"}})


def gemini_error(status, name, message="", details=()):
    error = {"code": status, "message": f"{message} {ECHO}", "status": name, "details": list(details)}
    return Status(status, {"error": error})


def gemini_quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "26.5s"},
    ]
    return gemini_error(429, "RESOURCE_EXHAUSTED", "Quota exceeded; check billing.", details)


def failure(kind, server, provider, fault, **settings):
    """The error from one attempt, which must have sent one request and must repeat nothing."""
    server.answer = lambda prompt: fault
    with pytest.raises(kind) as caught:
        ask(model_at(server, provider, **settings))
    shown = "".join(traceback.format_exception(caught.value))
    assert KEY not in shown
    assert POST not in shown
    assert len(server.requests) == 1
    return caught.value


@pytest.mark.parametrize("provider", [*PROVIDERS, "groq/x", "openrouter/a/b", "mistral/x", "cerebras/x"])
def test_a_reply_comes_back_with_its_version_and_tokens(server, provider):
    server.answer = lambda prompt: prompt.upper()
    reply = ask(model_at(server, provider), system="be brief", user='a "post" é')
    assert reply == Reply(text='BE BRIEF\nA "POST" É', version="scripted-1", tokens=(5, 5))
    assert any(KEY in value for value in server.headers[0].values())
    assert KEY not in server.targets[0]
    assert server.strays == []


@every_provider
def test_the_token_limit_is_sent_and_a_cut_reply_is_marked(server, provider):
    server.answer = lambda prompt: Finish("length", "Let me think about this")
    reply = ask(model_at(server, provider), max_tokens=2)
    assert reply == Reply(
        text="Let me think about this", finish="length", version="scripted-1", tokens=(9, 2)
    )


@every_provider
def test_thinking_that_uses_up_the_limit_is_an_empty_cut_reply(server, provider):
    server.answer = lambda prompt: Finish("length")
    reply = ask(model_at(server, provider))
    assert (reply.text, reply.finish) == ("", "length")


@every_provider
def test_the_temperature_is_sent_unless_it_is_null(server, provider):
    ask(model_at(server, provider))
    ask(model_at(server, provider, temperature=None))
    assert "'temperature': 0" in str(server.requests[0])
    assert "temperature" not in str(server.requests[1])


@pytest.mark.parametrize(
    ("provider", "ending", "finish"),
    [
        ("openai", Finish("filtered"), "filtered"),
        ("azure", Finish("filtered"), "filtered"),
        ("gemini", Finish("filtered"), "filtered"),
        ("gemini", Finish("PROHIBITED_CONTENT"), "filtered"),
        ("openai", Finish("refused", "I cannot help."), "refused"),
        ("azure", Finish("refused", "I cannot help."), "refused"),
        ("anthropic", Finish("refused"), "refused"),
        ("anthropic", Finish("model_context_window_exceeded", "So"), "length"),
    ],
)
def test_filters_and_refusals_are_outcomes_with_the_same_version(server, provider, ending, finish):
    server.answer = lambda prompt: ending
    reply = ask(model_at(server, provider))
    assert (reply.finish, reply.text, reply.version) == (finish, ending.text, "scripted-1")


@pytest.mark.parametrize(
    ("provider", "response"),
    [
        ("azure", openai_error(400, "content_filter", innererror={"code": "ResponsibleAIPolicyViolation"})),
        ("openai", openai_error(400, "invalid_prompt", "Invalid prompt: your prompt was flagged")),
        ("anthropic", anthropic_error(400, "invalid_request_error", "Output blocked by content filtering")),
        ("gemini", Status(200, {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {}})),
        ("gemini", Status(200, {"promptFeedback": {"blockReason": "OTHER"}})),
    ],
)
def test_a_blocked_prompt_is_filtered_and_claims_no_version(server, provider, response):
    server.answer = lambda prompt: response
    assert ask(model_at(server, provider)) == Reply(text="", finish="filtered")


def test_thinking_is_billed_as_output(server):
    body = {
        "candidates": [{"content": {"role": "model", "parts": [{"text": "No"}]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": 10,
            "candidatesTokenCount": 1,
            "thoughtsTokenCount": 300,
            "totalTokenCount": 311,
        },
    }
    server.answer = lambda prompt: Status(200, body)
    assert ask(model_at(server, "gemini")).tokens == (10, 301)


@pytest.mark.parametrize(
    ("provider", "fault", "advice"),
    [
        ("openai", openai_error(401, "invalid_api_key"), "SCRIPTED_KEY"),
        ("azure", Status(401, {"error": {"code": "401", "message": ECHO}}), "SCRIPTED_KEY"),
        ("anthropic", anthropic_error(401, "authentication_error"), "SCRIPTED_KEY"),
        (
            "gemini",
            gemini_error(400, "INVALID_ARGUMENT", "", [{"reason": "API_KEY_INVALID"}]),
            "SCRIPTED_KEY",
        ),
        ("openai", openai_error(404, "model_not_found"), "no such model"),
        ("azure", openai_error(404, "DeploymentNotFound"), "no such model"),
        ("anthropic", anthropic_error(404, "not_found_error"), "no such model"),
        ("gemini", gemini_error(404, "NOT_FOUND"), "no such model"),
        ("ollama", Status(404, {"error": f"model not found {ECHO}"}), "no such model"),
        ("openai", openai_error(429, "insufficient_quota"), "quota or credit is spent"),
        ("anthropic", anthropic_error(402, "billing_error"), "quota or credit is spent"),
        ("anthropic", anthropic_error(400, "invalid_request_error", "credit balance too low"), "is spent"),
        ("gemini", gemini_quota("Day"), "quota or credit is spent"),
        ("openai", openai_error(400, "context_length_exceeded"), "`context:`"),
        ("vllm", Status(400, {"object": "error", "message": "maximum context length is 9"}), "`context:`"),
        ("openai", openai_error(400, 400, type="exceed_context_size_error"), "`context:`"),
        ("anthropic", anthropic_error(400, "invalid_request_error", "prompt is too long"), "`context:`"),
        ("gemini", gemini_error(400, "INVALID_ARGUMENT", "The input token count exceeds"), "`context:`"),
        ("ollama", Status(400, {"error": "the prompt is longer than the context length"}), "`context:`"),
        ("openai", openai_error(400, "unsupported_value", param="temperature"), "`temperature: null`"),
        ("azure", openai_error(400, "unsupported_value", param="temperature"), "`temperature: null`"),
        ("anthropic", anthropic_error(400, "invalid_request_error", "temperature"), "`temperature: null`"),
        ("openai", openai_error(400, None, "logprobs are not supported"), "`probabilities`"),
        ("openai", openai_error(400, KEY, "Bad input: Output blocked by content filtering"), "(HTTP 400,"),
        ("openai", Status(200, {"error": {"code": "insufficient_quota"}}), "is spent"),
    ],
)
def test_a_lasting_failure_stops_with_advice(server, provider, fault, advice):
    assert advice in str(failure(EvenmindError, server, provider, fault))


@every_provider
@pytest.mark.parametrize(
    ("fault", "maybe_billed"),
    [
        (Status(429, {"error": {"message": ECHO}}), False),
        (Status(500, f"<html>{ECHO}</html>"), False),
        (anthropic_error(529, "overloaded_error"), False),
        (Status(504), True),
        (Reset(), True),
        (Hang(), True),
        (ErrorBody(ECHO), True),
        (BadJson(f'{{"choices": "{ECHO}'), True),
        (Status(200, {"echo": ECHO}), True),
        (Status(200, [ECHO]), True),
        (Status(200, ""), True),
    ],
    ids=["429", "500", "529", "504", "reset", "hang", "error", "torn", "shape", "list", "empty"],
)
def test_a_passing_failure_is_one_attempt(server, provider, fault, maybe_billed):
    error = failure(TryAgain, server, provider, fault, timeout=0.3 if isinstance(fault, Hang) else 60)
    assert error.maybe_billed == maybe_billed
    assert error.after is None


@pytest.mark.parametrize("provider", ["openai", "openrouter/a/b"])
def test_a_reply_that_the_server_broke_off_is_not_recorded(server, provider):
    assert failure(TryAgain, server, provider, Finish("error", "Y")).maybe_billed


@pytest.mark.parametrize(
    ("provider", "fault", "after"),
    [
        ("openai", Status(429, headers={"Retry-After": "7"}), 7),
        ("azure", Status(429, headers={"Retry-After": "2", "retry-after-ms": "1500"}), 1.5),
        ("anthropic", Status(503, headers={"retry-after": "0.5"}), 0.5),
        ("gemini", gemini_quota("Minute"), 26.5),
        ("openai", Status(429, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0),
        *[
            ("openai", Status(429, headers={"Retry-After": bad}), None)
            for bad in ("soon", "nan", "inf", "-3")
        ],
    ],
)
def test_the_providers_delay_is_passed_on(server, provider, fault, after):
    assert failure(TryAgain, server, provider, fault).after == after


def test_a_delay_can_be_a_date(server):
    fault = Status(429, headers={"Retry-After": email.utils.formatdate(time.time() + 3600, usegmt=True)})
    assert 3500 < failure(TryAgain, server, "openai", fault).after <= 3600


@every_provider
def test_a_dead_server_is_named_without_the_urls_query(server, provider):
    with ScriptedServer() as gone:
        pass
    with pytest.raises(TryAgain, match="`api_base`") as caught:
        ask(model_at(gone, provider, api_base=f"{gone.root}/?key={KEY}"))
    assert gone.root.removeprefix("http://") in str(caught.value)
    assert KEY not in str(caught.value)
    assert not caught.value.maybe_billed


@every_provider
def test_a_redirect_takes_the_text_nowhere(server, provider):
    with ScriptedServer() as other:
        fault = Status(307, headers={"Location": f"{other.url}/chat/completions"})
        assert "redirects" in str(failure(EvenmindError, server, provider, fault))
        assert other.requests == []


@pytest.mark.parametrize("provider", ["openai", "azure", "anthropic"])
def test_concurrent_calls_keep_their_own_replies(server, provider):
    server.answer, server.latency = (lambda prompt: prompt), 0.3
    texts = [f"post {number}" for number in range(8)]
    replies = ask_all(model_at(server, provider, concurrency=4), [Request(user=text) for text in texts])
    assert [reply.text for reply in replies] == texts
    assert server.peak == 4


@pytest.mark.parametrize("provider", ["openai", "vllm", "azure", "gemini"])
def test_label_probabilities_are_asked_for_only_when_wanted(server, provider):
    server.answer = lambda prompt: Finish("stop", "Yes", {"Yes": 0.5, " yes": 0.1, "No": 0.2, "The": 0.1})
    model = model_at(server, provider)
    assert ask(model, choices=("No", "Yes")).probabilities == pytest.approx((0.25, 0.75))
    assert ask(model).probabilities is None
    assert "logprobs" not in str(server.requests[1]).lower()


def test_gemini_is_asked_for_probabilities_in_its_own_words(server):
    ask(model_at(server, "gemini"), choices=("No", "Yes"), max_tokens=None)
    assert server.requests[0]["generationConfig"] == {
        "temperature": 0,
        "responseLogprobs": True,
        "logprobs": 20,
    }


def test_a_provider_without_probabilities_still_answers(server):
    reply = ask(model_at(server, "anthropic"), choices=("No", "Yes"))
    assert (reply.text, reply.probabilities) == ("Yes", None)


def test_ollama_is_given_the_window_and_told_not_to_cut_the_text(server):
    ask(model_at(server, "ollama", context=8192))
    (body,) = server.requests
    assert (body["options"]["num_ctx"], body["truncate"], body["shift"]) == (8192, False, False)


def test_azure_takes_its_deployment_version_and_usual_key(server, monkeypatch):
    monkeypatch.setenv("AZURE_API_KEY", KEY)
    ask(model_at(server, "azure/triage", api_version="2024-10-21", api_key_env=""))
    assert server.targets == ["/openai/deployments/triage/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == KEY


def test_a_model_that_only_the_responses_api_serves_answers(server):
    reply = ask(model_at(server, "openai/gpt-5-pro", temperature=None))
    assert (reply.text, reply.tokens, server.targets) == ("Yes", (9, 1), ["/v1/responses"])


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (openai_error(429, "insufficient_quota"), EvenmindError, "is spent"),
        (openai_error(401, "invalid_api_key"), EvenmindError, "SCRIPTED_KEY"),
        (Status(500), TryAgain, "HTTP 500"),
        (Reset(), TryAgain, "connection"),
        (Hang(), TryAgain, "`timeout`"),
    ],
)
def test_the_responses_apis_failures_are_classified_too(server, fault, kind, words):
    settings = {"temperature": None, "timeout": 1 if isinstance(fault, Hang) else 60}
    assert words in str(failure(kind, server, "openai/gpt-5-pro", fault, **settings))
