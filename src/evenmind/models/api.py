"""The `model:` back end: any provider that litellm knows."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from evenmind.core.models import Facts, Model, Reply, Request
from evenmind.core.tasks import Task
from evenmind.models import direct
from evenmind.models.completions import Completion, reply_from
from evenmind.models.failures import Filtered, malformed
from evenmind.models.offline_litellm import litellm
from evenmind.models.parameters import check_params, parameters, probability_parameters
from evenmind.models.protocol import Client
from evenmind.models.providers import facts_of, key_of, provider_of
from evenmind.models.wire import Wire, host_of

if TYPE_CHECKING:
    from evenmind.models.relayed import Relayed


def describe(model: Model) -> Facts:
    check_params(model)
    return facts_of(model, provider_of(model))


def host(model: Model) -> str:
    """The host that would receive the text."""
    provider = provider_of(model)
    base = provider.base or litellm.get_api_base(model.model, model.params) or ""
    return host_of(model, base) if "://" in base else f"{provider.name}'s own host"


def connect(model: Model, task: Task, facts: Facts) -> Client:
    return ApiClient(model)


class ApiClient:
    batch_size = 1

    def __init__(self, model: Model) -> None:
        check_params(model)
        self._model = model
        self._provider = provider = provider_of(model)
        key = key_of(model, provider)
        self._wire = Wire(model)
        self._route: direct.Direct | Relayed
        if direct.suits(model, provider):
            self._route = direct.Direct(model, provider, key, self._wire)
        else:
            # Importing OpenAI's client would slow the fast route's start.
            from evenmind.models import relayed

            self._route = relayed.Relayed(model, provider, key, self._wire)

    @cached_property
    def _for_probabilities(self) -> dict[str, Any]:
        return probability_parameters(self._provider)

    async def ask(self, requests: Sequence[Request]) -> list[Reply]:
        (request,) = requests
        wanted = parameters(self._model, self._provider, request.max_tokens)
        try:
            response, sent, translated = await self._route.send(
                request, self._for_probabilities | wanted if request.choices else wanted
            )
        except Filtered:
            return [Reply(text="", finish="filtered")]
        try:
            completion = msgspec.convert(translated, Completion)
        except msgspec.ValidationError:
            raise malformed(self._model, response) from None
        version = (sent.get("model") or sent.get("modelVersion")) if isinstance(sent, dict) else None
        return [reply_from(completion, str(version or ""), request.choices)]

    async def close(self) -> None:
        await self._wire.close()
