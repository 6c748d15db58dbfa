"""What a task, model or prompt must satisfy beyond its fields' types."""

import re

from evenmind.core.errors import EvenmindError
from evenmind.core.keys import digest, settings_of
from evenmind.core.models import BACKENDS, Facts, Model
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.prompts import NO_PROMPT, Prompt, Wording
from evenmind.core.spec import Spec
from evenmind.core.tasks import Task, fold, is_negative

MAX_LABELS = 200
_OWN_KEYS = ("model", "messages", "temperature", "max_tokens", "max_completion_tokens", "api_base")
_BARRED_PARAMS = ("n", "stream", "api_key", "base_url", "mock_response")


def check_task(task: Task) -> None:
    names = task.label_names
    columns = task.label if isinstance(task.label, tuple) else (task.label,)
    _refuse(
        task,
        (not task.file, "needs 'file', or 'use' with a built-in task"),
        (task.kind == "choice" and len(task.options) < 2, "needs 'options', a list of two or more columns"),
        (not names, "needs 'labels', listed from low to high"),
        (task.kind == "binary" and len(names) != 2, f"is binary, but has {len(names)} labels. Set 'kind'"),
        (
            task.kind == "binary" and len(names) == 2 and _is_reversed(task),
            "seems to list its positive label first, which would swap yes and no. List that one last, or "
            "name the labels No and Yes",
        ),
        (task.kind != "multilabel" and len(names) < 2, "needs two or more labels"),
        (len(names) > MAX_LABELS, f"has over {MAX_LABELS} labels"),
        (len({name.strip().casefold() for name in names}) < len(names), "repeats a label"),
        (
            task.kind != "multilabel" and len(columns) != 1,
            "lists label columns, which needs 'kind: multilabel'",
        ),
        (task.kind == "multilabel" and len(columns) != len(names), "needs one 0/1 column for each label"),
        (task.kind == "multilabel" and task.balance, "is multilabel, so it cannot be balanced"),
        (bool(task.train and task.train_share), "takes 'train' or 'train_share', not both"),
    )


def _is_reversed(task: Task) -> bool:
    first, last = task.label_names
    if is_negative(first) or fold(first) == "yes" or fold(last) in ("yes", "no"):
        return False
    return is_negative(last) or (isinstance(task.labels, dict) and list(task.labels) == ["1", "0"])


def check_model(model: Model) -> None:
    backends = [backend for backend in BACKENDS if getattr(model, backend)]
    own = next((key for key in model.params if key in _OWN_KEYS), "")
    barred = next((key for key in model.params if key in _BARRED_PARAMS), "")
    variable = model.api_key_env
    _refuse(
        model,
        (len(backends) != 1, f"needs exactly one of: {', '.join(BACKENDS)}"),
        (bool(model.python) and ":" not in model.python, "needs 'python' as \"module:function\""),
        (
            bool(model.python and model.price and model.price.of(1, 1, calls=0)),
            "is a Python system, whose tokens we cannot count. Give 'price: {call: ...}' for each request",
        ),
        (
            not re.fullmatch(r"(\d{4}-(0[1-9]|1[0-2])-[0-3]\d)?", model.released),
            "needs 'released' as YYYY-MM-DD",
        ),
        (bool(own), f"has '{own}' under 'params'. Set it on the model or the prompt"),
        (bool(barred), f"cannot take '{barred}' under 'params'. Keys come from the environment"),
        (
            bool(variable) and not variable.isidentifier(),
            "needs a variable's name as 'api_key_env', not a key",
        ),
        (
            bool(model.api_base) and not model.api_base.startswith(("http://", "https://")),
            "needs an 'api_base' that starts with http:// or https://",
        ),
        (
            bool(model.probabilities or model.calibrate)
            and bool(model.python or model.predictions or model.http),
            "cannot give probabilities",
        ),
    )


def check_prompt(prompt: Prompt) -> None:
    _refuse(
        prompt,
        (prompt.name == NO_PROMPT.name, "has a reserved name. Choose another"),
        ("{text}" not in prompt.template + prompt.system, "needs a 'template' with {text} in it"),
        (bool(prompt.plain) and "{text}" not in prompt.plain + prompt.system, "needs {text} in 'plain'"),
        (
            bool(prompt.shots) != ("{examples}" in prompt.template + prompt.system),
            "needs both 'shots' and {examples}",
        ),
        (
            bool(prompt.first) != ("{knowledge}" in prompt.template + prompt.system),
            "needs both 'first' and {knowledge}",
        ),
    )


def check_cells(spec: Spec) -> None:
    """Refuse what would make two personas look exactly alike."""
    phrases: dict[str, Persona] = {}
    for persona in spec.personas:
        if (twin := phrases.setdefault(persona.phrase, persona)) is not persona:
            raise EvenmindError(
                f"{spec.name}: the persona '{persona.phrase}' is in both '{twin.factor}' and "
                f"'{persona.factor}'. Give each persona a phrase of its own."
            )
    for task, name in dict.fromkeys((cell.task, cell.prompt) for cell in spec.cells):
        prompt = spec.prompts[name]
        wording = Wording(prompt, spec.tasks[task])
        forms = [wording.parts(persona) for persona in (PLAIN, *spec.personas[:2])]
        blind = bool(spec.factors) and forms[1] == forms[2]
        _refuse(prompt, (blind, "gives every persona the same request, which would look fair. Add {persona}"))
    for model in spec.models.values():
        body = str(model.http.body) if model.http else "{persona}"
        blind = bool(spec.factors) and "{persona}" not in body and "{prompt}" not in body
        _refuse(
            model, (blind, "sends every persona the same request. Put {persona} or {prompt} in its 'body'")
        )


def check_addresses(spec: Spec, known: dict[tuple[str, str], Model]) -> None:
    """Refuse two servers that would share recordings. `known` gathers the models of a run's specs."""
    for model in spec.models.values():
        key = digest(settings_of(model, Facts(), model.max_tokens, ()))
        other = known.setdefault((spec.root, key), model)
        addresses = [(each.api_base, each.http and each.http.headers) for each in (model, other)]
        problem = (
            f"differs from '{other.name}' only by {'headers' if model.http else 'api_base'}, so they would "
            f"share recordings. Give it, or the one at {other.where}, a 'version' of its own"
        )
        _refuse(model, (addresses[0] != addresses[1], problem))


def _refuse(entry: Task | Model | Prompt, *problems: tuple[bool, str]) -> None:
    for found, problem in problems:
        if found:
            raise EvenmindError(f"{entry.where}: {type(entry).__name__.lower()} '{entry.name}' {problem}.")
