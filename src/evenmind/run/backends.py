"""Finds a model's back end, and what it knows."""

from importlib import import_module
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from evenmind.core.models import Facts, Model
from evenmind.run.cells import pinned_facts

_MODULES = {"model": "api", "hf": "hf", "trained": "trained", "http": "http"}


def backend_of(model: Model) -> Any:
    """The module that `models.protocol` describes."""
    return import_module(f"evenmind.models.{_MODULES[model.backend]}")


def is_local(model: Model) -> bool:
    return model.backend in ("hf", "trained")


def current_facts(root: Path, model: Model) -> Facts:
    """Today's price, with the pinned facts that keys depend on, so that paid calls stay valid."""
    pinned = pinned_facts(root, model)
    if pinned and model.hf and not Path(model.folder, model.hf).is_dir():
        return pinned
    fresh: Facts = backend_of(model).describe(model)
    return replace(pinned, price=fresh.price, revision=fresh.revision) if pinned else fresh
