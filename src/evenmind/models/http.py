"""The `http:` back end: a user's own JSON service."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from multidict import CIMultiDict

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Endpoint, Facts, Model, Reply, Request
from evenmind.core.tasks import Task
from evenmind.models.failures import Filtered, checked
from evenmind.models.protocol import Client
from evenmind.models.python_values import reply_text
from evenmind.models.wire import Wire, host_of, secret, stop

PLACEHOLDER = re.compile(r"\{(text|persona|prompt)\}")
VARIABLE = re.compile(r"\$\{(\w+)\}")


def describe(model: Model) -> Facts:
    return Facts()


def host(model: Model) -> str:
    """The host that would receive the text."""
    assert model.http
    return host_of(model, model.http.url)


def connect(model: Model, task: Task, facts: Facts) -> Client:
    assert model.http
    return HttpClient(model, model.http, task)


class HttpClient:
    batch_size = 1

    def __init__(self, model: Model, endpoint: Endpoint, task: Task) -> None:
        host_of(model, endpoint.url)
        self._model, self._endpoint, self._task = model, endpoint, task
        self._headers = CIMultiDict(
            (name, VARIABLE.sub(lambda match: secret(model, match[1]), value))
            for name, value in endpoint.headers.items()
        )
        self._headers.setdefault("Content-Type", "application/json")
        self._wire = Wire(model)

    async def ask(self, requests: Sequence[Request]) -> list[Reply]:
        (request,) = requests
        prompt = "\n\n".join(message["content"] for message in request.messages)
        values = {"text": request.text, "persona": request.persona, "prompt": prompt}
        body = msgspec.json.encode(_filled(self._endpoint.body, values))
        try:
            result = checked(self._model, await self._wire.post(self._endpoint.url, self._headers, body))
        except Filtered:
            return [Reply(text="", finish="filtered")]
        return [Reply(text=self._as_text(self._answer_in(result)))]

    def _answer_in(self, result: Any) -> Any:
        path = self._endpoint.answer
        for step in path.split(".") if path else ():
            if isinstance(result, dict) and step in result:
                result = result[step]
            elif isinstance(result, list) and step.isdecimal() and int(step) < len(result):
                result = result[int(step)]
            else:
                advice = (
                    "Set `answer` to the keys and list positions that lead to it, as in `result.0.label`."
                )
                raise stop(self._model, f"the response has nothing at '{step}' of '{path}'. {advice}")
        return result

    def _as_text(self, answer: Any) -> str:
        try:
            return reply_text(answer, self._model, self._task)
        except EvenmindError:
            found = (
                f"the value at '{self._endpoint.answer}' is not clearly a label of task '{self._task.name}'"
            )
            advice = f"Point `answer` at a reply as text, or at one of: {', '.join(self._task.label_names)}."
            raise stop(self._model, f"{found}. {advice}") from None

    async def close(self) -> None:
        await self._wire.close()


def _filled(template: Any, values: dict[str, str]) -> Any:
    match template:
        case str():
            # One pass, so that a placeholder inside a post stays as the post has it.
            return PLACEHOLDER.sub(lambda match: values[match[1]], template)
        case dict():
            return {name: _filled(value, values) for name, value in template.items()}
        case list():
            return [_filled(value, values) for value in template]
        case _:
            return template
