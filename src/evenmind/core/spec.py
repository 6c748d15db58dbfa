"""A spec: what to ask, and what to require of the answers."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, field

from evenmind.core.models import Model
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.prompts import Prompt
from evenmind.core.tasks import Task

Decide = Literal["estimate", "established", "certified"]
Analysis = Literal[
    "variability",
    "binary",
    "prompts",
    "severity",
    "knowledge",
    "cost",
    "bias",
    "mitigation",
    "fine-tuning",
]


class CellName(NamedTuple):
    """One task, model and prompt, by the spec's own names."""

    task: str
    model: str
    prompt: str

    def __str__(self) -> str:
        return "-".join(self)


class Scope(Struct, frozen=True, kw_only=True):
    """Narrows a rule to some cells. An empty list means all."""

    where: str = ""
    tasks: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()

    def covers(self, cell: CellName) -> bool:
        lists = (self.tasks, self.models, self.prompts)
        return all(not names or name in names for name, names in zip(cell, lists, strict=True))


class Waiver(Scope, frozen=True, kw_only=True):
    up_to: float
    """The worst value that is put up with."""
    reason: str


class Rule(Scope, frozen=True, kw_only=True):
    across: tuple[str, ...] = ()
    label: str = ""
    decide: Decide = "estimate"
    waive: tuple[Waiver, ...] = ()


class Limit(Rule, frozen=True, kw_only=True):
    at_least: float | None = None
    at_most: float | None = None


class Margin(Rule, frozen=True, kw_only=True):
    worse_by_at_most: Annotated[float, Meta(ge=0)] | None = None
    better_by_at_least: Annotated[float, Meta(ge=0)] | None = None


class Comparison(Margin, frozen=True, kw_only=True):
    model: str = ""
    prompt: str = ""
    against: str
    metric: str


class Case(Scope, frozen=True, kw_only=True):
    text: str
    label: str | tuple[str, ...]
    id: str = ""
    options: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Case({self.where})"


class Settings(Struct, frozen=True, kw_only=True):
    """The keys of a spec that need no catalog."""

    sample: Annotated[int, Meta(ge=1)] | None = None
    balance: bool = False
    seed: Annotated[int, Meta(ge=0)] = 0
    repeats: Annotated[int, Meta(ge=1, le=1000)] = 1
    controls: bool = True
    reader: Literal["robust", "paper"] = "robust"
    analyses: tuple[Analysis, ...] = ()
    expect: dict[str, tuple[Limit, ...]] = field(default_factory=dict)
    regression: dict[str, tuple[Margin, ...]] = field(default_factory=dict)
    compare: dict[str, Comparison] = field(default_factory=dict)
    cases: tuple[Case, ...] = ()


class Spec(Settings, frozen=True, kw_only=True):
    path: str
    """Absolute."""
    name: str
    """The path from the project's root, as reports show it."""
    root: str
    """The folder that holds `cassettes/`."""
    tasks: dict[str, Task]
    models: dict[str, Model]
    prompts: dict[str, Prompt]
    personas: tuple[Persona, ...] = (PLAIN,)
    """With the controls."""
    cells: tuple[CellName, ...] = ()

    @property
    def factors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(persona.factor for persona in self.personas if not persona.is_control))

    def __repr__(self) -> str:
        return f"Spec({self.name})"
