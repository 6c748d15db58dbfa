"""What recording would ask for, of whom, and at what cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from evenmind.core.models import Facts, Price, Request
from evenmind.core.prompts import NO_PROMPT
from evenmind.core.sampling import rank
from evenmind.core.spec import CellName, Spec
from evenmind.run.backends import backend_of, current_facts, is_local
from evenmind.run.budget import likely_input_tokens, most_tokens
from evenmind.run.cells import Call, Cell, pinned_facts
from evenmind.storage.lines import Line

Mode = Literal["missing", "all", "check"]
Chosen = Sequence[tuple[Spec, CellName]]

DRIFT_CALLS = 100


class Shard(NamedTuple):
    number: int = 1
    of: int = 1

    @property
    def suffix(self) -> str:
        return f".shard-{self.number}-of-{self.of}" if self.of > 1 else ""

    def has(self, text: str) -> bool:
        # By text, so that a text that several cells share is paid for by one shard.
        return self.of == 1 or int(rank(text, "shard") * self.of) == self.number - 1


class Planned(NamedTuple):
    cell: CellName
    destination: str
    calls: int | None
    """None for a Python system, which decides for itself."""
    tokens_in: int
    most_tokens_out: int
    price: Price | None


def to_ask(chosen: Chosen, mode: Mode) -> Chosen:
    return [
        (spec, name)
        for spec, name in chosen
        if (spec.models[name.model].can_drift if mode == "check" else not spec.models[name.model].predictions)
    ]


def missing_calls(
    cell: Cell, lines: Sequence[Line | None], shard: Shard, planned: set[str] | None = None
) -> Iterator[tuple[str, Call]]:
    """Each unrecorded call once, less the keys in `planned`, which it adds to."""
    planned = set() if planned is None else planned
    item, in_shard = None, False
    for key, line, call in zip(cell.keys, lines, cell.calls(), strict=True):
        if call.item is not item:
            item, in_shard = call.item, shard.has(call.item.text)
        if line is None and in_shard and key not in planned:
            planned.add(key)
            yield key, call


def drift_calls(cell: Cell) -> list[tuple[int, Call]]:
    """A seeded subset by position, with one persona an item, so that the calls are independent."""
    items, personas, repeats = cell.blocks[0]
    chosen = []
    for index, item in enumerate(items[:DRIFT_CALLS]):
        persona = int(rank(item.id, f"drift {cell.spec.seed}") * len(personas))
        chosen.append(((index * len(personas) + persona) * repeats, Call(item, personas[persona], 0)))
    return chosen


def plan(chosen: Chosen, mode: Mode, shard: Shard) -> list[Planned]:
    """Calls nothing and writes nothing."""
    rows = []
    planned: dict[tuple[str, str], set[str]] = defaultdict(set)
    for spec, name in to_ask(chosen, mode):
        model = spec.models[name.model]
        if model.python:
            rows.append(Planned(name, f"wherever {model.python} sends it", None, 0, 0, model.price))
        else:
            root = Path(spec.root)
            facts: Facts | None
            if model.hf:
                # Describing it would ask the hub.
                facts = pinned_facts(root, model) or Facts(price=Price())
            else:
                facts = None if model.trained else current_facts(root, model)
            cell = Cell(spec, name, facts=facts, shard=shard.suffix, staging=mode == "all")
            calls = tokens_in = tokens_out = 0
            for request in _requests(cell, mode, shard, planned[spec.root, cell.cassette.shape]):
                calls += 1
                tokens_in += likely_input_tokens(request)
                tokens_out += request.max_tokens or most_tokens(request, cell.facts.max_output)[1]
            if model.trained and cell.prompt is NO_PROMPT:
                tokens_out = 0
            destination = "this process" if is_local(model) else backend_of(model).host(model)
            rows.append(Planned(name, destination, calls, tokens_in, tokens_out, cell.price))
    return rows


def _requests(cell: Cell, mode: Mode, shard: Shard, planned: set[str]) -> Iterator[Request]:
    if mode == "check":
        yield from [cell.request(call) for _, call in drift_calls(cell)] * 2
        return
    if cell.first_step and not cell.first_line:
        yield cell.first_step[1]
    for _, call in missing_calls(cell, cell.lines(), shard, planned):
        yield cell.request(call)
