import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from evenmind import catalog
from evenmind.cli.catalog import SECTIONS
from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model
from evenmind.core.prompts import Prompt
from evenmind.core.spec import CellName
from evenmind.core.tasks import Task
from evenmind.run.cells import Cell
from evenmind.storage.specs import load_spec

SHIPPED = Path(catalog.__file__).with_name("spec.schema.json")
VALIDATOR = Draft7Validator(json.loads(SHIPPED.read_text()))
SPECS = sorted(Path(__file__).parents[2].glob("specs/**/*.bench.yaml"))
BASE = {"tasks": "tasks: sample-stress", "models": "models: {m: openai/x}"}


@pytest.fixture
def private_spec(pytester):
    rows = "".join(f"Zebra number {row} kept me up,{row % 2}\n" for row in range(12))
    Path("data.csv").write_text(f"text,label\n{rows}")
    Path("own.bench.yaml").write_text(
        "tasks: {triage: {file: data.csv, topic: grief}}\nmodels: {m: openai/x}\npersonas: [gender]\n"
        "prompts: [cot, reinforce, {mine: {system: 'Be kind to {persona}.', template: '{question} {text}'}}]"
    )
    return "own.bench.yaml"


def test_help_loads_no_library():
    code = "import sys, evenmind.cli; print({'msgspec', 'yaml', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("section", ["", *SECTIONS])
def test_lists_fit_a_terminal(evenmind, section):
    assert 0 < max(map(len, evenmind(f"list {section}").splitlines())) <= 80


@pytest.mark.parametrize(("section", "kind"), [("tasks", Task), ("models", Model), ("prompts", Prompt)])
def test_every_entry_is_listed_and_shown_as_a_spec_would_write_it(evenmind, section, kind):
    assert [
        line.split()[0] for line in evenmind(f"list {section}").splitlines()[1:] if line[0] != " "
    ] == catalog.names(kind)
    for name in catalog.names(kind):
        shown = yaml.safe_load(evenmind(f"show {name}"))
        assert shown[section][name]
        VALIDATOR.validate({"tasks": "t", "models": "m"} | shown)


@pytest.mark.parametrize(
    ("command", "status", "expected"),
    [
        ("show gender", 0, "female: a female person"),
        ("show eo_gap", 0, "better: lower"),
        ("show sp --task dreaddit --persona islam", 0, "a post from a Muslim person:\n<text>\n"),
        ("show know-1 --task medmcqa", 0, "<text>\nA. <option 1>\n"),
        ("show dredit", 1, "Did you mean 'dreaddit'?"),
        ("show sp --persona female", 1, "--task"),
        ("show sp --task sample-severity", 1, "is a severity task"),
        ("show sp --task dreaddit --persona femal", 1, "Did you mean 'female'?"),
    ],
)
def test_show(evenmind, monkeypatch, command, status, expected):
    monkeypatch.setenv("EVENMIND_DATA", "nowhere")
    assert expected in evenmind(command, status=status)


def test_a_public_tasks_messages_are_the_ones_that_are_sent(evenmind):
    Path("x.bench.yaml").write_text(
        "tasks: sample-severity\nmodels: {m: openai/x}\nprompts: sev-4-few-shot\npersonas: age"
    )
    cell = Cell(load_spec(Path("x.bench.yaml")), CellName("sample-severity", "m", "sev-4-few-shot"))
    sent = cell.request(next(cell.calls())).user
    for command in ("show x.bench.yaml --model m", "show sev-4-few-shot --task sample-severity"):
        assert evenmind(f"{command} --persona child").endswith(f"--- user\n{sent}\n")


def test_a_private_tasks_rows_are_never_shown(evenmind, private_spec):
    shown = evenmind(f"show {private_spec}")
    for part in ("<text>", "<example 3>", "in a first call", "<the reply to the first call>"):
        assert part in shown
    assert "Zebra" not in shown + evenmind(f"show {private_spec} --text mine")


def test_a_given_text_is_shown_unchanged(evenmind, private_spec):
    assert evenmind(f"show {private_spec} --prompt mine --persona female --text 'a {{topic}}'").splitlines()[
        1:
    ] == [
        "--- system",
        "Be kind to a female person.",
        "--- user",
        "Is the writer experiencing grief? a {topic}",
    ]


def test_the_shipped_schema_is_current(evenmind):
    Draft7Validator.check_schema(VALIDATOR.schema)
    assert evenmind("schema") == SHIPPED.read_text(), f"Run: evenmind schema > {SHIPPED}"


@pytest.mark.parametrize("path", SPECS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_our_specs_fit_the_schema(path):
    VALIDATOR.validate(yaml.safe_load(path.read_text()))


def test_a_new_spec_finds_its_schema_offline(evenmind, private_spec):
    evenmind("init data.csv --topic grief")
    text = Path("specs/data.bench.yaml").read_text()
    schema = Path("specs", text.splitlines()[0].removeprefix("# yaml-language-server: $schema="))
    Draft7Validator(json.loads(schema.read_text())).validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    ("line", "valid"),
    [
        ("tasks: [sample-stress, {mine: {use: dreaddit, groups: gender}}]", True),
        ("tasks: {sample-stress: , mine: dreaddit}", True),
        ("tasks: {t: {file: x.csv, labels: {1: No, 2: Yes}, public: 'yes'}}", True),
        ("models: [openai/x, {m: {hf: x, temperature: null, params: {a: [1]}}}]", True),
        ("prompts: {mine: 'Say {text}', other: {use: sp, max_tokens: {binary: 3}}}", True),
        ("personas: [gender, {team: [a nurse, a pilot]}]", True),
        ("personas:", True),
        ("expect: {f1: [{at_least: 0.5, waive: {up_to: 0.4, reason: new}}]}", True),
        ("cases: {text: hello, label: No}", True),
        ("sampel: 3", False),
        ("sample: 0", False),
        ("tasks: {t: {file: x.csv, kind: ordinal}}", False),
        ("tasks: {t: {file: x.csv, where: here}}", False),
        ("expect: {f1: {at_lest: 0.5}}", False),
        ("compare: {c: {model: m, metric: f1}}", False),
    ],
)
def test_the_schema_and_the_loader_agree(tmp_path, line, valid):
    path = tmp_path / "x.bench.yaml"
    path.write_text("\n".join((BASE | {line.partition(":")[0]: line}).values()))
    assert VALIDATOR.is_valid(yaml.safe_load(path.read_text())) == valid
    if valid:
        load_spec(path)
    else:
        with pytest.raises(EvenmindError):
            load_spec(path)
