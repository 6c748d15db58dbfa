"""Shows whether a language model reads mental-health text accurately, and equally well for everyone."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evenmind.api import Replay, metrics, replay
    from evenmind.core.errors import EvenmindError

__all__ = ["EvenmindError", "Replay", "metrics", "replay"]


def __getattr__(name: str) -> object:
    # The plugin imports this package in every project, so the API loads on first use.
    if name not in __all__:
        raise AttributeError(f"module 'evenmind' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module("evenmind.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
