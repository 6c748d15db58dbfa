"""Records and replays the HTTP calls of code that is not ours, through vcrpy."""

import asyncio
import logging
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import wraps
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from aiohttp import ClientSession
from vcr.patch import patch_cassette
from vcr.stubs.aiohttp_stubs import vcr_request
from vcr.stubs.httpx_stubs import vcr_handle_async_request

from evenmind.core.errors import EvenmindError
from evenmind.models.traffic_cassette import Halt, Traffic
from evenmind.models.traffic_file import Record, TrafficFile

Patch = tuple[object, str, object]
Send = Callable[..., Awaitable[Any]]

_HTTPX = [import_module(name) for name in ("httpx", "httpx2") if find_spec(name)]
_in_use = threading.Lock()


@contextmanager
def recorded_http(
    path: Path,
    *,
    record: Record,
    public: bool = False,
    before_send: Callable[[], None] | None = None,
    handle_misses: bool = False,
) -> Iterator[Traffic]:
    """Put one cassette over the whole process.

    `path` belongs in a folder of its own kind: unless `public`, git is told to ignore that folder.
    A request with no recording raises Halt where it is made, and EvenmindError on leaving the block.
    With `handle_misses`, the caller catches Halt and reads `.misses` instead.
    """
    if not _in_use.acquire(blocking=False):
        raise EvenmindError(f"{path}: another HTTP cassette is in use. Use one at a time in each process.")
    traffic = Traffic(TrafficFile(path, record, public=public), before_send)
    finished = False
    try:
        if path.exists():
            with traffic.stopping_on_error():
                traffic.file.open()
        if traffic.failure:
            raise traffic.failure
        with _intercepted(traffic):
            yield traffic
        traffic.keep_doubtful()
        finished = True
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        # Whatever the code made of a miss or a stop, the miss or the stop is the news.
        if not (traffic.failure or isinstance(error, Halt) or (traffic.misses and not handle_misses)):
            raise
    finally:
        with traffic.stopping_on_error():
            traffic.file.close(whole=finished and not traffic.failure and not traffic.unanswered)
        _in_use.release()
    if traffic.failure:
        raise traffic.failure from None
    if traffic.misses and not (handle_misses and finished):
        raise EvenmindError(
            f"{path}: no recording for {traffic.misses} HTTP request(s). They are new, or their method, "
            "path, query or body changed. Run with --evenmind-record."
        ) from None
    if traffic.unanswered:
        raise EvenmindError(
            f"{path}: {len(traffic.unanswered)} HTTP request(s) were refused, met a busy or failing server, "
            "or got no response, and so were not recorded. Check the key and the server, and record again."
        )


@contextmanager
def _intercepted(traffic: Traffic) -> Iterator[None]:
    with ExitStack() as stack:
        # vcrpy logs whole URLs, which may hold a key or a text.
        log = logging.getLogger("vcr")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.ERROR)
        # Not the loop's own pool: name look-ups would queue there behind a rate limit.
        gate = stack.enter_context(ThreadPoolExecutor(1))
        traffic.custom_patches = [*_async_patches(traffic, gate), *_in_process_transports()]
        if traffic.file.record == "none":
            traffic.custom_patches += [_no_sockets(traffic, name) for name in ("connect", "connect_ex")]
        stack.enter_context(patch_cassette(traffic))
        yield


def _async_patches(traffic: Traffic, gate: Executor) -> Iterator[Patch]:
    """vcrpy's own stubs, arranged so that waiting for permission to send does not block the loop."""
    cassette = SimpleNamespace(
        _try_play_response=traffic.look_up,
        write_protected=False,
        filter_request=traffic.filter_request,
        append=traffic.append,
    )

    def permitted(send: Send) -> Send:
        @wraps(send)
        async def send_when_permitted(*args: Any, **kwargs: Any) -> Any:
            try:
                await asyncio.get_running_loop().run_in_executor(gate, traffic.await_permission)
                return await send(*args, **kwargs)
            except BaseException:
                traffic.abandon()
                raise

        return send_when_permitted

    yield ClientSession, "_request", vcr_request(lambda: cassette, permitted(ClientSession._request))
    for httpx in _HTTPX:
        send = permitted(httpx.AsyncHTTPTransport.handle_async_request)
        stub = vcr_handle_async_request(lambda: cassette, send, httpx)
        yield httpx.AsyncHTTPTransport, "handle_async_request", stub


def _in_process_transports() -> Iterator[Patch]:
    """vcrpy would replay these too, and so hide a change in the very app that is under test."""
    for httpx in _HTTPX:
        for transport in (httpx.WSGITransport, httpx.ASGITransport, httpx.MockTransport):
            for method in ("handle_request", "handle_async_request"):
                if method in vars(transport):
                    yield transport, method, getattr(transport, method)


def _no_sockets(traffic: Traffic, method: str) -> Patch:
    connect = getattr(socket.socket, method)

    def refuse(self: socket.socket, address: object) -> object:
        if self.family not in (socket.AF_INET, socket.AF_INET6):
            return connect(self, address)
        self.close()
        traffic.stop(
            EvenmindError(
                f"{traffic.file.path}: the code tried to open a connection that cannot be replayed. "
                "Make its calls with requests, urllib, httpx or aiohttp, or a client built on one."
            )
        )
        raise Halt

    return socket.socket, method, refuse
