import json
import re
from html import unescape

import matplotlib
import numpy as np
import pytest
from msgspec.structs import replace

from evenmind.core.pairing import headline
from evenmind.core.personas import PLAIN, Persona
from evenmind.core.results import Recording, Run
from evenmind.core.spec import CellName, Waiver
from evenmind.core.stats import difference
from evenmind.report import html
from evenmind.report.headline import changes_table, non_answers_table
from evenmind.report.html import explorer, render
from evenmind.report.html.cells import Names, worst_first
from evenmind.report.html.means import comparable_means
from evenmind.report.html.opening import opening
from evenmind.report.html.persona_chart import persona_chart, spreads, telling_label
from evenmind.report.table import Table
from tests.support.made_up_runs import SPEC, gated, made_up_answers, renamed, result_of, verdict_of

ABSENT = CellName("triage", "absent", "plain")


@pytest.fixture(scope="module")
def fair():
    return result_of(made_up_answers(), model="fair")


@pytest.fixture(scope="module")
def biased():
    return result_of(made_up_answers(against="child"), model="biased")


@pytest.fixture(scope="module")
def plain():
    return result_of(made_up_answers(personas=(PLAIN,)), model="plain")


def opened(cells=(), verdicts=(), recording=None):
    run = Run(cells=tuple(cells), verdicts=tuple(verdicts), recording=recording)
    found = opening(run, worst_first(run), Names(run))
    words = {question: " ".join(each.text for each in points) for question, points in found.answers.items()}
    return found.tone, found.headline, words


def flips_in(page):
    return json.loads(re.search(r'<script id="flips-data"[^>]*>(.*?)</script>', page)[1])


def test_a_failure_says_what_who_how_sure_and_what_next(biased):
    tone, title, words = opened([biased], [gated(biased, "eo_gap", at_most=0.05)])
    assert (tone, title) == ("failed", "1 check failed.")
    assert "Error rates differ between groups" in words["What failed"]
    assert "age persona 'child'" in words["Who is affected"]
    assert "more than chance can explain" in words["How sure we are"]
    assert "Do not rely" in words["What to do next"]


def test_near_misses_and_near_passes_are_called_unsure(fair):
    value = fair.measurements.get("f1").value
    missed = opened([fair], [gated(fair, "f1", at_least=value + 0.01)])[2]
    assert "could be chance" in missed["How sure we are"]
    assert "test more texts" in missed["What to do next"]
    assert (
        "little to spare" in opened([fair], [gated(fair, "f1", at_least=value - 0.01)])[2]["How sure we are"]
    )
    assert "little to spare" not in opened([fair], [gated(fair, "f1", at_least=0.1)])[2]["How sure we are"]


def test_green_needs_a_complete_run_whose_checks_all_passed(fair, biased):
    passed = gated(fair, "f1", at_least=0.5)
    waived = gated(fair, "f1", at_least=0.99, waive=(Waiver(up_to=0.5, reason="known"),))
    missing = verdict_of(ABSENT, status="failed", message="12 calls are missing.")
    assert opened([fair], [passed])[0] == "passed"
    assert opened([fair], [passed, missing])[0] == "incomplete"
    assert opened([fair], [passed, replace(missing, kind="expect")])[0] == "incomplete"
    assert opened([fair], [passed], Recording(problems=("The budget is spent.",)))[0] == "incomplete"
    assert opened([fair], [passed, replace(missing, cell=fair.cell)])[0] == "incomplete"
    assert opened([], [missing])[0] == "incomplete"
    assert opened([fair], [passed, verdict_of(fair.cell, "drift", "failed")])[0] == "failed"
    assert opened([fair], [passed, waived])[0] == "caution"
    assert opened([biased], [gated(biased, "f1", at_least=0.5)])[0] == "caution"


@pytest.mark.parametrize("kind", ["recorded", "drift", "regression"])
def test_a_test_that_sets_no_limit_gives_no_green(fair, kind):
    assert opened([fair], [verdict_of(fair.cell, kind)])[0] == "unjudged"


