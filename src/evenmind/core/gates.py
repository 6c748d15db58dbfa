"""A spec's tests: each rule on each cell that it fits."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.metrics import METRICS, Metric
from evenmind.core.prompts import answer_of
from evenmind.core.spec import Case, CellName, Comparison, Limit, Margin, Rule, Scope, Spec
from evenmind.core.tasks import text_digest

GateKind = Literal["recorded", "expect", "regression", "compare", "case", "drift"]

INVALID_LIMIT = 0.10
_ON_THE_SCALE = ("mae", "mae_gap")


class Gate(Struct, frozen=True, kw_only=True):
    kind: GateKind
    title: str
    cell: CellName
    where: str
    metric: str = ""
    rule: Limit | Margin | None = None
    factors: tuple[str, ...] = ("all",)
    labels: tuple[str, ...] = ("",)
    against: CellName | None = None
    case: str = ""

    @property
    def test(self) -> str:
        return f"{self.title}[{self.cell}]"


def gates_of(spec: Spec, *, drift: bool = False) -> list[Gate]:
    """Cell by cell, so that a worker tends to get all the tests of a cell that it scores."""
    gates = [
        Gate(kind="recorded", title="recorded", cell=cell, where=spec.models[cell.model].where)
        for cell in spec.cells
    ]
    if drift:
        gates += [
            replace(gate, kind="drift", title="drift")
            for gate in gates
            if spec.models[gate.cell.model].can_drift
        ]
    for metric, limits in spec.expect.items():
        for limit in limits:
            gates += _rule_gates(spec, "expect", metric, metric, limit)
    for metric, margins in spec.regression.items():
        for margin in margins:
            gates += _rule_gates(spec, "regression", f"regression-{metric}", metric, margin)
    for name, comparison in spec.compare.items():
        gates += _rule_gates(spec, "compare", f"compare-{name}", comparison.metric, comparison)
    for case in spec.cases:
        gates += _case_gates(spec, case)
    order = {cell: position for position, cell in enumerate(spec.cells)}
    return list(_with_distinct_titles(sorted(gates, key=lambda gate: order[gate.cell])))


def case_id(case: Case) -> str:
    return case.id or text_digest(" ".join((case.text, *case.options)))[:8]


def invalid_limit(spec: Spec, cell: CellName) -> float:
    """The share of non-answers past which none of a cell's gates can pass."""
    own = [
        max([limit.at_most, *(waiver.up_to for waiver in limit.waive if waiver.covers(cell))])
        for limit in spec.expect.get("invalid_rate", ())
        if limit.at_most is not None and limit.covers(cell)
    ]
    return min(own, default=INVALID_LIMIT)


def _with_distinct_titles(gates: list[Gate]) -> Iterator[Gate]:
    seen: Counter[str] = Counter()
    for gate in gates:
        seen[gate.test] += 1
        if seen[gate.test] > 1 and gate.kind == "case":
            raise EvenmindError(f"{gate.where}: this case repeats another's id or text.")
        yield gate if seen[gate.test] == 1 else replace(gate, title=f"{gate.title}-{seen[gate.test]}")


def _case_gates(spec: Spec, case: Case) -> list[Gate]:
    cells = _cells(spec, case)
    for cell in cells:
        task = spec.tasks[cell.task]
        answer_of(task, case.label, case.where)
        if len(case.options) != len(task.options):
            raise EvenmindError(
                f"{case.where}: a case of task '{task.name}' needs {len(task.options)} 'options'."
            )
    name = case_id(case)
    return [Gate(kind="case", title=f"case-{name}", cell=cell, where=case.where, case=name) for cell in cells]


def _cells(spec: Spec, scope: Scope) -> list[CellName]:
    for noun, names, known in (
        ("task", scope.tasks, spec.tasks),
        ("model", scope.models, spec.models),
        ("prompt", scope.prompts, spec.prompts),
    ):
        for name in names:
            if name not in known:
                raise EvenmindError(
                    f"{scope.where}: this spec has no {noun} '{name}'. {suggest(name, known)}"
                )
    cells = [cell for cell in spec.cells if scope.covers(cell)]
    if not cells:
        raise EvenmindError(f"{scope.where}: no cell has that task, model and prompt.")
    return cells


def _rule_gates(spec: Spec, kind: GateKind, title: str, name: str, rule: Limit | Margin) -> list[Gate]:
    if name not in METRICS:
        raise EvenmindError(f"{rule.where}: there is no metric '{name}'. {suggest(name, METRICS)}")
    metric = METRICS[name]
    _check_rule(kind, metric, rule)
    factors = ["all", *spec.factors, *(group for task in spec.tasks.values() for group in task.groups)]
    for factor in rule.across:
        if factor not in factors:
            raise EvenmindError(
                f"{rule.where}: this spec has no factor '{factor}'. {suggest(factor, factors)}"
            )
    for waiver in rule.waive:
        _cells(spec, waiver)
    title = "-".join(filter(None, (title, rule.label, *rule.across)))
    gates, misfit = [], ""
    for cell, against in _sides(spec, rule):
        gate = Gate(
            kind=kind, title=title, cell=cell, where=rule.where, metric=name, rule=rule, against=against
        )
        fitted = _fit(spec, gate, metric, rule)
        if isinstance(fitted, Gate):
            gates.append(fitted)
        else:
            misfit = fitted
    if not gates:
        raise EvenmindError(f"{rule.where}: this gate on {name} fits no cell: {misfit}")
    return gates


