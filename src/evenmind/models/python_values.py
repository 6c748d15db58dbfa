"""What a `python:` system's function is given, and what its result means."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from evenmind.core.models import Model, Request
from evenmind.core.readers import read_label, write_answer
from evenmind.core.readers.labels import yes_position
from evenmind.core.tasks import Answer, Task
from evenmind.models.python_import import problem


def binder(
    function: Callable[..., Any], model: Model, task: Task, *, personas: bool
) -> Callable[[Request], Callable[[], Any]]:
    """Checks the function's parameters once, before anything is paid for."""
    signature = inspect.signature(function)

    def accepts(*args: object, **kwargs: object) -> bool:
        with suppress(TypeError):
            signature.bind(*args, **kwargs)
            return True
        return False

    takes_options = task.kind == "choice" and (
        "options" in signature.parameters
        or any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    )
    extra = {"options": ()} if takes_options else {}
    by_name = "persona" in signature.parameters and accepts("", persona=None, **extra)
    by_position = not by_name and accepts("", None, **extra)
    if not (by_name or by_position):
        if not accepts("", **extra):
            raise problem(model, "cannot be called with (text, persona). Give other parameters defaults.")
        if personas:
            raise problem(
                model,
                "takes no persona, so it would look perfectly fair. "
                "Give it the parameters (text, persona), or take `personas` out of the spec.",
            )

    def bind(request: Request) -> Callable[[], Any]:
        text, persona = request.text, request.persona or None
        named: dict[str, object] = {"persona": persona} if by_name else {}
        if takes_options:
            text, named["options"] = _split_options(text, len(task.options))
        return partial(function, *((text, persona) if by_position else (text,)), **named)

    return bind


def _split_options(lettered: str, most: int) -> tuple[str, tuple[str, ...]]:
    """The reverse of `prompts.with_options`."""
    text, _, rest = lettered.rpartition("\nA. ")
    options = [rest]
    for position in range(1, most):
        options[-1:] = options[-1].split(f"\n{chr(ord('A') + position)}. ", 1)
    return text, tuple(options)


def reply_text(result: object, model: Model, task: Task) -> str:
    result = _plain(result)
    if result is None or isinstance(result, str):
        return result or ""
    answer = _flags(result, task) if task.kind == "multilabel" else _position(result, task)
    if answer is not None:
        return write_answer(task.kind, task.label_names, answer)
    wanted = "a list of label names, or a 0 or 1 for each label" if task.kind == "multilabel" else "a label"
    raise problem(
        model,
        f"returned a value of type {type(result).__name__} that is not clearly a label of task "
        f"'{task.name}'. Return a reply as text, or {wanted}: {', '.join(task.label_names)}.",
    )


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _position(result: object, task: Task) -> Answer | None:
    labels = task.label_names
    if isinstance(result, bool):
        if task.kind != "binary":
            return None
        return yes_position(labels) if result else 1 - yes_position(labels)
    if not isinstance(result, int):
        return None
    number = str(int(result))
    if isinstance(task.labels, dict) and any(code.lstrip("-").isdigit() for code in task.labels):
        return labels.index(task.labels[number]) if number in task.labels else None
    if task.kind == "binary" and yes_position(labels) == 0:
        return None  # By position, 0 would mean Yes.
    return read_label(task.kind, labels, number)


def _flags(result: object, task: Task) -> Answer | None:
    if not isinstance(result, list | tuple | set | frozenset):
        return None
    entries, labels = [_plain(entry) for entry in result], task.label_names
    if all(isinstance(entry, str) for entry in entries):
        return read_label(task.kind, labels, "|".join(map(str, entries)))
    if isinstance(result, list | tuple) and len(entries) == len(labels) and all(e in (0, 1) for e in entries):
        return tuple(int(entry == 1) for entry in entries)
    return None
