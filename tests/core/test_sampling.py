from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmind.core.sampling import draw, hoeffding_bound
from evenmind.core.tasks import Item

ITEMS = [Item(str(number), "", int(number % 5 == 0)) for number in range(100)]


@given(st.permutations(ITEMS), st.integers(1, 100), st.integers(0, 9), st.booleans())
def test_samples_nest_and_ignore_row_order(shuffled, size, seed, balance):
    larger = draw(ITEMS, size + 10, seed, balance=balance)
    assert draw(shuffled, size, seed, balance=balance) == larger[:size]


def test_seeds_give_different_samples():
    assert set(draw(ITEMS, 10, 0)) != set(draw(ITEMS, 10, 1))


@pytest.mark.parametrize(("size", "each"), [(10, 5), (90, 20), (None, 20)])
def test_a_balanced_sample_ends_when_a_class_runs_out(size, each):
    assert Counter(item.label for item in draw(ITEMS, size, 0, balance=True)) == {0: each, 1: each}


def test_the_hoeffding_bound_is_the_papers():
    assert hoeffding_bound(1000) == pytest.approx(0.0135, abs=5e-5)
