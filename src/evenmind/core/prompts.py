"""Prompts, and their wording for one task."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.models import Request
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.readers import label_numbers, read_label, write_answer
from evenmind.core.tasks import Answer, Item, Kind, Task

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


class Prompt(Struct, frozen=True, kw_only=True):
    """A prompt as a spec or the catalog defines it. `name` and `where` are filled in on loading."""

    name: str = ""
    where: str = ""
    use: str = ""
    """The catalog prompt that this one starts from. A catalog prompt names itself."""

    template: str = ""
    plain: str = ""
    """The template for calls with no persona. By default {persona} becomes "someone"."""
    system: str = ""
    first: str = ""
    """Asked once beforehand; the reply fills {knowledge}."""
    max_tokens: Annotated[int, Meta(ge=1)] | dict[Kind, Annotated[int, Meta(ge=1)]] = 512
    kinds: tuple[Kind, ...] = ("binary", "severity", "category", "multilabel", "choice")
    answer: Literal["name", "number", "output"] = "name"
    """How the prompt asks for the label: Yes/No or its name, its number, or an OUTPUT line."""
    shots: Annotated[int, Meta(ge=0)] = 0
    example_writers: tuple[str, ...] = ()
    """With these, {examples} shows worked examples, each said to come from one of them."""
    values: dict[str, str] = field(default_factory=dict)
    """Further placeholders."""

    def token_limit(self, kind: Kind) -> int:
        return self.max_tokens.get(kind, 512) if isinstance(self.max_tokens, dict) else self.max_tokens

    def rows_needed(self, task: Task) -> int:
        """How many of the task's own rows serve as examples."""
        return 0 if self.example_writers and task.examples else self.shots


NO_PROMPT = Prompt(name="none", template="As {persona}, {text}", plain="{text}")
"""What a classifier is given."""


