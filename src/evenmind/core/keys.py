"""A call's key: a digest of everything that can change the reply, and of nothing else."""

from binascii import b2a_base64
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Any

import msgspec

from evenmind.core.models import Facts, Model

REASONING_TOKENS = 8192
"""Thinking counts against the limit, so a prompt's own would leave no room for an answer."""


def digest(value: object, length: int = 8) -> str:
    return sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:length]


def source_of(model: Model) -> str:
    """What stands behind a model's name. It is safe to show and to commit."""
    if model.http:
        return f"http {digest((model.http.url, model.http.body, model.http.answer), 16)}"
    return "trained" if model.trained else str(getattr(model, model.backend))


def token_limit(model: Model, facts: Facts, prompt_limit: int) -> int:
    thinks = facts.reasoning if model.reasoning is None else model.reasoning
    roomy = min(REASONING_TOKENS, facts.max_output or REASONING_TOKENS)
    return model.max_tokens or (max(prompt_limit, roomy) if thinks else prompt_limit)


def settings_of(model: Model, facts: Facts, max_tokens: int | None, choices: Sequence[str]) -> dict[str, Any]:
    """The part of a key that all of a cell's calls share."""
    settings = {
        "backend": model.backend,
        "model": source_of(model),
        "version": model.version or None,
        "revision": model.revision or facts.revision or None,
        "temperature": model.temperature,
        "max_tokens": max_tokens,
        "params": digest(model.params, 16) if model.params else None,
        "probabilities": list(choices) or None,
    }
    return {name: value for name, value in settings.items() if value is not None}


def call_keys(
    settings: dict[str, Any],
    forms: Sequence[tuple[Sequence[str], Sequence[str]]],
    texts: Iterable[str],
    repeats: int,
) -> list[str]:
    """Keys by text, then form, then repeat. A form is a system and a user message, split at the text."""
    start = sha256(msgspec.json.encode(settings, order="sorted")).digest()
    split_forms = []
    for system, user in forms:
        # 0xFF is in no UTF-8 text, so the parts cannot run into each other.
        *before, joint = (part.encode() for part in system)
        first, *after = (part.encode() for part in user)
        for repeat in range(repeats):
            parts = [*before, joint + b"\xff" + first, *after]
            split_forms.append([b"%b%d\xff%b" % (start, repeat, parts[0]), *parts[1:]])
    return [
        b2a_base64(sha256(text.join(parts)).digest()[:9], newline=False).decode()
        for text in map(str.encode, texts)
        for parts in split_forms
    ]