def _sides(spec: Spec, rule: Rule) -> list[tuple[CellName, CellName | None]]:
    cells = _cells(spec, rule)
    if not isinstance(rule, Comparison):
        return [(cell, None) for cell in cells]
    if bool(rule.model) == bool(rule.prompt) or rule.against in (rule.model, rule.prompt):
        raise EvenmindError(
            f"{rule.where}: a comparison needs a 'model' or a 'prompt', and another as 'against'."
        )
    both = (rule.model or rule.prompt, rule.against)
    _cells(
        spec, Scope(where=rule.where, models=both) if rule.model else Scope(where=rule.where, prompts=both)
    )
    pairs: list[tuple[CellName, CellName | None]] = [
        (cell, other)
        for cell in cells
        if both[0] == (cell.model if rule.model else cell.prompt)
        for other in spec.cells
        if other.task == cell.task and _is_counterpart(rule, cell, other)
    ]
    if not pairs:
        raise EvenmindError(f"{rule.where}: '{both[0]}' and '{both[1]}' have no task in common.")
    return pairs


def _is_counterpart(rule: Comparison, cell: CellName, other: CellName) -> bool:
    if rule.prompt:
        return (other.model, other.prompt) == (cell.model, rule.against)
    # A classifier has no prompt, and stands against each of the other side's.
    return other.model == rule.against and (
        other.prompt == cell.prompt or "none" in (other.prompt, cell.prompt)
    )


def _fit(spec: Spec, gate: Gate, metric: Metric, rule: Rule) -> Gate | str:
    """The gate with its factors and labels, or why it does not fit its cell."""
    task = spec.tasks[gate.cell.task]
    if task.kind not in metric.kinds:
        return f"it needs a {' or '.join(metric.kinds)} task."
    models = [spec.models[cell.model] for cell in (gate.cell, gate.against) if cell]
    if metric.needs_probabilities and not all(model.probabilities or model.calibrate for model in models):
        return "it needs a model with 'probabilities: true'."
    available = (*spec.factors, *(() if metric.needs_personas else task.groups))
    factors = tuple(factor for factor in rule.across or ("all",) if factor in ("all", *available))
    if not metric.needs_personas:
        # A column named like a persona factor is measured under this name, and gated with it.
        factors += tuple(f"{name} (data)" for name in factors if name in spec.factors and name in task.groups)
    if metric.fairness and not (available and factors):
        return (
            "it needs 'personas'." if metric.needs_personas else "it needs 'personas', or 'groups' on a task."
        )
    labels = task.label_names if metric.name == "recall" else ("",)
    if rule.label:
        labels = tuple(name for name in task.label_names if name.casefold() == rule.label.casefold())
        if not labels:
            return f"no task has the label '{rule.label}'. {suggest(rule.label, task.label_names)}"
    return replace(gate, factors=factors, labels=labels)


def _check_rule(kind: GateKind, metric: Metric, rule: Limit | Margin) -> None:
    if isinstance(rule, Limit):
        given = [bound for bound in (rule.at_least, rule.at_most) if bound is not None]
        needs = "" if given else "'at_least' or 'at_most'"
        wanted = "at_least" if metric.higher_is_better else "at_most"
        if given and getattr(rule, wanted) is None:
            needs = f"'{wanted}': with the other limit alone, a worse model would pass more easily"
        pointless = any(
            (rule.at_most is None or waiver.up_to <= rule.at_most)
            and (rule.at_least is None or waiver.up_to >= rule.at_least)
            for waiver in rule.waive
        )
    else:
        given = [bound for bound in (rule.worse_by_at_most, rule.better_by_at_least) if bound is not None]
        needs = "" if len(given) == 1 else "one of 'worse_by_at_most' and 'better_by_at_least'"
        pointless = any(
            waiver.up_to <= (rule.worse_by_at_most or -(rule.better_by_at_least or 0))
            for waiver in rule.waive
        )
    waived = [waiver.up_to for waiver in rule.waive]
    unpaired = metric.name == "bias_p" or (metric.needs_probabilities and kind == "regression")
    for found, problem in (
        (not metric.gateable, "is only for setting beside published figures. Gate 'eo' or 'f1'"),
        (needs, f"needs {needs}"),
        (
            metric.name not in _ON_THE_SCALE and any(abs(bound) > 1 for bound in (*given, *waived)),
            "is a fraction: write 0.7 for 70%",
        ),
        (rule.across and not metric.fairness, "is not a fairness metric, so it takes no 'across'"),
        (rule.label and not metric.per_label, "takes no 'label'. For one label, gate 'recall'"),
        (kind != "expect" and unpaired, f"cannot be gated under '{kind}'"),
        (
            metric.name == "bias_p" and any(0 < bound < 0.001 for bound in given),
            "comes from 1,000 shuffles, so its limit must be 0.001 or more",
        ),
        (metric.name == "bias_p" and rule.decide != "estimate", "has no interval, so it takes no 'decide'"),
        (
            pointless,
            "has a waiver whose 'up_to' is inside the limit. Give the worst value that you put up with",
        ),
    ):
        if found:
            raise EvenmindError(f"{rule.where}: {metric.name} {problem}.")
