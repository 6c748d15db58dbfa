"""One progress bar for the whole recording."""

import os
from functools import cached_property
from typing import NoReturn

from tqdm import tqdm

_LOG_SECONDS = 15


class Progress:
    def __init__(self) -> None:
        # A copy, since a private Python system runs with the process's own output silenced.
        self._stream = os.fdopen(os.dup(2), "w", encoding="utf-8")
        self._total = 0

    @cached_property
    def _bar(self) -> "tqdm[NoReturn]":
        interval = 0.1 if self._stream.isatty() else _LOG_SECONDS
        return tqdm(
            total=self._total, unit=" calls", desc="recording", file=self._stream, mininterval=interval
        )

    def expect(self, calls: int) -> None:
        self._total += calls

    def advance(self) -> None:
        self._bar.total = self._total
        self._bar.update()

    def say(self, message: str) -> None:
        print(f"evenmind: {message}", file=self._stream, flush=True)

    def close(self) -> None:
        if "_bar" in vars(self):
            self._bar.close()
        self._stream.close()
