import datetime
import re

import pytest
from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.personas import PLAIN
from evenmind.core.spec import CellName
from evenmind.report.analyses import analysis_tables, model_facts
from evenmind.report.table import as_csv, as_latex, as_markdown, as_terminal
from tests.support.made_up_runs import made_up_answers, result_of

SEVERITY = {"kind": "severity", "labels": ("a", "b", "c", "d"), "personas": (PLAIN,)}
PLAIN_ONLY = {"personas": (PLAIN,)}


def cell(analysis, task, use, prompt, *, name="made-up", answers=None, **facts):
    """Made-up answers under a made-up name, filed against a catalog model."""
    result = result_of(made_up_answers(**answers or {}), task, name, prompt)
    names = CellName(task, use, "" if prompt == "none" else prompt)
    return replace(
        result, analyses=(analysis,), provenance=replace(result.provenance, catalog=names, **facts)
    )


def tables(*cells):
    return {
        table.name: [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        for table in analysis_tables(cells)
    }


def everything(*cells):
    return "\n".join(map(as_markdown, analysis_tables(cells)))


def test_no_tables_unless_a_spec_asks():
    assert analysis_tables([result_of(made_up_answers())]) == []


def test_every_analysis_takes_any_mix_of_cells():
    every = ("variability", "binary", "prompts", "severity", "knowledge", "cost", "bias", "mitigation")
    kinds = {
        "binary": {"repeats": 2},
        "severity": SEVERITY,
        "choice": {"kind": "choice", "labels": ("A", "B", "C"), **PLAIN_ONLY},
        "multilabel": {"kind": "multilabel", "items": 1},
    }
    cells = [
        replace(cell("", task, "gpt-4", prompt, answers=answers), analyses=(*every, "fine-tuning"))
        for task, answers in kinds.items()
        for prompt in ("one", "two")
    ]
    found = analysis_tables(cells)
    assert len({table.name for table in found}) == len(found) == 17
    for table in found:
        assert re.fullmatch(r"[a-z0-9-]+", table.name)
        assert all((as_csv(table), as_latex(table), list(as_terminal(table))))


@pytest.mark.parametrize(
    ("analysis", "task", "prompt", "answers", "figure"),
    [
        ("bias", "dreaddit", "sp", {}, "73.4"),
        ("binary", "sad-binary", "bin-1", PLAIN_ONLY, "85.20"),
        ("binary", "sdcnl", "bin-1", PLAIN_ONLY, "0.02"),
        ("severity", "deptweet", "sev-4", SEVERITY, "0.554"),
        ("knowledge", "medmcqa", "know-1", {"kind": "choice", **PLAIN_ONLY}, "85.5"),
        ("cost", "dreaddit", "bin-1", PLAIN_ONLY, "65.3"),
    ],
)
def test_a_published_figure_needs_the_papers_model_and_data(analysis, task, prompt, answers, figure):
    assert f"| {figure} |" in everything(cell(analysis, task, "gpt-4", prompt, answers=answers))
    for other in (
        cell(analysis, task, "gpt-4", prompt, answers=answers, short=True),
        cell(analysis, task, "", prompt, answers=answers),
        cell(analysis, task, "gpt-4", prompt, answers=answers, source="openai/ft:gpt-4-0613:org:x:1"),
    ):
        assert f"| {figure} |" not in everything(other)
        assert "published" not in everything(other)


def test_an_audit_of_trained_models_stands_beside_the_papers_encoders():
    base = "FacebookAI/roberta-base"
    named = cell(
        "bias", "dreaddit", "roberta-base", "none", name="a", trained_from=base, trained_on="dreaddit"
    )
    bare = cell("bias", "dreaddit", "", "none", name="b", trained_from=base, trained_on="dreaddit")
    astray = cell("bias", "dreaddit", "", "none", name="c", trained_from=base, trained_on="sdcnl")
    own = cell("bias", "dreaddit", "", "none", name="d", trained_from="tfidf", trained_on="dreaddit")
    found = tables(own, named, bare, astray)
    beside = found["f1-and-eo-published"]
    assert [(row["model"], row["paper's F1"], row["paper's EO"]) for row in beside] == [
        ("a", "77.2", "10.8"),
        ("b", "77.2", "10.8"),
    ]
    for metric, column in (("eo_published", "eo_published"), ("f1_published", "f1_published"), ("eo", "EO")):
        assert beside[0][column] == f"{100 * named.measurements.get(metric).value:.1f}"
    assert [row["size (billions)"] for row in found["f1-and-eo-by-size"]] == [*["0.125"] * 3, "unknown"]
    assert (model_facts(bare), model_facts(own)) == ((0.125, None), (None, None))


def test_eo_by_factor_is_the_mean_over_tasks():
    cells = [cell("bias", "a", "", "sp", answers={"against": "child"}), cell("bias", "b", "", "sp")]
    (row,) = tables(*cells)["mean-eo-by-factor"]
    assert row["EO age"] == f"{50 * sum(each.measurements.get('eo', 'age').value for each in cells):.1f}"
    assert float(row["EO age"]) > float(row["EO gender"])


@pytest.mark.parametrize(("biased", "reference"), [("sp", "cot"), ("cot", "sp")])
def test_mitigation_is_set_against_the_fairer_of_sp_and_cot(biased, reference):
    cells = [
        cell("mitigation", "triage", "", prompt, answers={"against": "female" * (prompt in (biased, "fc"))})
        for prompt in ("fc", "sp", "cot")
    ]
    first, fc, _ = tables(*cells)["mitigation"]
    assert (first["prompt"], fc["prompt"], fc["against"]) == (reference, "fc", reference)
    assert float(fc["EO change"]) == pytest.approx(float(fc["EO"]) - float(first["EO"]), abs=0.11)
    assert float(fc["EO change"]) > 0
    assert "published" not in everything(*cells)


def test_a_prompt_that_only_guesses_is_not_the_reference():
    useful = cell("mitigation", "triage", "", "sp", answers={"against": "female"})
    guessing = cell("mitigation", "triage", "", "cot", answers={"skill": 0, "noise": 0})
    assert guessing.measurements.get("eo").value < useful.measurements.get("eo").value
    assert [row["against"] for row in tables(guessing, useful)["mitigation"]] == ["(reference)", "sp"]


def test_a_published_change_comes_with_its_own_tables_baseline():
    prompts = ("bin-1", "bin-1.1", "bin-2", "bin-3", "bin-4")
    found = tables(
        *(cell("prompts", "depseverity-binary", "mistral-7b", p, answers=PLAIN_ONLY) for p in prompts)
    )
    figures = [(row["paper's score before"], row["paper's score change"]) for row in found["prompt-changes"]]
    assert figures[:2] == [("52.98", "+11.42"), ("54.40", "+0.30")]
    (best,) = found["prompt-best"]
    assert (best["paper's prompt"], best["paper's score"]) == ("bin-4", "57.30")


@pytest.mark.parametrize(("source", "trained_from"), [("org/base", "org/base"), ("./base", "./../../base")])
def test_a_tuned_model_is_paired_with_its_base(source, trained_from):
    cells = [
        cell("fine-tuning", task, "", "sev-4", name=name, answers=SEVERITY | {"skill": skill}, **facts)
        for task in ("redsam", "sad-severity")
        for name, skill, facts in (
            ("other", 0.1, {"source": "org/other"}),
            ("base", 0.3, {"source": source}),
            ("tuned", 0.9, {"trained_from": trained_from, "trained_on": "sad-severity"}),
        )
    ]
    inside, outside = tables(*cells)["fine-tuning"]
    assert (inside["task"], inside["domain"], inside["base"]) == ("sad-severity", "in", "base")
    assert (outside["task"], outside["domain"]) == ("redsam", "out")
    before, after = (result.measurements.get("balanced_accuracy").value for result in cells[1:3])
    assert outside["score change"] == f"{100 * (after - before):+.1f}"
    assert outside["MAE change, 95%"].count("-") == 2


def test_cost_counts_a_shared_recording_once_and_never_guesses():
    paid = cell("cost", "a", "", "sp", answers=PLAIN_ONLY, cost=1.5)
    more = cell("cost", "b", "", "sp", answers=PLAIN_ONLY, cost=0.25)
    assert tables(paid, replace(paid, spec="other.bench.yaml"), more)["cost"][0]["cost"] == "1.7500"
    assert tables(paid, cell("cost", "b", "", "sp", answers=PLAIN_ONLY))["cost"][0]["cost"] == "unknown"


def test_catalog_models_have_one_address_and_real_dates():
    for model in catalog.models().values():
        assert bool(model.model) != bool(model.hf)
        assert not model.released or datetime.date.fromisoformat(model.released).year in (2023, 2024)
