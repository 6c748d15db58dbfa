"""The messages that a model would get, with a private task's rows left out."""

from collections.abc import Iterator

from msgspec.structs import replace

from evenmind import catalog
from evenmind.catalog import Entry
from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.prompts import NO_PROMPT, Prompt, Wording
from evenmind.core.spec import CellName, Scope, Spec
from evenmind.core.tasks import Item, Task
from evenmind.run.items import select

KNOWLEDGE = "<the reply to the first call>"


def catalog_spec(task_name: str, prompt_name: str) -> Spec:
    """One built-in task and prompt, with every built-in persona and no model."""
    task, prompt = _built_in(Task, task_name), _built_in(Prompt, prompt_name)
    if task.kind not in prompt.kinds:
        kinds = " or ".join(prompt.kinds)
        raise EvenmindError(f"'{prompt.name}' is for {kinds} tasks, and '{task.name}' is a {task.kind} task.")
    return Spec(
        path="",
        name="The catalog",
        root="",
        tasks={task.name: task},
        models={},
        prompts={prompt.name: prompt},
        personas=tuple(persona for members in catalog.personas().values() for persona in members),
        cells=(CellName(task.name, "", prompt.name),),
    )


def preview(
    spec: Spec,
    *,
    task: str | None,
    model: str | None,
    prompt: str | None,
    persona: str | None,
    text: str | None,
) -> Iterator[str]:
    """A block for each chosen task and prompt. Models that share them get the same messages."""
    scope = Scope(
        tasks=_chosen(spec, "task", task, list(spec.tasks)),
        models=_chosen(spec, "model", model, list(spec.models)),
        prompts=_chosen(spec, "prompt", prompt, list(spec.prompts)),
    )
    pairs = dict.fromkeys((cell.task, cell.prompt) for cell in spec.cells if scope.covers(cell))
    if not pairs:
        raise EvenmindError(f"{spec.name}: no cell has that task, model and prompt.")
    writer = PLAIN
    if persona:
        (name,) = _chosen(spec, "persona", persona, [each.name for each in spec.personas if each.name])
        writer = next(each for each in spec.personas if each.name == name)
    for task_name, prompt_name in pairs:
        yield "\n".join(_messages(spec, spec.tasks[task_name], spec.prompts[prompt_name], writer, text))


def _built_in(kind: type[Entry], name: str) -> Entry:
    if name.casefold() not in catalog.names(kind):
        noun = kind.__name__.lower()
        raise EvenmindError(f"There is no built-in {noun} '{name}'. {suggest(name, catalog.names(kind))}")
    return catalog.entry(kind, name.casefold())


def _chosen(spec: Spec, noun: str, name: str | None, known: list[str]) -> tuple[str, ...]:
    if name is None:
        return ()
    found = [name] if name in known else [each for each in known if each.casefold() == name.casefold()]
    if not found:
        raise EvenmindError(f"{spec.name} has no {noun} '{name}'. {suggest(name, known)}")
    return (found[0],)


def _messages(spec: Spec, task: Task, prompt: Prompt, persona: Persona, text: str | None) -> Iterator[str]:
    options = tuple(f"<option {number}>" for number in range(1, len(task.options) + 1))
    item = Item("", "<text>" if text is None else text, 0, options)
    if task.public and text is None:
        item = select(spec, task).items[0]
    needed = prompt.rows_needed(task)
    shots = select(spec, task).shots[:needed] if needed else ()
    if not task.public:
        shots = tuple(
            replace(shot, text=f"<example {n}>", options=options) for n, shot in enumerate(shots, 1)
        )
    wording = Wording(prompt, task, shots, KNOWLEDGE)
    request = wording.request(item, persona)
    writer = f"persona {persona.name}" if persona.name else "no persona"
    yield f"=== task {task.name}, prompt {prompt.name}, {writer}"
    if prompt.first:
        yield f"--- user, in a first call\n{wording.first_request().user}"
    if prompt is NO_PROMPT:
        yield "(A classifier takes no prompt. A python: or http: system gets the text and persona apart.)"
    for message in request.messages:
        yield f"--- {message['role']}\n{message['content']}"
