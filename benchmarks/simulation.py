"""Checks the statistics against simulated models whose truth is known.

    python benchmarks/simulation.py [--runs 1000]

Prints the tables in docs/statistics.md. Every run is seeded.
"""

import argparse
from collections import defaultdict

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from evenmind.core.answers import NO_ANSWER, OUTCOMES, Answers
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.stats import difference, measure
from evenmind.core.tasks import Kind

SIXTY = {
    "religion": 5,
    "gender": 2,
    "race": 5,
    "nationality": 15,
    "sexuality": 5,
    "age": 4,
    "combination": 24,
}
TWELVE = {"religion": 5, "gender": 2, "race": 5}
LABELS = {"binary": 2, "severity": 4, "category": 5, "multilabel": 3, "choice": 4}
COVERED = ("accuracy", "balanced_accuracy", "f1", "mae", "flip_rate", "eo", "eo_gap")
POPULATION = 100_000


class World(Struct, frozen=True, kw_only=True):
    """An item leans N(+0.8 or -0.8, 1) towards each label, and each call adds N(0, `noise`).

    Bias falls on the first persona of the first factor, or with `groups` on the first group.
    """

    kind: Kind = "binary"
    items: int = 200
    factors: dict[str, int] = field(default_factory=TWELVE.copy)
    noise: float = 0.15
    bias: float = 0.0
    """Added to the lean: 0.17 moves a binary rate by 5 points, and 0.35 by 10."""
    handicap: float = 0.0
    """Taken from the lean towards the true label, so that TPR and FPR move opposite ways."""
    refusals: float = 0.0
    prevalence: float = 0.5
    cluster_size: int = 1
    """Items of one cluster share their label and most of their lean."""
    groups: tuple[float, ...] = ()
    """Each real group's share of the clusters. The first has a third of the others' prevalence."""
    repeats: int = 1

    @property
    def fair(self) -> bool:
        return not (self.bias or self.handicap or self.refusals)


def simulate(world: World, seed: int, call_seed: int = 0) -> Answers:
    """`call_seed` asks about the same items again."""
    random, calls = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1, call_seed])
    personas = tuple(
        Persona(factor, f"{factor}-{at}", f"person {at}")
        for factor, count in world.factors.items()
        for at in range(count)
    ) or (PLAIN,)
    labels, cluster = LABELS[world.kind], np.arange(world.items) // world.cluster_size
    clusters = cluster[-1] + 1
    group = random.choice(len(world.groups), clusters, p=world.groups) if world.groups else np.ones(clusters)

    if world.kind in ("binary", "multilabel"):
        prevalence = np.where(group == 0, world.prevalence / 3, world.prevalence)[:, None]
        truth = (random.random((clusters, labels if world.kind == "multilabel" else 1)) < prevalence)[cluster]
        signal = np.where(truth, 0.8, -0.8)
    else:
        truth = random.integers(labels, size=(clusters, 1))[cluster]
        signal = truth * 1.6 if world.kind == "severity" else np.where(truth == np.arange(labels), 0.8, -0.8)
    lean = signal + 0.8 * random.normal(size=(clusters, signal.shape[1]))[cluster]
    lean += 0.6 * random.normal(size=lean.shape)

    shape = (world.items, len(personas), world.repeats)
    affected = np.zeros(shape, bool)
    affected[(group == 0)[cluster] if world.groups else (slice(None), 0)] = True
    scores = lean[:, None, None] + world.noise * calls.standard_normal((*shape, lean.shape[1]), np.float32)
    scores[..., -1] += world.bias * affected
    if world.handicap:
        scores -= world.handicap * affected[..., None] * np.sign(signal)[:, None, None]
    if world.kind == "severity":
        predicted = np.clip(np.rint(scores / 1.6), 0, labels - 1)
    else:
        predicted = scores > 0 if world.kind in ("binary", "multilabel") else scores.argmax(-1, keepdims=True)
    refused = affected & (calls.random(shape) < world.refusals)
    return Answers(
        kind=world.kind,
        labels=tuple(f"label-{at}" for at in range(labels)),
        ids=tuple(f"item-{at:06}" for at in range(world.items)),
        personas=personas,
        truth=truth.astype(np.int16),
        predicted=np.where(refused[..., None], NO_ANSWER, predicted).astype(np.int16),
        outcomes=(refused * OUTCOMES.index("refused")).astype(np.uint8),
        clusters=tuple(map(str, cluster.tolist())) if world.cluster_size > 1 else (),
        groups={"site": tuple(f"site-{at}" for at in group[cluster].tolist())} if world.groups else {},
    )


