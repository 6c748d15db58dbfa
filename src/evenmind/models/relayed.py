"""The general route: `litellm.acompletion`, with its HTTP relayed through our wire.

litellm's exceptions blur statuses and lose headers, and its replies name the model that was asked for.
Relaying lets both routes judge what the server really sent.
"""

from contextvars import ContextVar
from typing import Any

import httpx
import openai
from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Request
from evenmind.models.direct import COMPATIBLE
from evenmind.models.failures import Filtered, checked, classify, decoded, malformed
from evenmind.models.offline_litellm import litellm
from evenmind.models.parameters import check_temperature, unsendable
from evenmind.models.protocol import TryAgain
from evenmind.models.providers import Provider
from evenmind.models.wire import Response, Wire, host_of

CONNECTION_HEADERS = ("host", "content-length", "accept-encoding", "connection")


class Attempt(Struct):
    response: Response | None = None
    body: Any = None
    failure: Exception | None = None

    def __repr__(self) -> str:
        return "Attempt(...)"


ATTEMPT: ContextVar[Attempt] = ContextVar("attempt")


class Relay(httpx.AsyncBaseTransport):
    def __init__(self, model: Model, wire: Wire) -> None:
        self._model, self._wire = model, wire

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        attempt = ATTEMPT.get()
        # litellm resends some failed requests whatever it is told, and only the recorder may retry.
        if attempt.failure is None:
            content = await request.aread()
            headers = {
                name: value for name, value in request.headers.items() if name not in CONNECTION_HEADERS
            }
            try:
                check_temperature(self._model, content)
                attempt.response = response = await self._wire.post(str(request.url), headers, content)
                attempt.body = checked(self._model, response)
                return httpx.Response(
                    200, headers={"content-type": "application/json"}, content=response.body
                )
            except (TryAgain, EvenmindError, Filtered) as failure:
                attempt.failure = failure
        return httpx.Response(400, json={"error": {"message": "The attempt failed."}})


class Handler(litellm.llms.custom_httpx.http_handler.AsyncHTTPHandler):  # type: ignore[misc]
    """litellm wants its own handler for some providers and OpenAI's client for others. This is both."""

    sdk: openai.AsyncOpenAI | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.sdk, name)

    async def post(self, *args: Any, **options: Any) -> Any:
        # Both kinds have this method, and only OpenAI's takes `cast_to`.
        post = self.sdk.post if self.sdk and "cast_to" in options else super().post
        return await post(*args, **options)


class Relayed:
    def __init__(self, model: Model, provider: Provider, key: str | None, wire: Wire) -> None:
        self._model, self._provider = model, provider
        if provider.name.startswith("ollama"):
            # Of a model that its map lacks, litellm asks the server, in a call that blocks the event loop.
            litellm.model_cost.setdefault(model.model, {"litellm_provider": provider.name, "mode": "chat"})
        self._settings = {
            "model": model.model,
            "api_key": key,
            "api_base": provider.base if provider.moved else None,
            "api_version": model.api_version or None,
            "timeout": model.timeout,
            "max_retries": 0,
            "client": _client(model, provider, key, httpx.AsyncClient(transport=Relay(model, wire))),
        }

    async def send(self, request: Request, parameters: dict[str, Any]) -> tuple[Response, Any, Any]:
        attempt = Attempt()
        ATTEMPT.set(attempt)
        try:
            result = await litellm.acompletion(messages=request.messages, **self._settings, **parameters)
        except Exception as error:
            raise self._explain(attempt, error) from None
        response = attempt.response or Response(self._provider.name, 200, {}, b"")
        sent = attempt.body if isinstance(attempt.body, dict) else {}
        # litellm takes <think> blocks out of replies, so one already in OpenAI's format is read as sent.
        if self._provider.name in (*COMPATIBLE, "azure") and "choices" in sent:
            return response, sent, sent
        # It also reports Anthropic's refusals as a content filter.
        translated = result.model_dump(warnings=False)
        if sent.get("stop_reason") == "refusal":
            translated["choices"][0]["finish_reason"] = "refusal"
        return response, sent, translated

    def _explain(self, attempt: Attempt, error: Exception) -> Exception:
        if attempt.failure:
            return attempt.failure
        match attempt.body:
            case {"promptFeedback": {"blockReason": str()}}:
                # litellm cannot read Gemini's blocked prompt when it comes without token counts.
                return Filtered()
        if attempt.response:
            return malformed(self._model, attempt.response)
        return self._explain_unrelayed(error) or unsendable(self._model, error)

    def _explain_unrelayed(self, error: BaseException | None) -> Exception | None:
        """For the Responses API, litellm opens its own connections. Their errors lie behind its own."""
        host = host_of(self._model, self._provider.base) if self._provider.base else self._provider.name
        while error:
            if isinstance(error, httpx.HTTPStatusError):
                sent = error.response
                response = Response(host, sent.status_code, sent.headers, sent.content)
                return classify(self._model, response, decoded(response))
            if isinstance(error, httpx.TransportError):
                cause = f"the connection to {host} failed or timed out; check `api_base` and `timeout`"
                return TryAgain(cause, maybe_billed=not isinstance(error, httpx.ConnectError))
            error = error.__context__
        return None


def _client(model: Model, provider: Provider, key: str | None, http: Any) -> Any:
    if provider.name == "azure":
        version = model.api_version or litellm.main.default_azure_api_version(
            provider.base, litellm.get_secret_str("AZURE_API_VERSION")
        )
        azure = litellm.llms.azure.common_utils.BaseAzureLLM().get_azure_openai_client(
            api_key=key, api_base=provider.base, api_version=version, model=provider.model, _is_async=True
        )
        return azure.with_options(http_client=http, max_retries=0)
    handler = Handler(client=http)
    if provider.base and key:
        handler.sdk = openai.AsyncOpenAI(api_key=key, base_url=provider.base, http_client=http, max_retries=0)
    return handler
