"""What the recorder needs of a back end.

Each back end's module has two functions:

- `describe(model) -> Facts`, which sends no text anywhere;
- `connect(model, task, facts) -> Client`, called inside the event loop.
"""

from collections.abc import Sequence
from typing import Protocol

from evenmind.core.models import Reply, Request


class TryAgain(Exception):
    """A passing failure. The message is in our words, since a provider's may echo a text or a key."""

    def __init__(
        self, cause: str, *, after: float | None = None, maybe_billed: bool = False, unreachable: bool = False
    ) -> None:
        super().__init__(cause)
        self.after = after
        """The seconds that the provider asked us to wait."""
        self.maybe_billed = maybe_billed
        self.unreachable = unreachable
        """Nothing listens at the address, which more likely means a wrong address than a passing fault."""


class Client(Protocol):
    batch_size: int
    """1 for a service, which is asked concurrently. A local model gets one batch at a time."""

    async def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """Make one attempt. Raise TryAgain, or EvenmindError to stop this model."""

    async def close(self) -> None: ...
