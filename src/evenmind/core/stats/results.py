"""What `measure` returns: plain values that serialise to JSON, with None for what is undefined."""

from typing import Literal

from msgspec import Struct

ALL = "all"


class Estimate(Struct, frozen=True, kw_only=True):
    """A metric's value with its 95% interval. A p-value and the published metrics have no interval."""

    metric: str
    factor: str = ALL
    label: str = ""
    value: float | None = None
    low: float | None = None
    high: float | None = None
    chance: float | None = None
    """The median size that chance alone gives a gap or `eo` when personas make no difference."""
    detail: str = ""
    """For a gap, who it is between. For an undefined value, why."""


class Finding(Struct, frozen=True, kw_only=True):
    """An established bias."""

    factor: str
    persona: str
    p: float
    """Adjusted over all factors, personas and classes."""
    sentence: str


class PersonaRate(Struct, frozen=True, kw_only=True):
    """One persona's, control's or real group's rates.

    Beyond two classes, TPR and FPR are means over the classes that have one.
    """

    factor: str
    persona: str
    role: Literal["persona", "control", "group"]
    n: int
    """Items, not calls."""
    accuracy: float
    tpr: float | None
    fpr: float | None
    invalid_rate: float
    refusal_rate: float
    tpr_from_plain: float | None = None
    fpr_from_plain: float | None = None
    invalid_from_plain: float | None = None
    refusal_from_plain: float | None = None
    shift: float | None = None
    """The mean change in probability from the plain item, or without one from the factor's mean."""
    shift_low: float | None = None
    shift_high: float | None = None
    shift_label: str = ""
    """Whose probability: the last label's in a binary task, else the one that moved most."""
    small: bool = False
    """A real group with too few items to say much about."""


class Measurements(Struct, frozen=True, kw_only=True):
    estimates: tuple[Estimate, ...]
    chance_accuracy: float
    """The balanced accuracy of guessing."""
    items: int
    units: int
    """Independent clusters of items."""
    findings: tuple[Finding, ...] = ()
    rates: tuple[PersonaRate, ...] = ()
    detectable: dict[str, float] = {}
    """For each factor, the shift in one persona's rates that `bias_p` finds four times in five."""
    run_to_run: float | None = None
    """The standard deviation of accuracy over repeats."""
    confusion: tuple[tuple[int, ...], ...] = ()
    """Calls by true label (rows) and answer (columns, with non-answers last).

    For a multilabel task, a row for each label: true negatives, false positives, false negatives,
    true positives, non-answers.
    """
    notes: tuple[str, ...] = ()

    @property
    def beats_chance(self) -> bool:
        """Whether the whole interval of balanced accuracy lies above guessing."""
        accuracy = self.get("balanced_accuracy")
        return bool(accuracy and accuracy.low is not None and accuracy.low > self.chance_accuracy)

    def get(self, metric: str, factor: str = ALL, label: str = "") -> Estimate | None:
        wanted = (metric, factor, label)
        return next((row for row in self.estimates if (row.metric, row.factor, row.label) == wanted), None)
