"""Writes replies as a stock vcrpy cassette of OpenAI chat completions."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from evenmind.core.models import Model, Reply, Request
from evenmind.storage.project import write_whole

OPENAI = "https://api.openai.com/v1"
_FINISH_REASONS = {"stop": "stop", "length": "length", "filtered": "content_filter", "refused": "stop"}
# The OpenAI client takes these as arguments, and does not put them in the body.
_NOT_IN_BODY = frozenset({"extra_body", "extra_headers", "extra_query", "timeout", "api_key"})


def export_vcr(path: Path, model: Model, exchanges: Iterable[tuple[Request, Reply]]) -> int:
    """Returns the number of exchanges. The file holds every prompt and reply in full."""
    base = urlsplit(model.api_base or OPENAI)
    # A user name, password or query in api_base may be a credential.
    uri = f"{base.scheme}://{base.netloc.rpartition('@')[2]}{base.path.rstrip('/')}/chat/completions"
    name = model.model.split("/", 1)[-1] or model.hf or model.name
    count = 0

    def chunks() -> Iterator[bytes]:
        """One exchange at a time, so that memory stays flat."""
        nonlocal count
        yield b"version: 1\ninteractions:"
        for count, (request, reply) in enumerate(exchanges, start=1):
            body = json.dumps(_request(name, model, request), ensure_ascii=False, separators=(",", ":"))
            interaction = {
                "request": {"method": "POST", "uri": uri, "headers": _headers(), "body": body},
                "response": {
                    "status": {"code": 200, "message": "OK"},
                    "headers": _headers(),
                    "body": {"string": json.dumps(_completion(name, reply, count))},
                },
            }
            yield b"\n" + yaml.dump([interaction], Dumper=yaml.CSafeDumper).rstrip("\n").encode()
        yield b"\n" if count else b" []\n"

    write_whole(path, chunks())
    return count


def _headers() -> dict[str, list[str]]:
    """New each time, or YAML would write an alias."""
    return {"content-type": ["application/json"]}


def _request(name: str, model: Model, request: Request) -> dict[str, Any]:
    settings = {"temperature": model.temperature, "max_tokens": request.max_tokens or model.max_tokens}
    return {
        "messages": request.messages,
        "model": name,
        **{key: value for key, value in settings.items() if value is not None},
        **{key: value for key, value in model.params.items() if key not in _NOT_IN_BODY},
        **model.params.get("extra_body", {}),
    }


def _completion(name: str, reply: Reply, number: int) -> dict[str, Any]:
    content, refusal = (None, reply.text) if reply.finish == "refused" else (reply.text, None)
    message = {"role": "assistant", "content": content, "refusal": refusal}
    completion = {
        "id": f"chatcmpl-evenmind-{number}",
        "object": "chat.completion",
        "created": 0,
        "model": reply.version or name,
        "choices": [{"index": 0, "message": message, "finish_reason": _FINISH_REASONS[reply.finish]}],
    }
    if reply.tokens:
        counts = (*reply.tokens, sum(reply.tokens))
        completion["usage"] = dict(
            zip(("prompt_tokens", "completion_tokens", "total_tokens"), counts, strict=True)
        )
    return completion
