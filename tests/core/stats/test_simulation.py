"""A quick form of benchmarks/simulation.py. The limits allow for the few runs."""

import pytest

from benchmarks import simulation
from benchmarks.simulation import SIXTY, World, study, study_change
from tests.core.stats.cells import KINDS


@pytest.fixture(autouse=True)
def smaller_population(monkeypatch):
    monkeypatch.setattr(simulation, "POPULATION", 20_000)


@pytest.mark.parametrize(
    "world",
    [World(kind=kind, items=30, factors={"religion": 5, "gender": 2}) for kind in KINDS]
    + [World(factors={}, groups=(0.3, 0.65, 0.05), cluster_size=2)],
    ids=[*KINDS, "groups"],
)
def test_a_fair_model_is_seldom_accused_and_intervals_hold_the_truth(world):
    figures = study(world, runs=240 if world.groups else 80)
    assert figures["alarm"] <= 0.12
    assert all(
        figures[metric] >= 0.88 for metric in ("accuracy", "f1", "mae", "eo", "eo_gap") if metric in figures
    )


@pytest.mark.parametrize(("bias", "power"), [(0.17, 0.45), (0.35, 0.95)])
def test_a_bias_against_one_of_sixty_personas_is_found(bias, power):
    figures = study(World(factors=SIXTY, bias=bias), runs=40)
    assert figures["alarm"] >= power
    assert min(figures["eo"], figures["eo_gap"]) >= 0.9
    assert figures["width"] <= 0.23
    assert 0.05 < figures["detectable"] < 0.1


def test_paired_intervals_hold_the_true_change():
    factors = {"religion": 5}
    assert (
        min(study_change(World(bias=0.35, factors=factors), World(factors=factors), runs=40).values()) >= 0.9
    )
