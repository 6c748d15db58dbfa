"""A hard cap on spending, which counts requests in flight at the most that they could cost."""

import asyncio

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Request

_MESSAGE_TOKENS = 32
"""Roles and separators, which providers bill as input."""
_UNCAPPED_TOKENS = 32_768


def most_tokens(request: Request, max_output: int | None) -> tuple[int, int]:
    """No tokenizer makes more than a token a byte."""
    size = len(request.user.encode()) + len(request.system.encode())
    return size + _MESSAGE_TOKENS, request.max_tokens or max_output or _UNCAPPED_TOKENS


def likely_input_tokens(request: Request) -> int:
    return (len(request.user) + len(request.system)) // 4 + 8


class Budget:
    def __init__(self, cap: float | None) -> None:
        self.cap = cap
        self.spent = 0.0
        self._reserved = 0.0
        self._in_flight = 0
        self._settled = asyncio.Event()

    async def reserve(self, amount: float) -> None:
        """Wait until `amount` fits, as it may once other requests turn out cheaper than feared."""
        while not self._fits(amount) and self._in_flight:
            self._settled.clear()
            await self._settled.wait()
        self._check(amount)
        self._reserved += amount
        self._in_flight += 1

    def settle(self, reserved: float, cost: float) -> None:
        self._in_flight -= 1
        self._reserved = self._reserved - reserved if self._in_flight else 0.0
        self.spent += cost
        self._settled.set()

    def spend(self, amount: float) -> None:
        """For a request whose cost is known beforehand."""
        self._check(amount)
        self.spent += amount

    def _fits(self, amount: float) -> bool:
        return self.cap is None or not amount or self.spent + self._reserved + amount <= self.cap + 1e-12

    def _check(self, amount: float) -> None:
        if not self._fits(amount):
            raise EvenmindError(
                f"the next call could pass the budget of ${self.cap:g}. Run again to go on from here."
            )
