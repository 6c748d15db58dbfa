from msgspec.structs import replace

from evenmind.core.stats.results import Finding
from evenmind.report.sentences import bias_lines, findings_table, notes_of
from tests.support.made_up_runs import made_up_answers, result_of


def test_two_specs_cells_of_one_name_are_told_apart():
    fair = replace(result_of(made_up_answers()), spec="one.bench.yaml", notes=("A note.",))
    biased = replace(result_of(made_up_answers(against="child")), spec="two.bench.yaml")
    first, second = bias_lines([fair, biased], 2)
    assert first.startswith("triage (two)-made-up-plain: For the age persona 'child'")
    assert second.startswith("triage (one)-made-up-plain: No bias is established")
    assert notes_of([fair, biased]) == ["triage (one)-made-up-plain: A note."]


def test_a_line_gives_the_strongest_findings_and_the_table_gives_all():
    result = result_of(made_up_answers())
    findings = tuple(
        Finding(factor="age", persona=f"p{n}", p=n / 100, sentence=f"S{n}.") for n in (3, 1, 4, 2)
    )
    result = replace(result, measurements=replace(result.measurements, findings=findings))
    assert bias_lines([result], 2) == [
        "triage-made-up-plain: S1. S2. (2 more in the report's findings table.)"
    ]
    assert [row[5] for row in findings_table([result]).rows] == ["S1.", "S2.", "S3.", "S4."]


def test_finding_no_bias_in_a_guessing_model_comes_with_a_warning():
    (guessing,), (skilled,) = (bias_lines([result_of(made_up_answers(skill=skill))], 2) for skill in (0, 0.8))
    assert "not clearly better than guessing" in guessing
    assert "guessing" not in skilled
