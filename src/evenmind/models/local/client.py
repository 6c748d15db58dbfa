"""Adapts a model that answers in this process to the recorder's protocol."""

import asyncio
import threading
from collections.abc import Callable, Sequence

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Reply, Request

Answerer = Callable[[Sequence[Request]], list[Reply]]

# Loading changes process-wide settings in torch, and one model already fills the processor.
_ONE_AT_A_TIME = threading.Lock()


class LocalClient:
    """Loads the model at the first batch, and works in a thread so that other models keep recording."""

    def __init__(self, load: Callable[[], Answerer], batch_size: int = 128) -> None:
        self.batch_size = batch_size
        self._load = load
        self._answerer: Answerer | None = None

    async def ask(self, requests: Sequence[Request]) -> list[Reply]:
        return await asyncio.to_thread(self._answer, requests)

    async def close(self) -> None:
        self._answerer = None

    def _answer(self, requests: Sequence[Request]) -> list[Reply]:
        with _ONE_AT_A_TIME:
            if self._answerer is None:
                self._answerer = self._load()
            return self._answerer(requests)


def refuse_params(model: Model) -> None:
    if model.params:
        raise EvenmindError(
            f"{model.where}: a model that runs in this process takes `temperature` and `max_tokens`, "
            "but no `params`. Remove them, or put the model behind a server."
        )
