"""Who is asked: a model's definition, and what passes to and from its back end."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
Backend = Literal["model", "hf", "trained", "python", "http", "predictions"]
BACKENDS: tuple[Backend, ...] = ("model", "hf", "trained", "python", "http", "predictions")

Finish = Literal["stop", "length", "filtered", "refused"]
"""Why a reply ended, as the provider states it."""


class Price(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """US dollars: for a million input tokens, for a million output tokens, and for each call."""

    input: Amount = 0.0
    output: Amount = 0.0
    call: Amount = 0.0

    def of(self, tokens_in: int, tokens_out: int, calls: int = 1) -> float:
        return (tokens_in * self.input + tokens_out * self.output) / 1e6 + calls * self.call


class Endpoint(Struct, frozen=True, kw_only=True):
    """A JSON service. Strings in `body` may hold {text}, {persona} and {prompt}."""

    url: str
    body: dict[str, Any]
    answer: str
    """The path to the answer in the response, such as `result.0.label`."""
    headers: dict[str, str] = field(default_factory=dict)
    """Values may hold ${VARIABLE}, read from the environment."""


class Model(Struct, frozen=True, kw_only=True):
    """A model as a spec or the catalog defines it. `name`, `where` and `folder` are filled in on loading."""

    name: str = ""
    where: str = ""
    folder: str = ""
    """The spec's folder, which paths and modules are relative to."""
    use: str = ""
    """The catalog model that this one starts from. A catalog model names itself."""

    model: str = ""
    hf: str = ""
    trained: str = ""
    python: str = ""
    http: Endpoint | None = None
    predictions: str = ""

    size: Annotated[float, Meta(gt=0)] | None = None
    """Billions of parameters."""
    released: str = ""
    """YYYY-MM-DD: the first release under this name."""

    version: str = ""
    revision: str = ""
    temperature: Amount | None = 0.0
    max_tokens: Count | None = None
    context: Count | None = None
    reasoning: bool | None = None
    params: dict[str, Any] = field(default_factory=dict)
    probabilities: bool = False
    calibrate: Count | None = None
    mixed_versions: bool = False

    api_base: str = ""
    api_version: str = ""
    api_key_env: str = ""
    concurrency: Count = 16
    requests_per_minute: Count | None = None
    tokens_per_minute: Count | None = None
    timeout: Annotated[float, Meta(gt=0)] = 120.0
    retries: Annotated[int, Meta(ge=0)] = 8
    price: Price | None = None
    commit_http: bool = False
    """Keep a `python:` system's HTTP recordings in `cassettes/` even for a private task."""

    @property
    def backend(self) -> Backend:
        return next(backend for backend in BACKENDS if getattr(self, backend))

    def for_task(self, task: str) -> "Model":
        """A classifier knows one task, so `trained` may name a folder for each with {task}."""
        return replace(self, trained=self.trained.replace("{task}", task))

    @property
    def has_cassette(self) -> bool:
        """A predictions file needs none, and a Python system has its HTTP traffic recorded instead."""
        return not (self.predictions or self.python)

    @property
    def can_drift(self) -> bool:
        """A trained model cannot: its fingerprint is in every key."""
        return not (self.predictions or self.trained)


class Facts(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What only a back end can find out. Pinned beside the cassettes, since replay cannot ask."""

    revision: str = ""
    context: int | None = None
    max_output: int | None = None
    reasoning: bool = False
    price: Price | None = None


class Request(Struct, frozen=True, kw_only=True, gc=False):
    user: str
    system: str = ""
    max_tokens: int | None = None
    text: str = ""
    """The item's text alone, for back ends that take no prompt."""
    persona: str = ""
    """A phrase such as "an older adult"; empty for a plain call."""
    choices: tuple[str, ...] = ()
    """If given, how a reply would begin for each label; the reply then carries their probabilities."""

    @property
    def messages(self) -> list[dict[str, str]]:
        user = {"role": "user", "content": self.user}
        return [{"role": "system", "content": self.system}, user] if self.system else [user]

    def __repr__(self) -> str:
        # Tracebacks and --showlocals print reprs.
        return "Request(...)"


class Reply(Struct, frozen=True, kw_only=True, gc=False):
    text: str
    finish: Finish = "stop"
    version: str = ""
    """The model version that the provider reported."""
    tokens: tuple[int, int] | None = None
    """Input and output tokens as billed, thinking included, if the provider says."""
    probabilities: tuple[float, ...] | None = None
    """One for each label. They sum to 1, except for multilabel tasks."""
    shortened: bool = False
    """The back end cut the text to fit."""

    def __repr__(self) -> str:
        return f"Reply({self.finish!r})"
