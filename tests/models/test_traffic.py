import asyncio
import json
import resource
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import aiohttp
import httpx
import pytest
import requests

from evenmind.core.errors import EvenmindError
from evenmind.models.traffic import recorded_http
from tests.support.echo import completion, echo

KEY = "sk-marker/0123456789"


@pytest.fixture
def server():
    with echo() as server:
        yield server


@pytest.fixture
def path(tmp_path):
    return tmp_path / "http" / "calls.jsonl"


def said(document):
    return document["choices"][0]["message"]["content"]


def ask(server, text="a", **options):
    return said(requests.post(server.url, json={"text": text}, **options).json())


def test_identical_requests_replay_in_order_and_one_more_is_a_miss(server, path):
    with recorded_http(path, record="missing"):
        assert [ask(server), ask(server, "b"), ask(server)] == ["reply 1", "reply 2", "reply 3"]
    with recorded_http(path, record="none"):
        assert [ask(server, "b"), ask(server), ask(server)] == ["reply 2", "reply 1", "reply 3"]
    with pytest.raises(EvenmindError, match="no recording for 1 "), recorded_http(path, record="none"):
        [ask(server) for _ in range(3)]
    assert len(server.seen) == 3


@pytest.mark.parametrize(
    ("changed", "matches"),
    [
        ({"data": '{ "b": 2, "a": 1 }'}, True),
        ({"url": "/x?r=2&q=1"}, True),
        ({"data": '{"a":1,"b":3}'}, False),
        ({"data": '{"a":1,"b":2,"max_tokens":"5"}'}, False),
        ({"url": "/x?q=1&r=3"}, False),
        ({"url": "/x?q=1&r=2&page_token=abc"}, False),
        ({"url": "/y?q=1&r=2"}, False),
        ({"method": "GET"}, False),
    ],
)
def test_what_is_matched(server, path, changed, matches):
    def send(method="POST", url="/x?q=1&r=2", data='{"a":1,"b":2}'):
        requests.request(method, server.url + url, data=data)

    with recorded_http(path, record="missing"):
        send()
    with recorded_http(path, record="missing"):
        send(**changed)
    assert len(server.seen) == (1 if matches else 2)


def test_a_swallowed_miss_still_fails_and_writes_nothing(server, path):
    with pytest.raises(EvenmindError, match="no recording"):  # noqa: SIM117
        with recorded_http(path, record="none"), suppress(BaseException):
            ask(server)
    with recorded_http(path, record="none", handle_misses=True) as traffic, suppress(BaseException):
        ask(server)
    assert (traffic.misses, server.seen, path.parent.exists()) == (1, [], False)


def test_replay_opens_no_socket_of_any_kind(server, path):
    with pytest.raises(EvenmindError, match="cannot be replayed"), recorded_http(path, record="none"):
        socket.create_connection(server.server_address)
    socket.create_connection(server.server_address).close()


def test_an_app_in_the_same_process_really_runs(path):
    client = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, text="live")))
    with recorded_http(path, record="none"):
        assert client.get("http://127.0.0.1/").text == "live"


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    "carrying",
    [
        lambda key: {"headers": {"Authorization": f"Bearer {key}"}},
        lambda key: {"headers": {"x-goog-api-key": key}},
        lambda key: {"params": {"key": key}},
        lambda key: {"json": {"auth": {"apiKey": key}}},
        lambda key: {"data": {"client_secret": key}},
        lambda key: {"auth": ("me", key)},
    ],
)
def test_a_key_is_neither_stored_nor_needed(server, path, carrying, compressed):
    server.gzip = compressed
    server.script = [(200, completion(f"you sent {KEY}"), {"set-cookie": "id=crumb", "x-echo": KEY})]
    with recorded_http(path, record="missing"):
        requests.post(server.url + "/?post=private-words", **carrying(KEY))
    assert "you sent" in path.read_text()
    assert not [word for word in ("marker", "crumb", "private-words") if word in path.read_text()]
    with recorded_http(path, record="none"):
        response = requests.post(server.url + "/?post=private-words", **carrying("x"))
    assert said(response.json()) == "you sent REDACTED"


def test_a_stand_in_key_does_not_change_an_answer(server, path):
    server.script = [(200, completion("none"), {})]
    for record in ("missing", "none"):
        with recorded_http(path, record=record):
            assert ask(server, headers={"api-key": "none"}) == "none"


def test_signing_in_is_scrubbed_replayed_and_done_afresh_when_recording(server, path):
    server.answer = lambda _: (200, {"access_token": KEY}, {})
    tokens = []
    for record in ("missing", "none", "missing"):
        with recorded_http(path, record=record):
            tokens.append(requests.post(server.url + "/oauth").json()["access_token"])
    assert tokens == [KEY, "REDACTED", KEY]
    assert "marker" not in path.read_text()


@pytest.mark.parametrize("status", [None, 401, 429, 503])
def test_a_failure_is_not_recorded_and_its_retry_takes_its_place(server, path, status):
    server.script = [(status, {}, {})]
    with recorded_http(path, record="missing"):
        with suppress(KeyError, requests.ConnectionError):
            ask(server)
        ask(server)
    with recorded_http(path, record="none"):
        assert ask(server) == "reply 2"