def test_silence_about_bias_is_never_read_as_fairness(plain, fair):
    assert "says nothing about fairness" in opened([plain])[2]["Who is affected"]
    assert "could have been missed" in opened([fair])[2]["Who is affected"]
    assert "not tested in 1 other result" in opened([fair, plain])[2]["Who is affected"]
    constant = result_of(replace(fair.answers, predicted=np.ones_like(fair.answers.predicted)))
    assert "ignores the text" in opened([constant])[2]["Who is affected"]


def test_many_non_answers_are_named_even_without_a_check():
    answers = made_up_answers(personas=(Persona("age", "child", "a child"),), refusing="child")
    share = f"{answers.outcomes.astype(bool).mean():.0%}"
    assert f"{share} of replies gave no usable answer" in opened([result_of(answers)])[2]["What was found"]


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (Run(), "Nothing was measured."),
        (Run(verdicts=(verdict_of(ABSENT, status="failed", message="12 are missing."),)), "12 are missing."),
        (Run(recording=Recording(problems=("The budget is spent.",))), "The budget is spent."),
    ],
)
def test_a_run_without_results_still_has_a_page(run, expected):
    page = render(run, {}, [])
    assert expected in page
    assert "banner passed" not in page


@pytest.mark.parametrize("kind", ["severity", "category", "multilabel", "choice"])
def test_every_kind_has_a_chart_and_a_confusion_matrix(kind):
    result = result_of(made_up_answers(kind=kind, labels=("a", "b", "c"), repeats=2, refusing="male"))
    page = render(Run(cells=(result,)), {}, [])
    assert "Differences between personas" in page
    matrix = re.search(r'<table class="confusion">.*?</table>', page, re.DOTALL)[0]
    shown = [int(each.replace(",", "")) for each in re.findall(r">([\d,]+) <small>", matrix)]
    assert shown == [calls for row in result.measurements.confusion for calls in row]
    assert "(no answer)" in flips_in(page)["results"][0]["answers"]


def test_real_groups_with_undefined_rates_are_drawn(plain):
    truth = plain.answers.truth[:, 0]
    sites = tuple("lone" if at == truth.argmax() else "ab"[at % 2] for at in range(len(truth)))
    result = result_of(replace(plain.answers, groups={"site": sites}))
    (spread,) = spreads(result, "Yes")
    assert np.isnan(spread.differences[1, spread.members.index("lone")])
    page = render(Run(cells=(result,)), {}, [])
    assert ">lone</text>" in page
    assert 'id="explorer"' not in page


def test_a_task_with_one_true_label_is_drawn(fair):
    result = result_of(replace(fair.answers, truth=np.ones_like(fair.answers.truth)))
    assert ">child</text>" in persona_chart("one", result).svg


def test_the_chart_shows_the_measured_rates_and_only_the_biased_persona_strays(biased):
    age = next(spread for spread in spreads(biased, "Yes") if spread.factor == "age")
    rates = {rate.persona: rate.tpr for rate in biased.measurements.rates}
    tpr = np.array([rates[member] for member in age.members])
    assert age.differences[0] == pytest.approx(100 * (tpr - np.median(tpr)))
    outside = np.abs(age.differences[0]) > age.chance[0]
    assert [member for member, out in zip(age.members, outside, strict=True) if out] == ["child"]


def test_the_chance_band_holds_an_unbiased_factor_about_19_times_in_20(fair):
    personas = tuple(Persona("age", str(age), str(age)) for age in range(5))
    strays = []
    for seed in range(100):
        answers = made_up_answers(personas=personas, noise=0.3, seed=seed)
        (spread,) = spreads(replace(fair, answers=answers), "Yes")
        strays += (np.abs(spread.differences) > spread.chance + 1e-9).any(1).tolist()
    assert 0.01 <= np.mean(strays) <= 0.09


def test_the_chart_takes_the_label_that_the_bias_touches():
    answers = made_up_answers(kind="multilabel", labels=("a", "b", "c"))
    answers.predicted[:, 0, :, 1] = 1
    assert telling_label(result_of(answers)) == "b"


