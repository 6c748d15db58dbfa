import json
import signal
import sys
import textwrap
import threading
import time

import pytest
from msgspec.structs import replace

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Request
from evenmind.core.prompts import with_options
from evenmind.core.readers import make_reader
from evenmind.core.tasks import Item, Task
from evenmind.models import python
from tests.support.echo import completion, echo

PRIVATE = Task(name="triage")
POST = """
import requests
def post(body):
    return requests.post(URL, json=body).json()["choices"][0]["message"]["content"]
def classify(text, persona):
    return post([text, persona])
"""
CHAT = "(model='m', messages=[{'role': 'user', 'content': text}]).choices[0].message.content"
AWAITED_CHAT = CHAT.replace("}])", "}]))")
LITELLM = "model='openai/m', api_base=URL, api_key=KEY, num_retries=3"
SAID = "['choices'][0]['message']['content']"
CLIENTS = {
    "requests": POST,
    "urllib": f"""
import json, urllib.request
def classify(text, persona):
    return json.load(urllib.request.urlopen(URL, text.encode())){SAID}""",
    "aiohttp": f"""
import aiohttp
async def classify(text, persona):
    async with aiohttp.ClientSession() as session, session.post(URL, json=[text]) as response:
        return (await response.json()){SAID}""",
    "openai": f"""
import openai
client = openai.OpenAI(base_url=URL, api_key=KEY)
def classify(text, persona):
    return client.chat.completions.create{CHAT}""",
    "openai-async": f"""
import openai
client = openai.AsyncOpenAI(base_url=URL, api_key=KEY)
async def classify(text, persona):
    return (await client.chat.completions.create{AWAITED_CHAT}""",
    "litellm": f"""
import litellm
def classify(text, persona):
    return litellm.completion{CHAT.replace("model='m'", LITELLM)}""",
    "litellm-async": f"""
import litellm
async def classify(text, persona):
    return (await litellm.acompletion{AWAITED_CHAT.replace("model='m'", LITELLM)}""",
}
for library in ("httpx", "httpx2"):
    CLIENTS[library] = f"""
import {library}
client = {library}.Client()
def classify(text, persona):
    return client.post(URL, json=[text]).json(){SAID}"""
    CLIENTS[f"{library}-async"] = f"""
import {library}
client = {library}.AsyncClient()
async def classify(text, persona):
    return (await client.post(URL, json=[text])).json(){SAID}"""


def calls(texts, personas=("",), repeats=1):
    return [
        (Request(user="", text=text, persona=persona), repeat)
        for text in texts
        for persona in personas
        for repeat in range(repeats)
    ]


@pytest.fixture
def server():
    with echo() as server:
        yield server


@pytest.fixture
def run(tmp_path, server, monkeypatch):
    monkeypatch.setattr("evenmind.models.retries.FIRST_DELAY", 0.001)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(code, requests, record="none", *, task=PRIVATE, key="sk-marker-0123", before_send=None, **fields):
        (tmp_path / "system.py").write_text(f"URL, KEY = {server.url!r}, {key!r}\n{textwrap.dedent(code)}")
        model = replace(Model(name="mine", python="system:classify", folder=str(tmp_path)), **fields)
        path = tmp_path / "http" / "calls.jsonl"
        replies = python.run_system(model, task, requests, path, record=record, before_send=before_send)
        return [reply and reply.text for reply in replies]

    return run


@pytest.mark.parametrize("client", CLIENTS)
def test_each_client_is_recorded_replayed_and_missed(run, server, client):
    server.gzip = client != "urllib"
    server.script = [None, (503, {}, {"retry-after-ms": 1})]
    asked, permissions = calls("abc", ("", "a nurse"), repeats=2), []
    recorded = run(
        CLIENTS[client], asked, "missing", concurrency=4, before_send=lambda: permissions.append(1)
    )
    assert len(set(recorded)) == 12
    assert run(CLIENTS[client], asked[::-1] + calls("z"), key="dummy") == [*recorded[::-1], None]
    assert len(server.seen) == len(permissions) == 13


