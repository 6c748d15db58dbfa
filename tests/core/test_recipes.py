from collections import Counter

from evenmind.core.recipes import Recipe, settle, split_rows
from evenmind.core.tasks import Item

ITEMS = [Item(str(row), f"text {row}", int(row % 4 == 0)) for row in range(200)]


def lora(**settings):
    return settle(Recipe(task="t", method="lora", output="o", base="b", prompt="p", **settings))


def counts(items):
    return Counter(item.label for item in items)


def test_lora_defaults_to_the_evaluation_papers_settings():
    recipe = lora()
    assert (recipe.rate, recipe.batch, recipe.epochs, recipe.validation, recipe.patience) == (
        2e-5,
        16,
        3,
        0.2,
        2,
    )


def test_zero_is_a_setting_and_not_a_missing_one():
    recipe = lora(validation=0, freeze=0, four_bit=False)
    assert (recipe.validation, recipe.freeze, recipe.four_bit) == (0, 0, False)


def test_validation_is_stratified_disjoint_and_seeded():
    split = split_rows(ITEMS, lora())
    assert counts(split.validation) == {0: 30, 1: 10}
    assert sorted(int(item.id) for item in split.training + split.validation) == list(range(200))
    assert split == split_rows(ITEMS[::-1], lora()) != split_rows(ITEMS, lora(seed=1))


def test_rows_and_balance_limit_the_draw():
    assert counts(split_rows(ITEMS, lora(rows=40, balance=True)).training) == {0: 16, 1: 16}


def test_rare_combinations_of_labels_still_give_the_whole_share():
    items = [Item(str(row), "text", tuple(map(int, f"{row:06b}"))) for row in range(50)]
    assert len(split_rows(items, lora()).validation) == 10
