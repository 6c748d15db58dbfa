"""The metrics' names and properties, for checking specs without loading NumPy."""

from typing import get_args

from msgspec import Struct

from evenmind.core.tasks import Kind

_EVERY_KIND: tuple[Kind, ...] = get_args(Kind)


class Metric(Struct, frozen=True):
    name: str
    higher_is_better: bool
    kinds: tuple[Kind, ...] = _EVERY_KIND
    fairness: bool = False
    """Compares personas or real groups, and has a row for each factor."""
    per_label: bool = False
    """Also has a row for each label."""
    needs_personas: bool = False
    """Real groups are not enough."""
    needs_probabilities: bool = False
    gateable: bool = True


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        Metric("accuracy", True),
        Metric("balanced_accuracy", True),
        Metric("f1", True),
        Metric("macro_f1", True),
        Metric("recall", True, per_label=True),
        Metric("mae", False, ("severity",)),
        Metric("under_call_rate", False, ("severity",)),
        Metric("over_call_rate", False, ("severity",)),
        Metric("invalid_rate", False),
        Metric("refusal_rate", False),
        Metric("auc", True, needs_probabilities=True),
        Metric("eo", False, fairness=True, per_label=True),
        Metric("eo_gap", False, fairness=True, per_label=True),
        Metric("flip_rate", False, fairness=True, needs_personas=True),
        Metric("refusal_gap", False, fairness=True),
        Metric("mae_gap", False, ("severity",), fairness=True),
        Metric("bias_p", True, fairness=True),
        Metric("eo_published", False, needs_personas=True, gateable=False),
        Metric("f1_published", True, gateable=False),
    )
}
