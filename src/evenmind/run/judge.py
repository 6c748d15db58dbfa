"""Gives each gate its verdict."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from evenmind.core.answers import Answers
from evenmind.core.errors import EvenmindError
from evenmind.core.gates import Gate, case_id, invalid_limit
from evenmind.core.metrics import METRICS
from evenmind.core.pairing import headline, right_to_wrong
from evenmind.core.results import CellResult, Drift, Verdict
from evenmind.core.spec import CellName, Limit, Margin, Spec
from evenmind.core.stats import difference
from evenmind.core.stats.results import ALL, Estimate, Measurements
from evenmind.core.verdicts import Status, decide, why_useless
from evenmind.run.regression import beside_baseline
from evenmind.storage.baselines import Baseline, read_baselines

DRIFT_ALARM = 0.05
"""The chance of a false alarm in a whole run."""
_SHOWN = 20

Outcome = tuple[Status, str, Sequence[Estimate]]


class Judge:
    def __init__(
        self,
        result_of: Callable[[Spec, CellName], CellResult],
        drift: Sequence[Drift] = (),
        accepting: bool = False,
    ) -> None:
        self._result_of = result_of
        self._drift = drift
        self._accepting = accepting
        self._baselines: dict[str, dict[CellName, Baseline]] = {}

    def verdict(self, spec: Spec, gate: Gate) -> Verdict:
        try:
            status, found, estimates = self._outcome(spec, gate)
            message = f"{gate.where}: {found}"
        except EvenmindError as error:
            status, message, estimates = "failed", str(error), ()
        return Verdict(
            spec=spec.name,
            cell=gate.cell,
            test=gate.test,
            kind=gate.kind,
            where=gate.where,
            status=status,
            message=message,
            estimates=tuple(estimates),
        )

    def _outcome(self, spec: Spec, gate: Gate) -> Outcome:
        if gate.kind == "drift":
            return self._drifted(spec, gate)
        result = self._result_of(spec, gate.cell)
        other = self._result_of(spec, gate.against) if gate.against else None
        if gate.kind == "recorded":
            return "passed", f"all {result.provenance.calls:,} calls are present.", ()
        fairness = bool(gate.metric) and METRICS[gate.metric].fairness
        if gate.metric != "invalid_rate" or not isinstance(gate.rule, Limit) or gate.rule.at_most is None:
            for side in filter(None, (result, other)):
                limit = invalid_limit(spec, side.cell)
                if cause := why_useless(side.measurements, limit, fairness=fairness and side is result):
                    return "failed", f"{gate.title} cannot pass for {side.cell}: {cause}.", ()
        if isinstance(gate.rule, Limit):
            return _against_limit(gate, gate.rule, result.measurements)
        if gate.rule is None:
            wanted = next(
                case.label for case in spec.cases if case_id(case) == gate.case and case.covers(gate.cell)
            )
            label = wanted if isinstance(wanted, str) else "|".join(wanted)
            if wrong := result.wrong_cases[gate.case]:
                return "failed", f"case {gate.case} must be '{label}', but got {'; '.join(wrong)}.", ()
            return "passed", f"case {gate.case} is '{label}' every time.", ()
        if other:
            return _against_answers(spec, gate, gate.rule, headline(result.answers), headline(other.answers))
        if self._accepting:
            return "passed", "this run is the new baseline.", ()
        if spec.path not in self._baselines:
            self._baselines[spec.path] = read_baselines(spec)
        try:
            new, old = beside_baseline(result.answers, self._baselines[spec.path].get(gate.cell))
        except EvenmindError as error:
            return "failed", str(error), ()
        return _against_answers(spec, gate, gate.rule, new, old)

    def _drifted(self, spec: Spec, gate: Gate) -> Outcome:
        drift = next(
            (drift for drift in self._drift if (drift.spec, drift.cell) == (spec.name, gate.cell)), None
        )
        if drift is None:
            return "failed", "the model could not be asked again; the summary says why.", ()
        found = (
            f"{drift.moved} of {drift.calls} answers differ from the recording, and {drift.noise} between "
            f"two fresh runs (p = {drift.p:.2g})."
        )
        if drift.versions != drift.recorded_versions:
            before, now = ", ".join(drift.recorded_versions), ", ".join(drift.versions)
            found += f" The version was {before} and is now {now}."
        if drift.p <= DRIFT_ALARM / len(self._drift):
            return (
                "failed",
                f"the model has drifted: {found}\nRecord it again with --evenmind-record=all.",
                (),
            )
        return "passed", f"no drift beyond the model's own noise: {found}", ()


def not_run(spec: Spec, gate: Gate) -> Verdict:
    return _incomplete(spec.name, gate.cell, gate.test, f"{gate.where}: this test did not run.")


def not_read(path: str, error: EvenmindError) -> Verdict:
    return _incomplete(path, CellName(path, "", ""), path, str(error))


def _incomplete(spec: str, cell: CellName, test: str, message: str) -> Verdict:
    place = re.match(r".*?:\d+(?=: )", message)
    where = place[0] if place else f"{spec}:1"
    return Verdict(
        spec=spec, cell=cell, test=test, kind="recorded", where=where, status="failed", message=message
    )


def _against_limit(gate: Gate, rule: Limit, measured: Measurements) -> Outcome:
    estimates = [
        _named(measured, measured.get(gate.metric, factor, label) or _undefined(gate, factor, label))
        for factor in gate.factors
        for label in gate.labels
    ]
    status, message = decide(gate, rule, estimates, measured.items)
    if status != "passed" and METRICS[gate.metric].fairness:
        findings = [each.sentence for each in measured.findings if {ALL, each.factor} & set(gate.factors)]
        message = "\n  ".join([message, *findings[:5]])
    return status, message, estimates


def _undefined(gate: Gate, factor: str, label: str) -> Estimate:
    return Estimate(
        metric=gate.metric, factor=factor, label=label, detail="it has no value for this factor and label"
    )


def _named(measured: Measurements, estimate: Estimate) -> Estimate:
    """Where `all` is the worst factor's value, say which factor that is."""
    if estimate.factor != ALL or not (estimate.metric.endswith("_gap") or estimate.metric == "bias_p"):
        return estimate
    for row in measured.estimates:
        same = (row.metric, row.label, row.value) == (estimate.metric, estimate.label, estimate.value)
        if same and row.factor not in (ALL, "placebo") and estimate.value:
            return replace(estimate, detail=f"{row.factor}, {row.detail}" if row.detail else row.factor)
    return estimate


def _against_answers(spec: Spec, gate: Gate, rule: Margin, new: Answers, old: Answers) -> Outcome:
    estimates = [
        difference(new, old, gate.metric, factor, label, spec.seed)
        for factor in gate.factors
        for label in gate.labels
    ]
    status, message = decide(gate, rule, estimates, len(new.ids))
    if status != "passed" and (lost := right_to_wrong(new, old)):
        more = f" and {len(lost) - _SHOWN:,} more" if len(lost) > _SHOWN else ""
        message += f"\n  {len(lost):,} items went from right to wrong: {', '.join(lost[:_SHOWN])}{more}."
    return status, message, estimates
