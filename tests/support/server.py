"""A loopback server that answers as a test scripts it, in each provider's format.

    with ScriptedServer(lambda prompt: "Yes") as server:
        model = Model(model="openai/scripted", api_base=server.url)

`answer` returns a reply's text, a `Finish`, or a fault: `Status`, `Reset`, `Hang`, `ErrorBody`, `BadJson`.
Azure, Anthropic, Gemini and Ollama take `server.root` as their base. An `http:` model posts to
`{server.root}/classify` and finds its answer at `result.0.label`.
"""

import asyncio
import json
import threading
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.dialects import DIALECTS, Said

CHARACTERS_PER_TOKEN = 4


@dataclass
class Finish:
    """A reply that ends for a reason: stop, length, filtered, refused, or a provider's own word."""

    reason: str = "stop"
    text: str = ""
    top: dict | None = None
    """The probability of each candidate for the first token, the chosen one first."""


@dataclass
class Status:
    """Any response. The body is JSON, or text that is sent as it is."""

    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


class Reset:
    """Read the request, then drop the connection."""


class Hang:
    """Read the request, and never answer."""


class ErrorBody(Status):
    def __init__(self, message="The server had an error."):
        super().__init__(200, {"error": {"message": message, "type": "server_error"}})


class BadJson(Status):
    def __init__(self, text='{"choices": [{"mess'):
        super().__init__(200, text)


class ScriptedServer:
    def __init__(self, answer=lambda prompt: "Yes", *, latency=0.0, version="scripted-1"):
        self.answer = answer
        self.latency = latency
        self.version = version
        self.requests = []
        """The JSON bodies received. `headers` and `targets` (URLs with their queries) run alongside."""
        self.headers = []
        self.targets = []
        self.strays = []
        """The paths of requests that were not for a reply."""
        self.peak = 0
        self._in_flight = 0

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait_for(self._start())
        return self

    def __exit__(self, *exception):
        self._wait_for(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self):
        server = web.Server(self._handle, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.root = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.root}/v1"

    async def _handle(self, request):
        dialect = next((each for ending, each in DIALECTS.items() if request.path.endswith(ending)), None)
        if dialect is None:
            self.strays.append(request.path)
            return web.json_response({"error": "not found"}, status=404)
        body = json.loads(await request.content.read())
        self.requests.append(body)
        self.headers.append(request.headers)
        self.targets.append(request.raw_path)
        self._in_flight += 1
        self.peak = max(self.peak, self._in_flight)
        try:
            if self.latency:
                await asyncio.sleep(self.latency)
            return await self._respond(request, dialect, body)
        finally:
            self._in_flight -= 1

    async def _respond(self, request, dialect, body):
        prompt = dialect.prompt(body)
        match self.answer(prompt):
            case Reset():
                request.transport.abort()
                return web.Response()
            case Hang():
                return await asyncio.Future()
            case Status(status, content, headers):
                content = {"error": {"message": "A scripted fault."}} if content is None else content
                text = content if isinstance(content, str) else json.dumps(content)
                return web.Response(
                    status=status, text=text, headers=headers, content_type="application/json"
                )
            case answer:
                finish = answer if isinstance(answer, Finish) else Finish("stop", answer)
                tokens_out = min(tokens(finish.text), dialect.limit(body) or tokens(finish.text))
                said = Said(finish.text, finish.reason, self.version, tokens(prompt), tokens_out, finish.top)
                return web.json_response(dialect.reply(body, said))


def tokens(text):
    return -(-len(text) // CHARACTERS_PER_TOKEN)