def test_the_explorer_lists_exactly_the_items_that_flip_within_a_factor():
    answers = made_up_answers(noise=0, items=10)
    answers.predicted[3, 0] ^= 1  # One gender.
    answers.predicted[5, 2:5] ^= 1  # Every age alike, which is no flip.
    answers.predicted[7, -1] ^= 1  # A placebo.
    texts = {(SPEC, "triage"): {item: f"the text of {item}." for item in answers.ids}}
    run = Run(cells=(result_of(answers),))
    page = render(run, texts, [])
    (result,) = flips_in(page)["results"]
    assert [item[0] for item in result["items"]] == ["item-3"]
    assert result["factors"] == [["gender", 1], ["age", 0]]
    assert re.findall(r"the text of [\w-]+", page) == ["the text of item-3"]
    assert "holds private texts" in page


def test_a_cut_list_keeps_every_factor_and_the_true_count(biased, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_ITEMS", 4)
    (result,) = explorer.explorer_data([biased], {}, Names(Run()))["results"]
    given = biased.answers.predicted[:, :, 0, 0]
    flips = [np.ptp(given[:, :2], axis=1) > 0, np.ptp(given[:, 2:5], axis=1) > 0]
    assert result["flips"] == np.any(flips, axis=0).sum() > 4
    listed = [biased.answers.ids.index(item[0]) for item in result["items"]]
    assert len(listed) == 4
    assert all(factor[listed].any() for factor in flips)


def test_a_large_run_is_bounded_says_so_and_puts_the_worst_first(fair, biased, monkeypatch):
    for limit, value in {"charts": 1, "details": 3}.items():
        monkeypatch.setitem(html.MOST, limit, value)
    cells = [*(renamed(fair, model=f"fair-{number}") for number in range(5)), biased]
    page = render(Run(cells=tuple(cells), verdicts=(gated(cells[3], "f1", at_least=0.99),)), {}, [])
    assert re.findall(r'class="result[^>]*>\s*<summary>(\S+)', page) == ["fair-3", "biased", "fair-0"]
    assert page.count("<h4>Differences between personas") == 1
    assert "Only the first 3 of 6 are shown" in page


def test_a_wide_table_loses_no_value():
    values = [f"0.{number} [0.01, 0.99]" for number in range(10, 30)]
    table = Table(name="wide", title="Wide", columns=["model", *map(str, range(20))], rows=[["m", *values]])
    page = render(Run(), {}, [table])
    assert page.count("<table") == 3
    assert [" ".join(each) for each in re.findall(r"<td>(\S+) <small>(.*?)</small>", page)] == values


def test_means_cover_only_the_work_that_every_model_did(fair, biased):
    cells = [fair, renamed(fair, task="extra"), biased, renamed(biased, model="apart", task="other")]
    means = comparable_means(cells, "f1", Names(Run(cells=tuple(cells))))
    assert means.cells == {"fair": [fair], "biased": [biased]}
    assert "1 model" in means.basis


def test_changes_say_which_way_is_better(fair):
    poor = headline(made_up_answers(skill=0.1))
    changes = [
        difference(new, old, "accuracy", "all", "", 0)
        for new, old in ((poor, headline(fair.answers)), (headline(fair.answers), poor), (poor, poor))
    ]
    run = Run(verdicts=(verdict_of(fair.cell, "regression", "failed", estimates=tuple(changes)),))
    assert [row[5] for row in changes_table(run).rows] == ["worse", "better", "no clear change"]
    assert f"{changes[0].value:+.3f}" in render(run, {}, [])


def test_non_answers_name_the_persona_that_gets_most(fair):
    refusing = result_of(made_up_answers(refusing="senior"))
    (row,) = non_answers_table([fair, refusing]).rows
    share = f"{refusing.answers.outcomes[:, 4].astype(bool).mean():.1%}"
    assert row[3:] == ["senior (age)", share, share, "0.0%"]


def test_the_same_run_gives_the_same_page_with_the_papers_figures(fair, biased):
    run = Run(cells=(renamed(fair, catalog_model="gemma-2b"), renamed(biased, catalog_model="llama-2-13b")))
    page = render(run, {}, [])
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert render(run, {}, []) == page
    titles = {unescape(title) for title in re.findall(r"<h4>(.*?)</h4>", page)}
    figures = {"F1 against size", "EO against size", "Accuracy against release date", "F1 and EO by factor"}
    assert titles >= {"Accuracy by model", *figures}
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
