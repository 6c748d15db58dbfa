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
from evenmind.models.failures import Filtered, checked, classify, malformed
from evenmind.models.offline_litellm import litellm
from evenmind.models.parameters import check_temperature, unsendable
from evenmind.models.protocol import TryAgain
from evenmind.models.providers import Provider
from evenmind.models.wire import Response, Wire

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
    """litellm wants its own handler for some providers and OpenAI's client for others. This serves as both."""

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
        # litellm moves a reply's <think> block out of it, so a reply already in OpenAI's format is read as sent.
        verbatim = self._provider.name in (*COMPATIBLE, "azure") and "choices" in (attempt.body or ())
        return response, attempt.body, attempt.body if verbatim else result.model_dump(warnings=False)

    def _explain(self, attempt: Attempt, error: Exception) -> Exception:
        if attempt.failure:
            return attempt.failure
        if attempt.response:
            return malformed(self._model, attempt.response)
        if isinstance(error, litellm.RateLimitError | litellm.Timeout | litellm.ServiceUnavailableError):
            # One of the few providers for which litellm opens its own connections.
            return classify(self._model, Response(self._provider.name, error.status_code, {}, b""), None)
        return unsendable(self._model, error)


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