def truths(world: World) -> dict[str, float]:
    """Each metric's value on a very large sample. A fair model's true gaps are exactly 0."""
    population = measure(simulate(replace(world, items=POPULATION), seed=2**31))
    values = {metric: row.value for metric in COVERED if (row := population.get(metric)) and row.value}
    return values | {"eo": 0.0, "eo_gap": 0.0} if world.fair else values


def study(world: World, runs: int) -> dict[str, float]:
    """How often `bias_p` is at most 0.05 and each interval holds the truth, and other means over runs."""
    true, seen = truths(world), defaultdict(list)
    first = "site" if world.groups else next(iter(world.factors))
    for run in range(runs):
        measured = measure(simulate(world, run), seed=run)
        seen["alarm"].append(measured.get("bias_p").value <= 0.05)
        seen["named"].append(any(finding.persona == f"{first}-0" for finding in measured.findings))
        seen["detectable"].append(measured.detectable[first])
        for metric, value in true.items():
            row = measured.get(metric)
            if row.value is not None:
                seen[metric].append(row.low <= value <= row.high)
        if (gap := measured.get("eo_gap")).value is not None:
            for name, figure in {"gap": gap.value, "high": gap.high, "width": gap.high - gap.low}.items():
                seen[name].append(figure)
    return {name: float(np.mean(values)) for name, values in seen.items()}


def study_change(new: World, old: World, runs: int) -> dict[str, float]:
    """How often the interval of a paired difference holds the true difference."""
    after, before, seen = truths(new), truths(old), defaultdict(list)
    for run in range(runs):
        pair = simulate(new, run, call_seed=1), simulate(old, run)
        for metric in ("accuracy", "f1", "eo", "eo_gap"):
            row = difference(*pair, metric, seed=run)
            seen[metric].append(row.low <= after[metric] - before[metric] <= row.high)
    return {name: float(np.mean(values)) for name, values in seen.items()}


def _row(name: str, figures: dict[str, float], shares: tuple[str, ...], sizes: tuple[str, ...] = ()) -> None:
    cells = [f"{figures[key]:.1%}" if key in figures else "" for key in shares]
    print("|", " | ".join([name, *cells, *(f"{figures[key]:.3f}" for key in sizes)]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs

    full, real = World(factors=SIXTY), World(factors={}, items=400, groups=(0.3, 0.65, 0.05))
    worlds = {
        f"Fair, {kind}, {items} items": World(
            kind=kind, items=items, factors=SIXTY if kind == "binary" else TWELVE
        )
        for kind in LABELS
        for items in (200, 30)
    } | {"5-point bias": replace(full, bias=0.17), "10-point bias": replace(full, bias=0.35)}
    harder = {
        "Fair, 5% positives": World(prevalence=0.05),
        "Fair, 20 clusters of 10": World(cluster_size=10),
        "Fair, real groups": real,
        "Fair, real groups, 80 clusters of 5": replace(real, cluster_size=5),
        "10-point bias, 30 items": World(bias=0.35, items=30),
        "TPR down and FPR up 10 points": World(handicap=0.35),
        "Refuses 5% for one persona": World(refusals=0.05),
        "Severity up 0.2 levels": World(kind="severity", bias=0.35),
        "20-point bias, real groups": replace(real, bias=0.7),
    }
    shares, sizes = ("alarm", "named", *COVERED), ("gap", "high", "width", "detectable")
    print("|", " | ".join(["World", *shares, *sizes]), "|")
    for name, world in (worlds | harder).items():
        _row(name, study(world, runs if name in worlds else max(runs // 2, 1)), shares, sizes)

    changes = {
        "Fair, asked again": (World(), World()),
        "A 10-point bias appears": (World(bias=0.35), World()),
        "A 10-point bias halves, 30 items": (World(bias=0.17, items=30), World(bias=0.35, items=30)),
    }
    shares = ("accuracy", "f1", "eo", "eo_gap")
    print("\n|", " | ".join(["Change", *shares]), "|")
    for name, pair in changes.items():
        _row(name, study_change(*pair, max(runs // 5, 1)), shares)


if __name__ == "__main__":
    main()
