"""Every metric, interval and test, in NumPy alone. The methods are described in docs/statistics.md."""

from evenmind.core.stats.comparison import difference
from evenmind.core.stats.exact import drift_p
from evenmind.core.stats.probabilities import calibrate_threshold
from evenmind.core.stats.results import Estimate, Finding, Measurements, PersonaRate
from evenmind.core.stats.summary import measure

__all__ = [
    "Estimate",
    "Finding",
    "Measurements",
    "PersonaRate",
    "calibrate_threshold",
    "difference",
    "drift_p",
    "measure",
]
