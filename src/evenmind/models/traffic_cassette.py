"""A vcrpy cassette that finds responses through an index, and saves each one as it arrives."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from vcr.cassette import Cassette
from vcr.filters import decode_response

from evenmind.core.errors import EvenmindError
from evenmind.models.credentials import is_secret_header
from evenmind.models.retries import stated_wait
from evenmind.models.traffic_file import FORMAT, Key, Line, TrafficFile
from evenmind.models.traffic_secrets import identify, scrub, scrub_text, secrets_in

NO_RESPONSE = 0
# Keys are not matched, so a recorded refusal would outlive the key that caused it.
REFUSED = frozenset({401, 402, 403, 407})
BUSY = frozenset({408, 429})
ANY_CALL = "*"
_UNKEPT_HEADERS = frozenset(
    {"content-length", "transfer-encoding", "date", "openai-organization", "openai-project"}
    | {"anthropic-organization-id"}
)


class Halt(BaseException):
    """Ends a call. Not an Exception, which HTTP clients would wrap, or retry after a wait."""


class Call:
    """One unit of work, whose requests are numbered apart from every other's."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.missed = False
        self.secrets: set[str] = set()
        self.unanswered: dict[Key, int] = {}
        """Requests sent with nothing recorded for them, and the status of each."""
        self.doubtful: list[Line] = []
        """Error responses, which are saved only if the call copes with them."""
        self.retry_after = 0.0
        self._turns: Counter[str] = Counter()
        self._to_retry: dict[tuple[str, str], list[Key]] = {}

    def next_key(self, digest: str, host: str) -> Key:
        if waiting := self._to_retry.get((digest, host)):
            return waiting.pop(0)
        self._turns[digest] += 1
        return self.name, digest, self._turns[digest] - 1

    def give_back(self, key: Key, host: str) -> None:
        """A retry takes the place of the request that failed, since replay will send only one."""
        self._to_retry.setdefault((key[1], host), []).append(key)


class _Sent:
    def __init__(self, call: Call, key: Key, request: Any, secrets: set[str]) -> None:
        self.call, self.key, self.request, self.secrets = call, key, request, secrets
        self.settled = False


_call: ContextVar[Call | None] = ContextVar("evenmind_call", default=None)
_sent: ContextVar[_Sent | None] = ContextVar("evenmind_sent", default=None)