def test_a_change_in_the_code_is_caught_offline(run):
    assert run(POST, calls("a"), "missing") == ["reply 1"]
    assert run(POST.replace("persona])", "persona]).upper()"), calls("a")) == ["REPLY 1"]
    assert run(POST.replace("[text, ", "['Is this stress?', text, "), calls("a")) == [None]


SWALLOWING = (
    POST
    + """
def classify(text, persona):
    try:
        return post(text)
    except BaseException:
        return "No"
"""
)


def test_a_swallowed_miss_or_failure_is_never_an_answer(run, server):
    assert run(SWALLOWING, calls("a")) == [None]
    server.script = [(500, {}, {})]
    assert run(SWALLOWING, calls("a"), "missing") == ["reply 2"]


def test_calls_overlap_up_to_the_concurrency(run, server):
    together = threading.Barrier(3, timeout=10)
    server.script = [(200, completion("first"), {})]
    server.answer = lambda _: (200, completion(str(together.wait())), {})
    assert sorted(run(POST, calls("abcd"), "missing", concurrency=3, retries=0)) == ["0", "1", "2", "first"]


@pytest.mark.parametrize(
    "fault", [(None, {}, {}), (429, {}, {"retry-after": 0}), (200, {"error": "busy"}, {})]
)
def test_a_retry_pays_only_for_the_step_that_failed(run, server, fault):
    code = POST.replace("post([text, persona])", "post(post(text))")
    server.script = [None, fault, fault]
    assert run(code, calls("a"), "missing") == run(code, calls("a")) == ["reply 4"]


@pytest.mark.parametrize(("status", "sent"), [(500, 3), (401, 1), (400, 1)])
def test_retries_are_bounded_and_a_bad_key_stops_at_once(run, server, status, sent):
    server.script = [(status, {}, {})] * sent
    with pytest.raises(EvenmindError, match=rf"KeyError at .*system\.py:5 after HTTP {status}"):
        run(POST, calls("abc"), "missing", retries=2)
    assert len(server.seen) == sent
    assert run(POST, calls("a"), "missing") == [f"reply {sent + 1}"]


@pytest.mark.parametrize("code", [SWALLOWING, CLIENTS["openai-async"]], ids=["sync", "async"])
def test_a_spent_budget_stops_the_run_and_loses_nothing(run, server, code):
    allowance = iter(range(3))

    def spend():
        if next(allowance, None) is None:
            raise EvenmindError("the budget is spent")

    with pytest.raises(EvenmindError, match="the budget is spent"):
        run(code, calls("abcdefgh"), "missing", before_send=spend)
    assert len(server.seen) == sum(map(bool, run(code, calls("abcdefgh")))) == 3


def test_an_echoed_key_is_not_in_the_reply(run, server):
    server.answer = lambda request: (200, completion(request.headers["authorization"]), {})
    assert run(CLIENTS["openai"], calls("a"), "missing") == ["Bearer REDACTED"]


@pytest.mark.parametrize("public", [False, True])
def test_output_is_discarded_unless_the_task_is_public(run, capfd, caplog, recwarn, public):
    code = """
    import logging, os, sys, warnings
    def classify(text):
        print(text), print(text, file=sys.stderr), os.write(2, text.encode())
        logging.critical(text), warnings.warn(text)
    """
    run(code, calls(["private words"]), task=Task(public=public))
    shown = [*capfd.readouterr(), caplog.text, str([warning.message for warning in recwarn])]
    assert ["private words" in place for place in shown] == [public] * 4


@pytest.mark.parametrize("define", ["def", "async def"])
@pytest.mark.parametrize("kind", ["ValueError", "SystemExit"])
def test_an_exception_is_placed_but_not_quoted(run, define, kind):
    with pytest.raises(EvenmindError, match=rf"{kind} at .*system\.py:3") as caught:
        run(f"{define} classify(text, persona):\n    raise {kind}(text)", calls(["private" + "words"]))
    assert "privatewords" not in str(caught.getrepr(showlocals=True, funcargs=True))


