import msgspec
import pytest

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Endpoint, Facts, Model, Reply
from evenmind.core.readers import write_answer
from evenmind.core.tasks import Task
from evenmind.models import http
from evenmind.models.protocol import TryAgain
from tests.support import provider_fixtures
from tests.support.asking import KEY, POST, ask
from tests.support.server import BadJson, ErrorBody, Hang, Reset, Status

server = provider_fixtures.server


def service(server, **changes):
    usual = {
        "url": f"{server.root}/classify?token={KEY}",
        "body": {"q": "{text}"},
        "answer": "result.0.label",
    }
    return Model(name="triage", http=Endpoint(**usual | changes))


def test_the_body_is_filled_in_and_the_text_stays_text(server):
    body = {"q": "{text}", "about": {"who": ["From {persona}", 3, None]}, "p": "{prompt}", "x": "{other}"}
    text = 'a "quote", {persona}, ${SCRIPTED_KEY}, \\1 and\na new line'
    reply = ask(service(server, body=body), http, text=text, persona="a nurse", system="S", user="U")
    assert reply == Reply(text="Yes")
    assert server.requests == [
        {"q": text, "about": {"who": ["From a nurse", 3, None]}, "p": "S\n\nU", "x": "{other}"}
    ]


def test_headers_come_from_the_environment(server):
    ask(service(server, headers={"Authorization": "Token ${SCRIPTED_KEY}"}), http)
    assert server.headers[0]["Authorization"] == f"Token {KEY}"
    assert server.headers[0]["Content-Type"] == "application/json"


def test_a_missing_variable_is_named_before_anything_is_sent(server):
    with pytest.raises(EvenmindError, match="TRIAGE_KEY is not set"):
        ask(service(server, headers={"X-Key": "${TRIAGE_KEY}"}), http)
    assert server.requests == []


def test_the_host_has_no_query_and_the_price_is_unknown(server):
    assert f"http://{http.host(service(server))}" == server.root
    assert http.describe(service(server)) == Facts()


@pytest.mark.parametrize(
    ("response", "path", "text"),
    [
        ([{"label": "No"}], "0.label", "No"),
        ({"scores": {"0": "No"}, "error": None}, "scores.0", "No"),
        ('"No"', "", "No"),
        ({"label": None}, "label", ""),
        ({"label": True}, "label", write_answer("binary", ("No", "Yes"), 1)),
        ({"label": 0}, "label", write_answer("binary", ("No", "Yes"), 0)),
    ],
)
def test_the_answer_is_found_by_its_path(server, response, path, text):
    server.answer = lambda prompt: Status(200, response)
    assert ask(service(server, answer=path), http).text == text


def test_a_list_of_names_answers_a_multilabel_task(server):
    server.answer = lambda prompt: Status(200, {"tags": ["sleep"]})
    task = Task(kind="multilabel", labels=("work", "sleep"))
    reply = ask(service(server, answer="tags"), http, task)
    assert reply.text == write_answer("multilabel", task.label_names, (0, 1))


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (Status(200, {POST: KEY}), EvenmindError, "nothing at 'result'"),
        (Status(200, {"result": []}), EvenmindError, "nothing at '0'"),
        (Status(200, {"result": [{"label": 0.93}]}), EvenmindError, "not clearly a label"),
        (Status(200, {"result": [{"label": {"text": POST}}]}), EvenmindError, "not clearly a label"),
        (Status(401, {"error": KEY}), EvenmindError, "`headers`"),
        (Status(404), EvenmindError, "`url`"),
        (Status(422, {"detail": POST}), EvenmindError, "`body`"),
        (Status(429), TryAgain, "HTTP 429"),
        (Status(503, POST), TryAgain, "HTTP 503"),
        (ErrorBody(POST), TryAgain, "error in place of a reply"),
        (BadJson(POST), TryAgain, "JSON"),
        (Status(200, "[" * 100_000), TryAgain, "JSON"),
        (Reset(), TryAgain, "broke"),
        (Hang(), TryAgain, "`timeout`"),
    ],
)
def test_failures_are_classified_and_repeat_nothing(server, fault, kind, words):
    server.answer = lambda prompt: fault
    model = msgspec.structs.replace(service(server), timeout=0.3 if isinstance(fault, Hang) else 60)
    with pytest.raises(kind, match=words) as caught:
        ask(model, http, text=POST)
    assert KEY not in str(caught.value)
    assert POST not in str(caught.value)
    assert len(server.requests) == 1
