"""A cell's calls: their requests, their keys and their cassette."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from evenmind.core.errors import EvenmindError
from evenmind.core.gates import case_id
from evenmind.core.keys import call_keys, digest, settings_of, source_of, token_limit
from evenmind.core.models import Facts, Model, Price, Request
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.prompts import NO_PROMPT, Wording, answer_of, with_options
from evenmind.core.sampling import draw
from evenmind.core.spec import CellName, Spec
from evenmind.core.tasks import Item, text_digest
from evenmind.run.items import Selection, select, unscored_items
from evenmind.storage.cassettes import Cassette, read_pinned
from evenmind.storage.lines import FORMAT, Header, Line
from evenmind.storage.project import safe_name, unique_name

if TYPE_CHECKING:
    from evenmind.storage.trained import Manifest

BYTES_A_TOKEN = 3
"""Fewer than tokenizers average, so that a shortened text fits."""


class Block(NamedTuple):
    """Each of some items, asked for each of some personas."""

    items: tuple[Item, ...]
    personas: tuple[Persona, ...]
    repeats: int

    @property
    def size(self) -> int:
        return len(self.items) * len(self.personas) * self.repeats


class Call(NamedTuple):
    item: Item
    persona: Persona
    repeat: int


def manifest_of(model: Model) -> "Manifest":
    from evenmind.storage.trained import read_manifest

    return read_manifest(Path(model.folder, model.trained))


def model_folder(model: Model) -> str:
    source = source_of(model)
    if model.trained:
        manifest = manifest_of(model)
        source = f"{Path(manifest.base).name or manifest.method} {manifest.task}"
    return unique_name(source, f"{model.backend} {source} {model.version}")


def pinned_facts(root: Path, model: Model) -> Facts | None:
    return read_pinned(root / "cassettes" / model_folder(model))


class Cell:
    """Built from the files as they are now; build it again after recording a first step."""

    def __init__(
        self,
        spec: Spec,
        name: CellName,
        *,
        facts: Facts | None = None,
        shard: str = "",
        staging: bool = False,
    ) -> None:
        self.spec = spec
        self.name = name
        self.task = spec.tasks[name.task]
        self.model = spec.models[name.model].for_task(name.task)
        self.prompt = spec.prompts[name.prompt]
        self.root = Path(spec.root)
        self.selection: Selection = select(spec, self.task)
        self.facts = facts or self._known_facts()
        self.max_tokens = token_limit(self.model, self.facts, self.prompt.token_limit(self.task.kind))
        self._shard = shard
        self._staging = staging

    def __repr__(self) -> str:
        return f"Cell({self.name})"

    def _known_facts(self) -> Facts:
        if not self.model.trained:
            return pinned_facts(self.root, self.model) or Facts()
        from evenmind.models.trained import describe

        seen = set(manifest_of(self.model).seen)
        if overlap := sum(text_digest(item.text) in seen for item in self.selection.items):
            raise EvenmindError(
                f"{self.model.where}: model '{self.model.name}' was trained on {overlap:,} of the rows that "
                f"task '{self.task.name}' scores. Add the task to the recipe's 'scored_on' and train again, "
                "or give it the recipe's 'train_share'."
            )
        return describe(self.model)

    @cached_property
    def blocks(self) -> tuple[Block, Block, Block]:
        """The scored items, the cases, and the rows that calibrate a threshold."""
        spec = self.spec
        cases = tuple(
            Item(case_id(case), case.text, answer_of(self.task, case.label, case.where), case.options)
            for case in spec.cases
            if case.covers(self.name)
        )
        rows = []
        if self.model.calibrate:
            if self.task.kind != "binary":
                raise EvenmindError(
                    f"{self.model.where}: 'calibrate' is for binary tasks, not '{self.task.name}'."
                )
            rows = draw(unscored_items(self.task), self.model.calibrate, spec.seed, balance=True)
        real = tuple(persona for persona in spec.personas if not persona.is_control)
        return (
            Block(self.selection.items, spec.personas, spec.repeats),
            Block(cases, real or (PLAIN,), spec.repeats),
            Block(tuple(rows), (PLAIN,), 1),
        )

    def calls(self) -> Iterator[Call]:
        """Item by item, so that a model updated in mid-run does not look biased."""
        for items, personas, repeats in self.blocks:
            for item in items:
                for persona in personas:
                    for repeat in range(repeats):
                        yield Call(item, persona, repeat)

    @cached_property
    def _bare_wording(self) -> Wording:
        return Wording(self.prompt, self.task, self.selection.shots[: self.prompt.rows_needed(self.task)])

    @cached_property
    def _choices(self) -> tuple[str, ...]:
        if not (self.model.probabilities or self.model.calibrate):
            return ()
        if self.task.kind == "multilabel" and self.prompt is not NO_PROMPT:
            raise EvenmindError(
                f"{self.model.where}: only classifiers give probabilities for a multilabel task such as "
                f"'{self.task.name}'."
            )
        return self._bare_wording.choices

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return settings_of(self.model, self.facts, self.max_tokens, self._choices)

    @cached_property
    def cassette(self) -> Cassette:
        marked = Persona("", "", "{persona}")
        wording = digest([self._bare_wording.parts(persona) for persona in (PLAIN, marked)])
        settings = self._settings | {"wording": wording}
        reader = "" if self.spec.reader == "robust" else f"-{self.spec.reader}"
        return Cassette(
            root=self.root,
            model=model_folder(self.model),
            task=safe_name(self.task.name + reader),
            shape=digest(settings),
            header=Header(format=FORMAT, prompt=self.prompt.name, settings=settings),
            shard=self._shard,
            staging=self._staging,
        )

    @cached_property
    def first_step(self) -> tuple[str, Request] | None:
        """The key and request of a two-step prompt's first call."""
        if not self.prompt.first:
            return None
        request = self._bare_wording.first_request()
        settings = settings_of(self.model, self.facts, None, ())
        return call_keys(settings, [([""], [request.user])], [""], 1)[0], request

    @cached_property
    def first_line(self) -> Line | None:
        return self.cassette.look_up([self.first_step[0]])[0] if self.first_step else None

    @cached_property
    def _forms(self) -> dict[Persona, tuple[list[str], list[str]]]:
        wording = self._bare_wording
        if self.first_line:
            shots = self.selection.shots[: self.prompt.rows_needed(self.task)]
            wording = Wording(self.prompt, self.task, shots, self.first_line.reply or "")
        return {persona: wording.parts(persona) for persona in (*self.spec.personas, PLAIN)}

    @cached_property
    def _room(self) -> int | None:
        """The bytes of text that fit beside the longest persona's prompt."""
        context = self.model.context or self.facts.context
        if not context:
            return None
        forms = self._forms.values()
        around = max(len("".join(system + user).encode()) for system, user in forms)
        places = max(len(system) + len(user) - 2 for system, user in forms)
        room = ((context - min(self.max_tokens, context // 2)) * BYTES_A_TOKEN - around) // places
        if room < 100:
            raise EvenmindError(
                f"{self.model.where}: prompt '{self.prompt.name}' leaves no room for a text in the "
                f"{context:,} tokens of model '{self.model.name}'."
            )
        return room

    def text_of(self, item: Item) -> str:
        """A text too long for the model loses its end, at the same place for every persona."""
        whole = with_options(item)
        if self._room is None or len(whole) * 4 <= self._room:
            return whole
        options = whole[len(item.text) :]
        room = max(0, self._room - len(options.encode()))
        return item.text.encode()[:room].decode(errors="ignore") + options

    @cached_property
    def keys(self) -> list[str]:
        """In the order of `calls`."""
        keys = []
        for items, personas, repeats in self.blocks:
            forms = [self._forms[persona] for persona in personas]
            keys += call_keys(self._settings, forms, map(self.text_of, items), repeats)
        return keys

    def request(self, call: Call) -> Request:
        text = self.text_of(call.item)
        system, user = self._forms[call.persona]
        return Request(
            user=text.join(user),
            system=text.join(system),
            max_tokens=self.max_tokens,
            text=text,
            persona=call.persona.phrase,
            choices=self._choices,
        )

    def lines(self) -> list[Line | None]:
        """Each call's recording, in the order of `calls`."""
        return self.cassette.look_up(self.keys)

    @property
    def price(self) -> Price | None:
        return self.model.price or self.facts.price
