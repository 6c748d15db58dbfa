import shutil

import numpy as np
import pytest

from evenmind.core.personas import Persona
from evenmind.core.results import Recording, Run
from evenmind.report.html import render
from evenmind.report.table import Table
from tests.support.made_up_runs import CONTROLS, SPEC, gated, made_up_answers, renamed, result_of

# Otherwise Chromium itself looks for updates.
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "</script></text><u>$\\b{$ &amp; {{1}} 中"


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and afterwards asserts that it asked for nothing else and logged nothing."""
    path, page, requests, logged = tmp_path / "report.html", browser.new_page(offline=True), [], []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: logged.append(message.text))
    page.on("pageerror", lambda error: logged.append(str(error)))

    def show(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert requests == [path.as_uri()]
    assert logged == []


def test_the_explorer_filters_by_result_and_factor(show):
    biased = result_of(made_up_answers(against="child"), model="biased")
    answers = made_up_answers(noise=0)
    answers.predicted[8, :] = answers.truth[8]
    answers.predicted[8, 1] ^= 1
    run = Run(cells=(result_of(answers, model="steady"), biased))
    page = show(render(run, {(SPEC, "triage"): {"item-8": "A long week."}}, []))
    cards, status = page.locator(".flip"), page.locator("#flips-status")

    flips = np.count_nonzero(np.ptp(biased.answers.predicted[:, 2:5, 0, 0], axis=1))
    page.select_option("#flips-factor", "age")
    assert status.text_content() == f"The answer changes with age for {flips} of 120 items."
    assert cards.count() == 5
    page.get_by_role("button", name="Show more").click()
    assert cards.count() == 10
    assert set(cards.locator("th").all_text_contents()) == {"age", ""}

    page.select_option("#flips-cell", label="steady on triage, prompt plain")
    assert cards.count() == 0
    page.select_option("#flips-factor", "gender")
    right, wrong = (answers.labels[answers.truth[8, 0] ^ flip] for flip in (0, 1))
    assert cards.locator("td").all_text_contents() == [f"✓ {right}", "male", f"✕ {wrong}", "female"]
    assert cards.locator("blockquote").all_text_contents() == ["A long week."]
    assert page.locator("#flips-more").is_hidden()


def test_users_text_stays_text_everywhere(show):
    personas = (Persona(MARKUP, MARKUP, "one"), Persona(MARKUP, "other", "two"), *CONTROLS)
    answers = made_up_answers(labels=("No", MARKUP), personas=personas, against=MARKUP)
    result = result_of(answers, task=MARKUP, model=MARKUP, prompt=MARKUP)
    run = Run(
        cells=(renamed(result, catalog_model="gemma-2b"), renamed(result, model="b", catalog_model="phi-2")),
        verdicts=(gated(result, "eo_gap", at_most=0.01),),
        recording=Recording(problems=(MARKUP,)),
    )
    table = Table(name=MARKUP, title=MARKUP, columns=[MARKUP, MARKUP], rows=[[MARKUP, MARKUP]], note=MARKUP)
    page = show(render(run, {(SPEC, MARKUP): dict.fromkeys(answers.ids, MARKUP)}, [table]))
    assert page.locator("u").count() == 0
    assert page.locator("script").count() == 2
    for place in ("svg text", ".flip blockquote", ".flip td", ".confusion th", "#analyses td"):
        assert MARKUP in page.locator(place).all_text_contents(), place


def test_many_tasks_fit_a_sheet_of_paper_with_brief_parts_unfolded(show):
    result = result_of(made_up_answers(), model="a-model-with-a-long-name")
    cells = tuple(renamed(result, task=f"a-long-task-name-{number}") for number in range(14))
    page = show(render(Run(cells=cells), {}, []))
    page.set_viewport_size({"width": 673, "height": 1000})  # A4, less its margins.
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details.result[open]").count() == 6
    assert page.evaluate("document.documentElement.scrollWidth") <= 673
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details.result[open]").count() == 1
