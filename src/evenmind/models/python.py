"""Runs a user's own function, while vcrpy records or replays its HTTP calls."""

import asyncio
import hashlib
import inspect
import json
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import Any

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Reply, Request
from evenmind.core.tasks import Task
from evenmind.models.python_import import describe_exception, imported, problem
from evenmind.models.python_values import binder, reply_text
from evenmind.models.quiet import silenced
from evenmind.models.retries import LONGEST_WAIT, backoff
from evenmind.models.traffic import recorded_http
from evenmind.models.traffic_cassette import NO_RESPONSE, REFUSED, Call, Traffic
from evenmind.models.traffic_file import Record
from evenmind.models.traffic_secrets import scrub_text


def run_system(
    model: Model,
    task: Task,
    requests: Sequence[tuple[Request, int]],
    path: Path,
    *,
    record: Record,
    before_send: Callable[[], None] | None = None,
    progress: Callable[[], None] | None = None,
) -> list[Reply | None]:
    """One reply for each (request, repeat), or None where replay lacked an HTTP recording.

    This takes over the process's HTTP clients, and for a private task its output, so nothing else
    may run beside it. With record="all", what `requests` leaves out is dropped from `path`.
    """
    names = [_name(request, repeat) for request, repeat in requests]
    personas = any(request.persona for request, _ in requests)
    public = task.public or model.commit_http
    with nullcontext() if task.public else silenced(), imported(model) as function:
        bind = binder(function, model, task, personas=personas)
        with recorded_http(
            path, record=record, public=public, before_send=before_send, handle_misses=True
        ) as traffic:
            run = _Run(model, task, traffic, bind, progress)
            calls = dict(zip(names, (request for request, _ in requests), strict=True))
            run.answer_all(iter(calls.items()), 1 if record == "none" else model.concurrency)
    for _ in range(len(names) - len(calls)):
        run.report_progress()
    return [run.replies[name] for name in names]


def _name(request: Request, repeat: int) -> str:
    return hashlib.sha256(json.dumps([request.text, request.persona, repeat]).encode()).hexdigest()[:24]


class _Run:
    def __init__(
        self,
        model: Model,
        task: Task,
        traffic: Traffic,
        bind: Callable[[Request], Callable[[], Any]],
        progress: Callable[[], None] | None,
    ) -> None:
        self.model, self.task, self.traffic, self.bind = model, task, traffic, bind
        self.report_progress = progress or (lambda: None)
        self.replies: dict[str, Reply | None] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def answer_all(self, calls: Iterator[tuple[str, Request]], workers: int) -> None:
        # The first call goes alone. A bad key then costs one request, and whatever the function
        # fetches on first use is recorded with the call that will fetch it on replay.
        self._work(islice(calls, 1))
        if workers == 1:
            self._work(calls)
            return
        with ThreadPoolExecutor(workers) as pool:
            try:
                for worker in [pool.submit(self._work, calls) for _ in range(workers)]:
                    worker.result()
            finally:
                # After Ctrl-C, the pool still waits for the replies that are already paid for.
                self._stopping.set()

    def _work(self, calls: Iterator[tuple[str, Request]]) -> None:
        while not self._stopping.is_set():
            with self._lock:
                if (entry := next(calls, None)) is None:
                    return
            try:
                self.replies[entry[0]] = self._answer(*entry)
            except EvenmindError as error:
                self.traffic.stop(error)
            if self.traffic.failure:
                self._stopping.set()
                return
            with self._lock:
                self.report_progress()

    def _answer(self, name: str, request: Request) -> Reply | None:
        for attempt in count():
            # Each attempt replays what the ones before it recorded, so no step is paid for twice.
            call, outcome = self._attempt(name, request)
            if call.missed or self.traffic.failure:
                break
            if not call.unanswered and not isinstance(outcome, str):
                return outcome
            if self._stopping.wait(self._wait(call, outcome if isinstance(outcome, str) else "", attempt)):
                break
        return None

    def _attempt(self, name: str, request: Request) -> tuple[Call, Reply | str]:
        """The reply, or a description of the exception, which goes no further than this."""
        try:
            with self.traffic.call(name) as call:
                result = self.bind(request)()
                if inspect.isawaitable(result):
                    result, error = asyncio.run_coroutine_threadsafe(_outcome(result), _loop()).result()
                    if error:
                        raise error
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return call, describe_exception(error)
        if call.missed or call.unanswered or self.traffic.failure:
            # The function hid a failure, so its result is only a stand-in.
            return call, ""
        return call, Reply(text=scrub_text(reply_text(result, self.model, self.task), call.secrets))

    def _wait(self, call: Call, exception: str, attempt: int) -> float:
        """The seconds until the next attempt. Raises if there is to be none."""
        raised = f"raised {exception}" if exception else "returned"
        statuses = [*call.unanswered.values(), *(line.status for line in call.doubtful)]
        if not statuses:
            raise problem(self.model, f"{raised}. The message is not shown, since it may quote a text.")
        status = statuses[0]
        after = "a request got no response" if status == NO_RESPONSE else f"HTTP {status}"
        if 0 < status < 400:
            after += " with an error or broken JSON"
        if status in REFUSED:
            raise problem(self.model, f"{raised} after {after}. Check its key and account.")
        if not call.unanswered and status >= 400:
            raise problem(self.model, f"{raised} after {after}. Check the request that it sends.")
        if attempt >= self.model.retries or call.retry_after > LONGEST_WAIT:
            raise problem(
                self.model,
                f"{raised} after {after}, on attempt {attempt + 1}. "
                "Check the server, and record again to resume.",
            )
        return max(call.retry_after, backoff(attempt))


async def _outcome(result: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    try:
        return await result, None
    except BaseException as error:  # Left to itself, SystemExit would end the loop.
        return None, error


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for the process, since an async client stays tied to the loop that it first used."""
    loop = asyncio.new_event_loop()
    # The default handler logs an exception's message, and may do so long after the call.
    loop.set_exception_handler(lambda *_: None)
    threading.Thread(target=loop.run_forever, name="evenmind-systems", daemon=True).start()
    return loop
