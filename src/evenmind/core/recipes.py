"""How a model is trained: a recipe's settings, and which rows it learns from."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Count
from evenmind.core.sampling import draw
from evenmind.core.tasks import Item, Task

Method = Literal["tfidf", "encoder", "lora", "openai"]
Positive = Annotated[float, Meta(gt=0)]


class Recipe(Struct, frozen=True, kw_only=True):
    """`where` and `folder` are filled in on loading, and a task's name is replaced by the task."""

    where: str = ""
    folder: str = ""

    task: str | Task
    method: Method
    output: str
    """A folder, relative to the recipe."""
    scored_on: tuple[str | Task, ...] = ()
    """Further tasks whose scored rows are kept out of training."""
    rows: Count | None = None
    balance: bool = False
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0

    # Each of these belongs to some methods only. `settle` fills in the method's defaults.
    base: str = ""
    revision: str = ""
    prompt: str = ""
    validation: Annotated[float, Meta(ge=0, le=0.5)] | None = None
    epochs: Count | None = None
    patience: Count | None = None
    rate: Positive | None = None
    batch: Count | None = None
    max_length: Count | None = None
    """The tokens kept of each text."""
    freeze: Annotated[int, Meta(ge=0)] | None = None
    """Leave the embeddings and this many of the lowest layers as they are."""
    rank: Count | None = None
    four_bit: bool | None = None
    penalty: Positive | None = None
    """The strength of the logistic regression's L2 penalty: 1 / C."""


_NETWORK = {"base": "", "revision": "", "epochs": 3, "patience": 2, "rate": 2e-5, "batch": 16, "freeze": None}
_DEFAULTS: dict[Method, dict[str, Any]] = {
    "tfidf": {"penalty": 0.25},
    "encoder": _NETWORK | {"validation": 0.1, "max_length": 256},
    "lora": _NETWORK | {"validation": 0.2, "max_length": 512, "prompt": "", "rank": 16, "four_bit": None},
    "openai": {"validation": 0.2, "prompt": ""},
}
_REQUIRED = {"base": "FacebookAI/roberta-base or google/flan-t5-base", "prompt": "short or sev-4"}


def settle(recipe: Recipe) -> Recipe:
    """The recipe with its method's defaults. A setting that the method would ignore is an error."""
    defaults = _DEFAULTS[recipe.method]
    given = {key: value for key, value in asdict(recipe).items() if value not in (None, "")}
    for key in given:
        users = [method for method, settings in _DEFAULTS.items() if key in settings]
        if users and key not in defaults:
            raise EvenmindError(
                f"{recipe.where}: '{key}' is for method {' or '.join(users)}, not {recipe.method}. Remove it."
            )
    for key, examples in _REQUIRED.items():
        if key in defaults and key not in given:
            raise EvenmindError(f"{recipe.where}: method {recipe.method} needs '{key}', such as {examples}.")
    return replace(recipe, **(defaults | given))


class Split(Struct, frozen=True):
    training: tuple[Item, ...]
    validation: tuple[Item, ...]


def split_rows(items: Sequence[Item], recipe: Recipe) -> Split:
    """Draw the recipe's rows, and hold out the same share of every class."""
    drawn = draw(items, recipe.rows, f"train {recipe.seed}", balance=recipe.balance)
    # Evenly spaced in order of class, which also serves multilabel rows, whose combinations are often rare.
    by_class = sorted(range(len(drawn)), key=lambda position: drawn[position].label)
    count = round((recipe.validation or 0) * len(drawn))
    held = {by_class[int((step + 0.5) * len(drawn) / count)] for step in range(count)}
    return Split(
        tuple(item for position, item in enumerate(drawn) if position not in held),
        tuple(item for position, item in enumerate(drawn) if position in held),
    )
