"""The manual's specs load, its commands parse or run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from evenmind.cli import build_parser, main
from evenmind.core.gates import gates_of
from evenmind.storage.specs import load_recipe, load_spec
from tests.support.project import MARKER, alarmed_by_women, said

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]


def blocks(language, pages=PAGES):
    for page in pages:
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        ):
            yield pytest.param(block, id=f"{page.name}-{number}")


def commands(block):
    for line in block.splitlines():
        if re.match(r"([A-Z_]+=\S+ )*(evenmind|pytest) ", line) and "$" not in line:
            words = shlex.split(re.split(r" (?:&&|>|\|) ", line)[0], comments=True)
            yield [word for word in words if not re.match("[A-Z_]+=", word)]


@pytest.mark.parametrize("block", [each for each in blocks("yaml") if "\njobs:" not in each.values[0]])
def test_every_spec_and_recipe_loads(block, tmp_path):
    keys = yaml.safe_load(block)
    path = tmp_path / "x.bench.yaml"
    if "method" in keys:
        path.write_text(block)
        assert load_recipe(path).output
        return
    defaults = {"tasks": "[sample-stress]", "models": "{current: openai/gpt-4o-mini}"}
    path.write_text(
        block + "".join(f"{key}: {value}\n" for key, value in defaults.items() if key not in keys)
    )
    assert gates_of(load_spec(path))


@pytest.mark.parametrize("block", [each for each in blocks("sh") if any(commands(each.values[0]))])
def test_every_command_is_understood(block, pytester):
    for program, *arguments in commands(block):
        if program == "evenmind":
            assert build_parser().parse_args(arguments).run
        else:
            for path in (word for word in arguments if word.startswith(("specs/public", "specs/papers"))):
                assert (ROOT / path).exists()
            assert pytester.parseconfigure(
                *(word for word in arguments if word.startswith("--evenmind"))
            ).option


def test_the_readme_takes_a_file_to_a_failing_gate_and_a_report(project):
    project.server.answer = alarmed_by_women
    rows = [line.rsplit(",", 2)[0] for line in (project.path / "messages.csv").read_text().splitlines()]
    (project.path / "messages.csv").write_text("\n".join(rows))
    journey = (
        list(blocks("sh", [README]))[1].values[0].replace("http://127.0.0.1:8080/v1", project.server.url)
    )
    init, *runs = commands(journey)
    assert main(init[1:]) == 0
    results = [project.run(*arguments) for _, *arguments in runs]
    assert [result.ret for result in results] == [0, 1, 1]
    assert "eo_gap" in said(results[-1])
    page = (project.path / "report" / "report.html").read_text()
    assert "female" in page
    assert MARKER not in page


def test_the_readme_shows_what_the_sample_prints(pytester):
    printed = pytester.runpytest_inprocess(
        "-q", "-p", "no:cacheprovider", ROOT / "specs" / "sample"
    ).stdout.lines
    shown = next(blocks("text", [README])).values[0].splitlines()
    assert [line for line in shown[:-1] if line != "..." and line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                target
            )
