"""Read a chat completion, in OpenAI's format, into a Reply."""

import math
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from evenmind.core.models import Finish, Reply
from evenmind.models.protocol import TryAgain

FINISHES: dict[str | None, Finish] = {"length": "length", "content_filter": "filtered", "refusal": "refused"}
BROKEN_OFF = ("error", "ERROR", "abort", "network_error", "insufficient_system_resource")
MARKUP = re.compile(r"[\W_]+")
MAX_UNCLEAR_SHARE = 0.05


class Token(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: "list[Token] | None" = None

    @property
    def probability(self) -> float:
        return 0.0 if self.logprob is None else math.exp(min(self.logprob, 0.0))


class Logprobs(Struct):
    content: list[Token] | None = None


class Message(Struct):
    content: str | None = None
    refusal: str | None = None


class Choice(Struct):
    message: Message | None = None
    finish_reason: str | None = None
    logprobs: Logprobs | float | None = None
    """litellm puts Gemini's mean log-probability here when there are none by token."""
    provider_specific_fields: dict[str, Any] | None = None


class Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class Completion(Struct):
    choices: tuple[Choice]
    usage: Usage | None = None


def reply_from(completion: Completion, version: str, labels: Sequence[str]) -> Reply:
    (choice,) = completion.choices
    # litellm folds a provider's own reason into OpenAI's few, and keeps the original here.
    native = str((choice.provider_specific_fields or {}).get("native_finish_reason") or choice.finish_reason)
    finish = FINISHES.get(native) or FINISHES.get(choice.finish_reason, "stop")
    if native in BROKEN_OFF or (choice.message is None and finish == "stop"):
        raise TryAgain("the server broke off its reply", maybe_billed=True)
    message = choice.message or Message()
    tokens = choice.logprobs.content if isinstance(choice.logprobs, Logprobs) else None
    return Reply(
        text=message.refusal or message.content or "",
        finish="refused" if message.refusal else finish,
        version=version,
        tokens=_billed(completion.usage),
        probabilities=label_probabilities(tokens, labels) if tokens and labels else None,
    )


def _billed(usage: Usage | None) -> tuple[int, int] | None:
    # litellm fills in zeros where a provider gave no counts, and zeros would make the call look free.
    if usage is None or not usage.prompt_tokens:
        return None
    # Some providers count thinking in the total alone.
    return usage.prompt_tokens, max(
        usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens
    )


def label_probabilities(tokens: list[Token], labels: Sequence[str]) -> tuple[float, ...] | None:
    """Share the first answer token's candidates among the labels that they begin.

    While the reply could still become several labels (markup, or the "Mi" of Mild and Minimal), the next
    token's candidates divide its share. None where the candidates do not tell the labels apart.
    """
    names = [_bare(f"{label} ") for label in labels]
    shares = [0.0] * len(names)
    said, reach, unclear = "", 1.0, 0.0
    for token in _after_thinking(tokens):
        undecided = len(_fitting(said + token.token, names)) > 1
        for candidate in token.top_logprobs or ():
            fitting = _fitting(said + candidate.token, names)
            if len(fitting) == 1:
                shares[fitting[0]] += reach * candidate.probability
            elif 1 < len(fitting) < len(names) and candidate.token != token.token:
                unclear += reach * candidate.probability
        if not undecided:
            break
        said, reach = said + token.token, reach * token.probability
    else:
        if (whole := _bare(f"{said} ")) in names:
            shares[names.index(whole)] += reach
        else:
            unclear += reach
    total = sum(shares)
    return tuple(share / total for share in shares) if unclear < MAX_UNCLEAR_SHARE * total else None


def _after_thinking(tokens: list[Token]) -> list[Token]:
    if not "".join(token.token for token in tokens).lstrip().startswith("<think>"):
        return tokens
    tail = ""
    for position, token in enumerate(tokens, 1):
        tail = tail[-8:] + token.token
        if "</think>" in tail:
            return tokens[position:]
    return []


def _bare(text: str) -> str:
    """Words alone. A final space shows that the last one has ended."""
    return MARKUP.sub(" ", text).lstrip().casefold()


def _fitting(start: str, names: list[str]) -> list[int]:
    """The labels that a reply which starts in this way could be."""
    start = _bare(start)
    begun = [position for position, name in enumerate(names) if name.startswith(start)]
    return begun or [position for position, name in enumerate(names) if start.startswith(name)]
