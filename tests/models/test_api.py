"""Names, facts, keys, parameters, and the agreement of the two routes."""

import asyncio
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Facts, Model, Price, Request
from evenmind.core.tasks import Task
from evenmind.models import api, wire
from evenmind.models.offline_litellm import litellm
from evenmind.models.protocol import TryAgain
from tests.support import provider_fixtures
from tests.support.asking import KEY, POST, ask, ask_all, model_at, use_acompletion
from tests.support.server import Finish, ScriptedServer, Status

server = provider_fixtures.server


@pytest.mark.parametrize("name", ["gpt-4o-mini", "openai/gpt-4o-mini"])
def test_facts_come_from_the_price_map(name):
    expected = Facts(context=128_000, max_output=16_384, price=Price(input=0.15, output=0.6))
    assert api.describe(Model(model=name)) == expected


@pytest.mark.parametrize("name", ["openai/ours", "hosted_vllm/gpt-4o", "azure/triage", "ollama_chat/ours"])
def test_nothing_is_known_of_a_name_that_the_map_lacks(server, name):
    assert api.describe(model_at(server, name)) == Facts()
    assert server.strays == []


def test_a_zero_in_the_map_is_no_price():
    facts = api.describe(Model(model="ollama_chat/llama3"))
    assert (facts.context, facts.price) == (8192, None)


def test_an_azure_deployment_is_priced_by_its_base_model(server):
    model = model_at(server, "azure/triage", params={"base_model": "azure/gpt-4o"})
    assert api.describe(model).price == Price(input=2.5, output=10)
    assert ask(model).text == "Yes"


@pytest.mark.parametrize(
    ("name", "reasoning"),
    [
        ("openai/gpt-5", True),
        ("gemini/gemini-2.5-flash", True),
        ("hosted_vllm/deepseek-ai/DeepSeek-R1-Distill-Llama-8B", True),
        ("ollama_chat/qwen3:8b", True),
        ("openai/gpt-oss-20b", True),
        ("hosted_vllm/Qwen/Qwen3-4B-Instruct-2507", False),
        ("openai/HuggingFaceTB/SmolLM2-135M-Instruct", False),
    ],
)
def test_reasoning_models_are_recognised(server, name, reasoning):
    assert api.describe(model_at(server, name)).reasoning == reasoning


@pytest.mark.usefixtures("server")
@pytest.mark.parametrize(
    ("name", "base", "host"),
    [
        ("gpt-4o", "", "api.openai.com"),
        ("anthropic/claude-haiku-4-5", "", "api.anthropic.com"),
        ("gemini/gemini-2.5-flash", "", "generativelanguage.googleapis.com"),
        ("groq/x", "", "api.groq.com"),
        ("ollama_chat/x", "", "localhost:11434"),
        ("openai/x", f"https://me:{KEY}@models.example:8443/v1?key={KEY}", "models.example:8443"),
    ],
)
def test_the_host_is_named_without_credentials(name, base, host):
    assert api.host(Model(model=name, api_base=base)) == host


