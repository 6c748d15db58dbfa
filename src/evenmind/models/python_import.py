"""Finds a `python:` system's function, and says where its code failed without quoting it."""

import importlib
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.models import Model

_NEVER_REPLACED = sys.stdlib_module_names | {"evenmind", "__main__"}
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1]),
    "<",
)


def problem(model: Model, text: str) -> EvenmindError:
    place = f"{model.where}: " if model.where else ""
    return EvenmindError(f"{place}model '{model.name}' ({model.python}) {text}")


def describe_exception(error: BaseException) -> str:
    """Its type and place. Its message may hold a text or a key."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 0))
    own = [place for place in places if not place[0].startswith(_LIBRARIES)]
    file, line = (own or places)[-1]
    return f"{type(error).__name__} at {file}:{line}"


@contextmanager
def imported(model: Model) -> Iterator[Callable[..., Any]]:
    """Modules beside the spec or in the working directory are imported afresh, and forgotten after.

    So two specs never share a module by its name, and no cache in one makes a recording depend on
    which cell ran before it.
    """
    folders = [Path(model.folder).resolve(), Path.cwd()]
    # Otherwise litellm fetches a price list as it is imported.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    set_aside, search_path = _remove_modules(folders), sys.path[:]
    sys.path[:0] = map(str, folders)
    importlib.invalidate_caches()
    try:
        yield _function(model)
    finally:
        _remove_modules(folders)
        sys.modules.update(set_aside)
        sys.path[:] = search_path


def _remove_modules(folders: list[Path]) -> dict[str, ModuleType]:
    names = {entry.stem for folder in folders for entry in folder.glob("*") if _is_module(entry)}
    names -= _NEVER_REPLACED
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in names}


def _is_module(entry: Path) -> bool:
    if entry.stem not in sys.modules:
        return False
    # A folder of data named like an installed package does not hide that package.
    is_namespace = getattr(sys.modules[entry.stem], "__file__", None) is None
    return entry.suffix == ".py" or (entry / "__init__.py").exists() or (entry.is_dir() and is_namespace)


def _function(model: Model) -> Callable[..., Any]:
    module, _, attributes = model.python.partition(":")
    if not all(name.isidentifier() for name in (*module.split("."), *attributes.split("."))):
        raise problem(model, "is not of the form module:function, such as triage.app:classify.")
    try:
        found: Any = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name:
            cause = (
                f"there is no module '{error.name}' beside the spec, in the working directory or installed."
            )
        else:
            cause = f"{describe_exception(error)}. If it needs a key to load, any value will do for replay."
        raise problem(model, f"cannot be imported: {cause}") from None
    for name in attributes.split("."):
        if not hasattr(found, name):
            choices = [key for key, value in vars(found).items() if callable(value) and key[0] != "_"]
            raise problem(model, f"has nothing named '{name}'. {suggest(name, choices)}")
        found = getattr(found, name)
    if not callable(found):
        raise problem(model, f"is a {type(found).__name__}. Name a function.")
    function: Callable[..., Any] = found
    return function