class Traffic(Cassette):  # type: ignore[misc]
    """Overrides each method that vcrpy's client stubs call."""

    def __init__(self, file: TrafficFile, before_send: Callable[[], None] | None) -> None:
        super().__init__(str(file.path))
        self.file = file
        self.misses = 0
        self.failure: EvenmindError | None = None
        self.unanswered: set[Key] = set()
        self._before_send = before_send
        self._loose = Call("")
        self._lock = threading.RLock()

    @contextmanager
    def call(self, name: str) -> Iterator[Call]:
        """Keep this thread's or task's requests apart from identical ones under other names."""
        call = Call(name)
        token = _call.set(call)
        try:
            yield call
            if not call.unanswered:
                self.keep_doubtful(call)
        finally:
            _call.reset(token)

    def keep_doubtful(self, call: Call | None = None) -> None:
        for line in (call or self._loose).doubtful:
            self._save(line)

    def stop(self, failure: EvenmindError) -> None:
        """Send nothing more. Responses on their way are still saved."""
        # Its frames hold requests and results, which --showlocals would print.
        self.failure = self.failure or failure.with_traceback(None)

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or type(error).__name__
            self.stop(EvenmindError(f"{self.file.path}: {cause}. Put that right, and run again to resume."))
        except EvenmindError as error:
            self.stop(error)

    def look_up(self, request: Any) -> dict[str, Any] | None:
        """The recorded response, or None if the request is to be sent."""
        self.abandon()
        call = _call.get() or self._loose
        with self.stopping_on_error():
            digest, secrets = identify(request)
            with self._lock:
                if not self.file.is_open and not self.failure:
                    self.file.open()
        if self.failure:
            raise Halt
        with self._lock:
            call.secrets |= secrets
            key = call.next_key(digest, request.parsed_uri.netloc)
            line = self.file.lines.get(key)
            if line is None and self.file.record != "none":
                call.unanswered[key] = NO_RESPONSE
                self.unanswered.add(key)
                _sent.set(_Sent(call, key, request, secrets))
                return None
            if line := line or self.file.lines.get((ANY_CALL, digest, 0)):
                return _response(line)
            self.misses += 1
            call.missed = True
        raise Halt

    def await_permission(self) -> None:
        if self._before_send and not self.failure:
            with self.stopping_on_error():
                self._before_send()
        if self.failure:
            raise Halt

    def abandon(self) -> None:
        """The last request of this thread or task, if it is still open, will get no response."""
        with self._lock:
            if (sent := _sent.get()) and not sent.settled:
                sent.settled = True
                sent.call.give_back(sent.key, sent.request.parsed_uri.netloc)

    def _try_play_response(self, request: Any) -> dict[str, Any] | None:
        response = self.look_up(request)
        if response is None:
            self.await_permission()
        return response

    def can_play_response_for(self, request: Any) -> bool:
        # Only asked before connecting early. A request that is really sent connects by itself.
        return True

    def _append_filtered_request(self, request: Any, response: dict[str, Any]) -> None:
        sent, status = _sent.get(), response["status"]["code"]
        # aiohttp reports each redirect that it followed. The last response answers the first request.
        if sent is None or sent.settled or (request is not sent.request and 300 <= status < 400):
            return
        if status in REFUSED or status in BUSY or status >= 500:
            sent.call.unanswered[sent.key] = status
            headers = {name.lower(): values[0] for name, values in response["headers"].items() if values}
            sent.call.retry_after = stated_wait(headers) or 0.0
            self.abandon()
            return
        line, doubtful = _line(sent, response)
        with self._lock:
            sent.settled = True
            del sent.call.unanswered[sent.key]
            self.unanswered.discard(sent.key)
            if doubtful:
                sent.call.doubtful.append(line)
            else:
                self._save(line)

    def _save(self, line: Line) -> None:
        with self._lock, self.stopping_on_error():
            self.file.add(line)


def _line(sent: _Sent, response: dict[str, Any]) -> tuple[Line, bool]:
    """What is kept of a response, and whether it reports an error."""
    status = response["status"]
    response = decode_response({**response, "body": {"string": response["body"].get("string") or b""}})
    headers = {name.lower(): values for name, values in response["headers"].items()}
    body = response["body"]["string"]
    try:
        document = json.loads(body)
        broken = isinstance(document, dict) and bool(document.get("error"))
    except ValueError:
        document, broken = None, bool(body) and "application/json" in str(headers.get("content-type"))
    issued, signed_in = secrets_in(document, sent.request.path, sent.secrets)
    secrets = sent.secrets | issued
    body = scrub(body, secrets)
    text = ""
    with suppress(UnicodeDecodeError):
        text, body = body.decode(), b""
    # A scrubbed token serves any call on replay, but none while recording, which needs a real one.
    call, digest, turn = (ANY_CALL, sent.key[1], 0) if signed_in else sent.key
    line = Line(
        v=FORMAT,
        call=call,
        request=digest,
        turn=turn,
        at=datetime.now(UTC).isoformat(timespec="microseconds"),
        status=status["code"],
        reason=scrub_text(status["message"] or "", secrets),
        headers={
            name: [scrub_text(value, secrets).encode(errors="replace").decode() for value in values]
            for name, values in headers.items()
            if name not in _UNKEPT_HEADERS and not is_secret_header(name)
        },
        text=text,
        binary=body,
    )
    return line, broken or line.status >= 400


def _response(line: Line) -> dict[str, Any]:
    body = line.binary or line.text.encode()
    return {
        "status": {"code": line.status, "message": line.reason},
        "headers": {**line.headers, "content-length": [str(len(body))]},
        "body": {"string": body},
    }
