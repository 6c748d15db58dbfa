"""The fast route, for OpenAI and servers like it: litellm forms a request once, and each call fills it in."""

import os
from typing import Any

import msgspec
from yarl import URL

from evenmind.core.models import Model, Request
from evenmind.models.failures import checked
from evenmind.models.offline_litellm import litellm
from evenmind.models.parameters import ROUTING, check_temperature, unsendable
from evenmind.models.providers import NO_KEY, Provider
from evenmind.models.wire import Response, Wire

COMPATIBLE = ("openai", "hosted_vllm", "lm_studio", "llamafile")
ACCOUNT = {
    "OPENAI_ORG_ID": "OpenAI-Organization",
    "OPENAI_ORGANIZATION": "OpenAI-Organization",
    "OPENAI_PROJECT_ID": "OpenAI-Project",
}
"""The variables by which OpenAI's client and litellm choose whom to bill, and their headers."""
SYSTEM, USER = "\0system\0", "\0user\0"
SYSTEM_SLOT, USER_SLOT = msgspec.json.encode(SYSTEM), msgspec.json.encode(USER)


def suits(model: Model, provider: Provider) -> bool:
    if provider.name not in COMPATIBLE or any(name in model.params for name in ROUTING):
        return False
    # Some of OpenAI's models are served by its Responses API alone.
    route, _ = litellm.main.responses_api_bridge_check(provider.model, provider.name, api_base=provider.base)
    return bool(route.get("mode") != "responses")


class Direct:
    def __init__(self, model: Model, provider: Provider, key: str | None, wire: Wire) -> None:
        self._model, self._provider, self._wire = model, provider, wire
        base = URL(provider.base)
        path = base.path.rstrip("/").removesuffix("/chat/completions")
        self._url = str(base.with_path(f"{path}/chat/completions", keep_query=True))
        self._headers = {"Content-Type": "application/json"}
        if key != NO_KEY:
            self._headers["Authorization"] = f"Bearer {key}"
            if provider.name == "openai":
                self._headers |= {
                    name: os.environ[each] for each, name in ACCOUNT.items() if os.environ.get(each)
                }
        self._templates: dict[tuple[object, ...], tuple[bytes, bytes, bytes]] = {}

    async def send(self, request: Request, parameters: dict[str, Any]) -> tuple[Response, Any, Any]:
        shape = (bool(request.system), request.max_tokens, len(parameters))
        if shape not in self._templates:
            self._templates[shape] = self._template(bool(request.system), parameters).partition(USER_SLOT)
        head, _, tail = self._templates[shape]
        if request.system:
            head = head.replace(SYSTEM_SLOT, msgspec.json.encode(request.system))
        response = await self._wire.post(
            self._url, self._headers, head + msgspec.json.encode(request.user) + tail
        )
        body = checked(self._model, response)
        return response, body, body

    def _template(self, has_system: bool, parameters: dict[str, Any]) -> bytes:
        name, provider = self._provider.model, self._provider.name
        messages = Request(user=USER, system=SYSTEM if has_system else "").messages
        config = litellm.utils.ProviderConfigManager.get_provider_chat_config(
            name, litellm.LlmProviders(provider)
        )
        try:
            mapped = litellm.get_optional_params(model=name, custom_llm_provider=provider, **parameters)
            extra = mapped.pop("extra_body", None) or {}
            mapped.pop("stream", None)
            body = msgspec.json.encode(config.transform_request(name, messages, mapped, {}, {}) | extra)
        except Exception as error:
            raise unsendable(self._model, error) from None
        check_temperature(self._model, body)
        return body