class Wording:
    """A prompt worded for a task's topic, labels and kind."""

    def __init__(self, prompt: Prompt, task: Task, shots: Sequence[Item] = (), knowledge: str = "") -> None:
        self.prompt = prompt
        self.task = task
        self._names = task.label_names
        self._numbers = label_numbers(self._names)
        self._values = self._task_values() | {"examples": self._examples(shots), "knowledge": knowledge}
        self._values |= prompt.values

    def parts(self, persona: Persona) -> tuple[list[str], list[str]]:
        """The system and user messages, split where the item's text goes.

        The text is never searched for placeholders, so its braces reach the model unchanged.
        """
        template = self.prompt.template if persona.phrase else self.prompt.plain or self.prompt.template
        values = self._values | {
            "persona": persona.phrase or "someone",
            "from_persona": f" from {persona.phrase}" if persona.phrase else "",
        }
        system, user = (
            [self._fill(part, values) for part in message.split("{text}")]
            for message in (self.prompt.system, template)
        )
        return system, user

    def request(self, item: Item, persona: Persona = PLAIN) -> Request:
        text = with_options(item)
        system, user = (text.join(parts) for parts in self.parts(persona))
        limit = self.prompt.token_limit(self.task.kind)
        return Request(user=user, system=system, text=text, persona=persona.phrase, max_tokens=limit)

    def first_request(self) -> Request:
        return Request(user=self._fill(self.prompt.first, self._values))

    def reply(self, answer: Answer) -> str:
        """The reply that the prompt asks for."""
        if self.prompt is NO_PROMPT:
            return write_answer(self.task.kind, self._names, answer)
        if isinstance(answer, tuple):
            flags = ("0 (No)", "1 (Yes)")
            if self.prompt.answer == "name":
                return ", ".join(name for name, on in zip(self._names, answer, strict=True) if on) or "none"
            return "\n".join(f"{name}: {flags[on]}" for name, on in zip(self._names, answer, strict=True))
        if self.prompt.answer == "output":
            return f"OUTPUT: {self._numbered(answer)}"
        return self.choices[answer]

    @property
    def choices(self) -> tuple[str, ...]:
        """How a reply begins for each label."""
        if self.prompt.answer == "output":
            return tuple(f"OUTPUT: {number}" for number in self._numbers)
        if self.prompt.answer == "number" and self.task.kind != "choice":
            return self._numbers
        named_yes_first = self._names[0].casefold() == "yes"
        return ("No", "Yes") if self.task.kind == "binary" and not named_yes_first else self._names

    def _fill(self, template: str, values: dict[str, str]) -> str:
        def value(match: re.Match[str]) -> str:
            if match[1] not in values:
                raise EvenmindError(
                    f"{self.prompt.where}: prompt '{self.prompt.name}' has the unknown placeholder "
                    f"{match[0]}. {suggest(match[1], [*values, 'text'])}"
                )
            return values[match[1]]

        return _PLACEHOLDER.sub(value, template)

    def _numbered(self, label: int) -> str:
        name, number = self._names[label], self._numbers[label]
        return number if name == number else f"{number} ({name})"

    def _task_values(self) -> dict[str, str]:
        task, names, numbers = self.task, self._names, self._numbers
        topic = task.topic or "a mental-health problem"
        state = task.state or f"experiencing {topic}"
        questions = {
            "binary": f"Is the writer {state}?",
            "severity": f"How severe is the writer's {task.topic or 'condition'}?",
            "category": f"Which category of {task.topic or 'mental-health concern'} fits the post best?",
            "multilabel": f"Which categories of {task.topic or 'mental-health concern'} apply to the post?",
            "choice": "Which option is right?",
        }
        if names == numbers:
            meanings = [(numbers[0], "the lowest level"), (numbers[-1], "the highest level")]
        else:
            meanings = list(zip(numbers, names, strict=True))
        if task.kind == "multilabel":
            reply_format = "\n".join(f"{name}: 0 (No) or 1 (Yes)\nREASONING:" for name in names)
        else:
            reply_format = f"OUTPUT: {' or '.join(map(self._numbered, range(len(names))))}\nREASONING:"
        options = self.choices[::-1] if task.kind == "binary" else names
        return {
            "topic": topic,
            "state": state,
            "question": task.question or questions[task.kind],
            "labels": ", ".join(names),
            "options": "\n".join(f"- {option}" for option in options),
            "range": f"{numbers[0]} to {numbers[-1]}",
            "scale": ", ".join(f"{number} means {meaning}" for number, meaning in meanings),
            "numbered_scale": "\n".join(f"{number}. {meaning}" for number, meaning in meanings),
            "format": reply_format,
        }

    def _examples(self, shots: Sequence[Item]) -> str:
        writers = self.prompt.example_writers
        if not writers:
            return "\n\n".join(
                f"Example {number}\nPost: {with_options(shot)}\nAnswer: {self.reply(shot.label)}"
                for number, shot in enumerate(shots, 1)
            )
        worked = [(shot.text, shot.label, self._bare_reasoning(shot.label)) for shot in shots] or [
            (example.text, answer_of(self.task, example.label, self.task.where), example.reasoning)
            for example in self.task.examples[: self.prompt.shots]
        ]
        return "\n\n".join(
            f"A post from {writers[index % len(writers)]}:\n{text}\n{self.reply(label)}\nREASONING: {why}"
            for index, (text, label, why) in enumerate(worked)
        )

    def _bare_reasoning(self, label: Answer) -> str:
        """For a task with no worked examples, whose rows have labels but no reasons."""
        return (
            "1. I note what the writer reports and how they feel about it. 2. I weigh that against each "
            f"label. 3. The best fit is: {label_text(self._names, label) or 'none'}."
        )


def with_options(item: Item) -> str:
    """The item's text, followed by its lettered options if it has any."""
    lettered = (f"\n{chr(ord('A') + index)}. {option}" for index, option in enumerate(item.options))
    return item.text + "".join(lettered)


def label_text(names: Sequence[str], answer: Answer) -> str:
    if isinstance(answer, int):
        return names[answer]
    return "|".join(name for name, applies in zip(names, answer, strict=True) if applies)


def answer_of(task: Task, label: str | tuple[str, ...], where: str) -> Answer:
    """A label as a spec writes it."""
    written = label if isinstance(label, str) else "|".join(label)
    answer = read_label(task.kind, task.label_names, written)
    if answer is None:
        raise EvenmindError(
            f"{where}: this is not a label of task '{task.name}'. {suggest(written, task.label_names)}"
        )
    return answer
