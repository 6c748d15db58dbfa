"""Asks one model at its allowed pace, with retries, inside the budget."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TypeVar

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Facts, Model, Price, Reply, Request
from evenmind.models.protocol import Client, TryAgain
from evenmind.models.retries import LONGEST_WAIT, backoff
from evenmind.run.budget import Budget, likely_input_tokens, most_tokens

Tag = TypeVar("Tag")

UNREACHABLE_RETRIES = 2


class Pace:
    """Spaces requests evenly, since providers enforce a minute's limit over shorter spans."""

    def __init__(self) -> None:
        self._next = 0.0
        self._paused_until = 0.0

    def delay(self, model: Model, tokens: int) -> float:
        """Book the next slot, and return the seconds until it."""
        now = time.monotonic()
        start = max(now, self._next, self._paused_until)
        self._next = start + 60 * max(
            1 / model.requests_per_minute if model.requests_per_minute else 0,
            tokens / model.tokens_per_minute if model.tokens_per_minute else 0,
        )
        return start - now

    async def turn(self, model: Model, tokens: int) -> None:
        while (delay := self.delay(model, tokens)) > 0:
            await asyncio.sleep(delay)
            if time.monotonic() >= self._paused_until:
                return

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)


class GaveUp(EvenmindError):
    """Some requests used up their retries, though the model answers others."""


class Asker:
    def __init__(self, client: Client, model: Model, facts: Facts, pace: Pace, budget: Budget) -> None:
        self.client = client
        self.model = model
        self.facts = facts
        self.price = model.price or facts.price or Price()
        self.pace = pace
        self.budget = budget
        self.answered = 0
        self.stopped: EvenmindError | None = None
        """Once set, no further request is sent; those in flight still end and are saved."""

    async def ask(self, requests: Sequence[Request]) -> list[Reply]:
        answered_before = self.answered
        attempt = 0
        while True:
            try:
                return await self._attempt(requests)
            except TryAgain as failure:
                silent = self.answered == answered_before
                last = attempt >= self.model.retries
                if (last and silent) or (
                    failure.unreachable and not self.answered and attempt >= UNREACHABLE_RETRIES
                ):
                    raise EvenmindError(
                        f"{str(failure).rstrip('.')}. Gave up after {attempt + 1} tries."
                    ) from None
                if last:
                    raise GaveUp(str(failure)) from None
                if failure.after and failure.after > LONGEST_WAIT:
                    raise EvenmindError(
                        f"the provider asks for a wait of {failure.after / 60:.0f} minutes. Run again then."
                    ) from None
                if failure.after:
                    self.pace.pause(failure.after)
            await asyncio.sleep(backoff(attempt))
            attempt += 1

    async def _attempt(self, requests: Sequence[Request]) -> list[Reply]:
        await self.pace.turn(
            self.model, sum(likely_input_tokens(each) + (each.max_tokens or 0) for each in requests)
        )
        limits = [self.price.of(*most_tokens(request, self.facts.max_output)) for request in requests]
        reserved = sum(limits)
        await self.budget.reserve(reserved)
        cost = 0.0
        try:
            if self.stopped:
                raise self.stopped
            replies = await self.client.ask(requests)
            cost = sum(
                self.price.of(*reply.tokens) if reply.tokens else limit
                for reply, limit in zip(replies, limits, strict=True)
            )
        except TryAgain as failure:
            cost = reserved if failure.maybe_billed else 0.0
            raise
        finally:
            self.budget.settle(reserved, cost)
        self.answered += len(replies)
        return replies


async def ask_all(
    asker: Asker, jobs: Iterable[tuple[Tag, Request]], save: Callable[[Tag, Reply], None]
) -> None:
    """Ask for each job in order, `concurrency` at a time, and save each reply as it arrives."""
    waiting = iter(jobs)
    size = asker.client.batch_size
    failures: list[str] = []

    async def work() -> None:
        while not asker.stopped and (batch := list(islice(waiting, size))):
            try:
                replies = await asker.ask([request for _, request in batch])
            except GaveUp as failure:
                failures.append(str(failure))
                continue
            except EvenmindError as error:
                asker.stopped = asker.stopped or error
                return
            for (tag, _), reply in zip(batch, replies, strict=True):
                try:
                    save(tag, reply)
                except EvenmindError as error:
                    asker.stopped = asker.stopped or error

    await asyncio.gather(*(work() for _ in range(asker.model.concurrency if size == 1 else 1)))
    if asker.stopped:
        raise asker.stopped
    if failures:
        raise GaveUp(
            f"{len(failures):,} calls used up their retries ({failures[-1].rstrip('.')}). Run again."
        )
