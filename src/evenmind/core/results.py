"""What a run finds. Everything here may be shown, and travels between processes as JSON."""

import base64
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Struct, field

from evenmind.core.answers import Answers
from evenmind.core.gates import GateKind
from evenmind.core.spec import Analysis, CellName
from evenmind.core.stats.results import Estimate, Measurements

T = TypeVar("T")

Texts = dict[tuple[str, str], dict[str, str]]
"""By spec and task, then by item id. Kept apart from the results, which hold no text."""


class Provenance(Struct, frozen=True, kw_only=True):
    source: str
    """The litellm or Hugging Face name, or whatever else stands behind the spec's name."""
    catalog: CellName
    """The catalog entries that the task, model and prompt start from; empty for a user's own."""
    checksum: str
    public: bool = False
    short: bool = False
    """Fewer items than the spec or the paper has, so no published figure is shown beside it."""
    calls: int = 0
    versions: tuple[str, ...] = ()
    recorded: tuple[str, ...] = ()
    """The first and last date, or the one date."""
    tokens: tuple[int, int] = (0, 0)
    cost: float | None = None
    """In US dollars at list price; None if unknown."""
    shortened: int = 0
    """Items whose text was cut to fit the model."""
    threshold: float | None = None
    size: float | None = None
    """In billions of parameters."""
    released: str = ""
    trained_from: str = ""
    trained_on: str = ""
    """For a trained model: its base model, and the task that it was trained on."""


class CellResult(Struct, frozen=True, kw_only=True):
    """A complete cell."""

    spec: str
    cell: CellName
    answers: Answers
    measurements: Measurements
    provenance: Provenance
    analyses: tuple[Analysis, ...] = ()
    wrong_cases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each case, the answers that were not its label, and for whom."""
    notes: tuple[str, ...] = ()


class Verdict(Struct, frozen=True, kw_only=True):
    """The outcome of one test."""

    spec: str
    cell: CellName
    test: str
    kind: GateKind
    where: str
    """The spec's `file:line`."""
    status: Literal["passed", "failed", "waived"]
    message: str
    """The first line says what was found; later lines, how sure that is and what to do."""
    estimates: tuple[Estimate, ...] = ()
    """The values that were gated. For `regression` and `compare`, differences."""


class Drift(Struct, frozen=True, kw_only=True):
    spec: str
    cell: CellName
    calls: int
    moved: int
    """Answers that differ from the recording."""
    noise: int
    """Answers that differ between two fresh runs."""
    p: float
    recorded_versions: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()


class Recording(Struct, frozen=True, kw_only=True):
    calls: int = 0
    spent: float = 0.0
    """In US dollars. A request that failed but may have been billed counts in full."""
    resumed: tuple[str, ...] = ()
    """The dates of the replies that an unfinished `=all` had left, and this one kept."""
    unpriced: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    drift: tuple[Drift, ...] = ()


class Run(Struct, frozen=True, kw_only=True):
    """Everything that the reports show, sorted by spec and then in the spec's order."""

    cells: tuple[CellResult, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    recording: Recording | None = None


def to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=_pack).decode()


def from_json(text: str, kind: type[T]) -> T:
    return msgspec.json.decode(text, type=kind, dec_hook=_unpack)


def _pack(array: Any) -> object:
    return array.dtype.str, array.shape, np.ascontiguousarray(array).tobytes()


def _unpack(_: object, packed: Any) -> object:
    dtype, shape, data = packed
    return np.frombuffer(base64.b64decode(data), dtype).reshape(shape)