@pytest.mark.parametrize("status", [200, 400])
def test_an_error_body_is_kept_only_if_the_code_copes_with_it(server, path, status):
    server.answer = lambda _: (status, {"error": "no"}, {})
    with pytest.raises(KeyError), recorded_http(path, record="missing"):
        ask(server)
    assert not path.exists()
    for record in ("missing", "none"):
        with recorded_http(path, record=record):
            assert requests.post(server.url).status_code == status


def test_other_shapes_of_request_and_response(server, path):
    async def redirected():
        async with aiohttp.ClientSession() as session, session.get(server.url + "/old") as response:
            return said(await response.json())

    server.script = [(302, {}, {"location": "/new"})]
    for record in ("missing", "none"):
        with recorded_http(path, record=record):
            assert asyncio.run(redirected()) == "reply 2"
            assert said(requests.post(server.url, files={"post": b"words"}).json()) == "reply 3"
            assert said(json.load(urllib.request.urlopen(server.url))) == "reply 4"


def test_concurrent_identical_requests_keep_their_own_responses(server, path):
    server.answer = lambda request: (
        time.sleep(request.number % 4 / 100) or (200, completion(request.number), {})
    )

    async def gathered(traffic, names):
        async def one(name):
            with traffic.call(name):
                return name, said((await client.post(server.url)).json())

        async with httpx.AsyncClient() as client:
            return dict(await asyncio.gather(*map(one, names)))

    names = [str(number) for number in range(20)]
    with recorded_http(path, record="missing") as traffic:
        recorded = asyncio.run(gathered(traffic, names))
    with recorded_http(path, record="none") as traffic:
        assert asyncio.run(gathered(traffic, names[::-1])) == recorded
    assert len(set(recorded.values())) == 20


def test_waiting_for_permission_leaves_the_event_loop_running(server, path):
    turned, waited = threading.Event(), []

    async def send():
        asyncio.get_running_loop().call_later(0.2, turned.set)
        async with aiohttp.ClientSession() as session:
            await session.post(server.url)

    with recorded_http(path, record="missing", before_send=lambda: waited.append(turned.wait(5))):
        asyncio.run(send())
    assert waited == [True]


def test_sigkill_and_a_torn_line_lose_only_that_line(server, path):
    code = f"""
import os, pathlib, requests
from evenmind.models.traffic import recorded_http
with recorded_http(pathlib.Path({str(path)!r}), record="missing"):
    for text in "abc":
        requests.post({server.url!r}, json={{"text": text}})
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    path.write_bytes(path.read_bytes()[:-20])
    for record in ("missing", "none"):
        with recorded_http(path, record=record):
            assert [ask(server, text) for text in "abc"] == ["reply 1", "reply 2", "reply 4"]
    assert path.read_text().splitlines() == sorted(path.read_text().splitlines())


@pytest.mark.parametrize(("line", "cause"), [("<<<<<<< HEAD", "not a recorded"), ('{"v":2}', "format 2")])
@pytest.mark.parametrize("record", ["none", "missing"])
def test_damage_is_named_by_line_and_left_alone(server, path, line, cause, record):
    with recorded_http(path, record="missing"):
        ask(server)
    path.write_text(damaged := path.read_text() + line + "\n")
    with (
        pytest.raises(EvenmindError, match=rf"calls\.jsonl:2: .*{cause}"),
        recorded_http(path, record=record),
    ):
        pass
    assert path.read_text() == damaged


def test_after_a_union_merge_the_earlier_recording_wins(server, path):
    branches = []
    for _ in range(2):
        with recorded_http(path, record="all", public=True):
            ask(server)
        branches.append(path.read_text())
    for merged in (branches, branches[::-1]):
        path.write_text("".join(merged))
        with recorded_http(path, record="none"):
            assert ask(server) == "reply 1"


def test_all_keeps_the_old_recording_until_it_is_whole_and_resumes(server, path):
    def run(record):
        with recorded_http(path, record=record):
            return [requests.post(server.url, json=text).json() for text in "ab"]

    old = run("missing")
    server.script = [None, (500, {}, {})]
    with pytest.raises(EvenmindError, match="not recorded"):
        run("all")
    assert run("none") == old
    assert run("all") == run("none") == [completion("reply 3"), completion("reply 5")]


@pytest.mark.parametrize("public", [False, True])
def test_what_git_would_add(server, path, tmp_path, public):
    with recorded_http(path, record="missing", public=public):
        ask(server)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    added = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path, text=True)
    assert added.split() == (["http/.gitattributes", "http/.gitignore", "http/calls.jsonl"] if public else [])


def test_a_full_disk_stops_the_run_and_keeps_what_was_written(server, path):
    def run(record):
        with recorded_http(path, record=record):
            return [ask(server, text) for text in "abcd"]

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1200, limits[1]))
    try:
        with pytest.raises(EvenmindError, match="File too large"):
            run("missing")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert run("missing") == run("none") == ["reply 1", "reply 2", "reply 4", "reply 5"]


def test_two_runs_at_once_pay_once(server, path):
    server.answer = lambda request: time.sleep(0.2) or (200, request.number, {})
    code = f"""
import pathlib, requests
from evenmind.models.traffic import recorded_http
with recorded_http(pathlib.Path({str(path)!r}), record="missing"):
    print([requests.post({server.url!r}, json=text).json() for text in "abcd"])
"""
    with ThreadPoolExecutor(2) as pool:
        printed = list(pool.map(subprocess.check_output, [[sys.executable, "-c", code]] * 2))
    assert printed == [b"[1, 2, 3, 4]\n"] * 2