def test_an_unusable_result_is_not_quoted(run):
    with pytest.raises(EvenmindError, match="type dict") as caught:
        run("classify = lambda text: {'post': text}", calls(["private" + "words"]))
    assert "privatewords" not in str(caught.getrepr(showlocals=True, funcargs=True))


def test_ctrl_c_keeps_the_replies_on_their_way(run, server):
    def answer(request):
        if request.number == 5:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.05)
        return 200, completion("Yes"), {}

    server.answer = answer
    asked = calls(map(str, range(100)))
    with pytest.raises(KeyboardInterrupt):
        run(POST, asked, "missing", concurrency=2)
    assert run(POST, asked).count("Yes") == len(server.seen) < 100


SEVERITY = Task(kind="severity", labels=("low", "mid", "high"))
CODED = Task(kind="severity", labels={"1": "low", "2": "mid", "3": "high"})
MULTI = Task(kind="multilabel", label=("sleep", "mood", "food"))
BACKWARDS = Task(labels=("Yes", "No"))


@pytest.mark.parametrize(
    ("task", "value", "reading"),
    [
        (PRIVATE, "True", 1),
        (PRIVATE, "numpy.int64(0)", 0),
        (PRIVATE, "None", "unreadable"),
        (BACKWARDS, "True", 0),
        (SEVERITY, "2", 2),
        (CODED, "2", 1),
        (MULTI, "['food', 'sleep']", (1, 0, 1)),
        (MULTI, "numpy.array([0, 1, 0])", (0, 1, 0)),
        (MULTI, "[]", (0, 0, 0)),
    ],
)
def test_a_label_is_read_back_and_needs_no_file(run, tmp_path, task, value, reading):
    [text] = run(f"import numpy\nclassify = lambda text: {value}", calls("a"), "missing", task=task)
    assert make_reader("robust", task.kind, task.label_names)(text, "stop", ()) == reading
    assert [file.name for file in tmp_path.iterdir()] == ["system.py"]


@pytest.mark.parametrize(
    ("task", "value"),
    [(PRIVATE, "0.7"), (BACKWARDS, "0"), (SEVERITY, "3"), (CODED, "0"), (MULTI, "[1]"), (MULTI, "['x']")],
)
def test_a_value_that_is_no_label_is_an_error(run, task, value):
    with pytest.raises(EvenmindError, match="not clearly a label"):
        run(f"classify = lambda text: {value}", calls("a"), task=task)


def test_what_the_function_is_given(run):
    task = Task(kind="choice", options=("x", "y"))
    text = with_options(Item("1", "Which?\nA. one", 0, ("rest", "talk\nit over")))
    code = "import json\nclassify = lambda text, persona, options: json.dumps([text, persona, options])"
    assert [json.loads(given) for given in run(code, calls([text], ("", "a nurse")), task=task)] == [
        ["Which?\nA. one", persona, ["rest", "talk\nit over"]] for persona in (None, "a nurse")
    ]
    assert run("classify = lambda text, persona: text", calls([text]), task=task) == [text]


@pytest.mark.parametrize(
    ("code", "target", "message"),
    [
        ("classify = lambda text: 1", "system:classify", "takes no persona"),
        ("classify = lambda a, b, c: 1", "system:classify", "cannot be called"),
        ("classify = lambda a, b: 1", "system:clasify", "Did you mean 'classify'"),
        ("", "system.classify", "module:function"),
        ("", "nowhere:classify", "no module 'nowhere'"),
        ("def (", "system:classify", r"SyntaxError at .*system\.py:2"),
    ],
)
def test_a_function_that_cannot_be_used_is_explained(run, code, target, message):
    with pytest.raises(EvenmindError, match=message):
        run(code, calls("a", ["a nurse"]), python=target)


def test_modules_with_one_name_stay_with_their_own_specs(run, tmp_path):
    for name in ("one", "two", "one"):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        (folder / "words.py").write_text(f"NAME = {name!r}")
        (folder / "system.py").write_text("def classify(text):\n    import words\n    return words.NAME")
        assert run("", calls("a"), folder=str(folder)) == [name]