def test_an_address_from_the_environment_is_named_and_used(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    model = Model(model="openai/x")
    assert f"http://{api.host(model)}" == server.root
    assert ask(model).text == "Yes"


@pytest.mark.parametrize("ending", ["/", "/chat/completions", " "])
def test_an_address_is_read_as_people_paste_it(server, ending):
    ask(model_at(server, api_base=server.url + ending))
    assert server.targets == ["/v1/chat/completions"]


@pytest.mark.usefixtures("server")
@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"model": "gpt-4o"}, "OPENAI_API_KEY is not set"),
        ({"model": "anthropic/claude-haiku-4-5"}, "ANTHROPIC_API_KEY is not set"),
        ({"model": "gemini/gemini-2.5-flash"}, "GEMINI_API_KEY is not set"),
        ({"model": "groq/x"}, "GROQ_API_KEY is not set"),
        ({"model": "azure/x", "api_base": "https://x.example"}, "AZURE_API_KEY is not set"),
        ({"model": "gpt-4o", "api_key_env": "TEAM_KEY"}, "TEAM_KEY is not set"),
        ({"model": "gpt-4o", "api_key_env": KEY}, "not the key itself"),
        ({"model": "gpt-4o", "api_key_env": "gsk_0123456789abcdefGHIJKLMN"}, "not the key itself"),
        ({"model": "azure/x"}, "set `api_base`"),
        ({"model": "hosted_vllm/x"}, "set `api_base`"),
        ({"model": "openai/x", "api_base": f"models.example/?key={KEY}"}, "not a URL"),
        ({"model": "smollm2"}, "'openai/smollm2'"),
        ({"model": "github_copilot/gpt-4o"}, "browser login"),
        ({"model": "gpt-4o", "params": {"api_key": KEY}}, "`api_key_env`"),
        ({"model": "gpt-4o", "params": {"max_tokens": 9}}, "set `max_tokens` on the model"),
        *[
            ({"model": "gpt-4o", "params": {name: 2}}, f"take `{name}` out")
            for name in ("mock_response", "fallbacks", "drop_params", "success_callback", "stream", "n")
        ],
    ],
)
def test_a_model_that_cannot_work_fails_on_connecting(settings, advice):
    async def connect():
        api.connect(Model(name="ours", where="a.bench.yaml:3", **settings), Task(), Facts())

    with pytest.raises(EvenmindError, match=r"a\.bench\.yaml:3: model 'ours'") as caught:
        asyncio.run(connect())
    assert advice in str(caught.value)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("route", ["direct", "acompletion"])
def test_openais_key_is_not_sent_to_another_server(server, monkeypatch, route):
    if route == "acompletion":
        use_acompletion(monkeypatch)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(model_at(server, api_key_env=""))
    assert KEY not in str(server.headers[0])


@pytest.mark.parametrize("provider", ["openai", "vllm", "ollama"])
def test_a_server_of_ones_own_needs_no_key(server, provider):
    assert ask(model_at(server, provider, api_key_env="")).text == "Yes"


def test_the_account_to_bill_comes_from_openais_usual_variables(server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-1")
    ask(model_at(server))
    assert (server.headers[0]["OpenAI-Organization"], server.headers[0]["OpenAI-Project"]) == (
        "org-1",
        "proj-1",
    )


def test_a_key_is_trimmed_and_a_broken_one_is_refused(server, monkeypatch):
    monkeypatch.setenv("SCRIPTED_KEY", f"{KEY}\r\n")
    ask(model_at(server))
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    monkeypatch.setenv("SCRIPTED_KEY", f"{KEY}\nmore")
    with pytest.raises(EvenmindError, match="SCRIPTED_KEY holds a line break"):
        ask(model_at(server))


@pytest.mark.parametrize("name", ["openai/o3", "openai/gpt-5", "azure/o3", "anthropic/claude-opus-4-7"])
def test_a_temperature_that_the_model_lacks_is_never_dropped(server, monkeypatch, name):
    for drop_params in (False, True):
        monkeypatch.setattr(litellm, "drop_params", drop_params)
        with pytest.raises(EvenmindError, match="`temperature: null`"):
            ask(model_at(server, name))
    assert server.requests == []
    assert ask(model_at(server, name, temperature=None)).text == "Yes"


def test_a_parameter_that_the_provider_lacks_is_named(server):
    with pytest.raises(EvenmindError, match="does not take `logit_bias`"):
        ask(model_at(server, "anthropic", params={"logit_bias": {"1": 1}}))


def test_the_fast_route_sends_exactly_what_was_asked(server, monkeypatch):
    monkeypatch.setattr(litellm, "acompletion", None)
    requests = [Request(user="\0system\0", system="\0user\0", max_tokens=3), Request(user="b")]
    ask_all(model_at(server, "openai/x", concurrency=1, params={"seed": 1, "top_k": 2}), requests)
    constant = {"model": "x", "temperature": 0, "seed": 1, "top_k": 2}
    assert server.requests == [
        constant | {"messages": requests[0].messages, "max_tokens": 3},
        constant | {"messages": requests[1].messages},
    ]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("openai/gpt-4o-mini", {"params": {"seed": 7, "stop": ["\n"], "response_format": {"type": "text"}}}),
        ("openai/o3", {"temperature": None, "params": {"reasoning_effort": "low"}}),
        ("openai/gpt-5", {"temperature": 1.0}),
        ("openai/org/ours", {"params": {"top_k": 3, "extra_body": {"min_p": 0.1}}}),
        ("hosted_vllm/org/ours", {"params": {"chat_template_kwargs": {"enable_thinking": False}}}),
        ("lm_studio/ours", {}),
        ("llamafile/ours", {}),
    ],
)
def test_both_routes_send_the_same_requests_and_give_the_same_replies(server, monkeypatch, name, settings):
    script = {
        "a": Finish("stop", "Yes", {"Yes": 0.6, "No": 0.3}),
        "b": Finish("length", "<think>hm</think> So"),
        "c": Finish("filtered"),
        "d": Finish("refused", "No."),
    }
    server.answer = lambda prompt: script[prompt[-1]]
    requests = [
        Request(user='“é”\n\\"a', system="Be brief.", max_tokens=8, choices=("No", "Yes")),
        Request(user="b", max_tokens=8),
        Request(user="c", max_tokens=20),
        Request(user="d"),
    ]
    model = model_at(server, name, **settings)
    fast = [ask_all(model, [request]) for request in requests]
    use_acompletion(monkeypatch)
    assert [ask_all(model, [request]) for request in requests] == fast
    assert server.requests[4:] == server.requests[:4]
    assert server.targets[4:] == server.targets[:4]
    assert {headers["Authorization"] for headers in server.headers} == {f"Bearer {KEY}"}


def test_missing_counts_and_version_stay_missing(server):
    server.answer = lambda prompt: Status(200, {"choices": [{"message": {"content": "No"}}]})
    reply = ask(model_at(server))
    assert (reply.text, reply.finish, reply.tokens, reply.version) == ("No", "stop", None, "")


def test_an_endless_response_is_cut_off(server, monkeypatch):
    monkeypatch.setattr(wire, "MAX_RESPONSE_MB", 1)
    server.answer = lambda prompt: "x" * 2**20
    with pytest.raises(TryAgain, match="more than 1 MB"):
        ask(model_at(server))


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_proxy_variables_are_honoured(server, monkeypatch, provider):
    with ScriptedServer(lambda prompt: "by proxy") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.root)
        assert ask(model_at(server, provider)).text == "by proxy"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert ask(model_at(server, provider)).text == "Yes"


def test_a_whole_process_is_silent_and_reaches_only_the_model(server, tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=1\n")
    script = """
        import contextlib, logging, os, sys, types

        root = sys.argv[1]

        def guard(event, arguments):
            if event in ("socket.connect", "socket.getaddrinfo"):
                address = arguments[1] if event == "socket.connect" else arguments
                if f"http://{address[0]}:{address[1]}" != root:
                    os.write(1, f"tried {address}".encode())
                    raise OSError

        sys.addaudithook(guard)
        logging.basicConfig(level=logging.DEBUG)
        logging.getLogger("asyncio").setLevel(logging.INFO)
        from evenmind.models.protocol import TryAgain
        from tests.support.asking import PROVIDERS, ask, model_at

        server = types.SimpleNamespace(root=root, url=f"{root}/v1")
        for provider in [*PROVIDERS, "ollama_chat/llama3", "together_ai/meta-llama/Llama-3-8b"]:
            ask(model_at(server, provider))
            with contextlib.suppress(TryAgain):
                ask(model_at(server, provider), user="fail")
        assert "FROM_DOTENV" not in os.environ
    """
    server.answer = lambda prompt: POST if prompt == POST else Status(500, {"error": KEY})
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM_")}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    command = [sys.executable, "-c", textwrap.dedent(script), server.root]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert len(server.requests) == 16
    assert [path.name for path in tmp_path.iterdir()] == [".env"]
