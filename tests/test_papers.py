"""Every paper spec, run small against a scripted server. Its tables are checked against predictions.csv."""

import csv
import re
import statistics
import zlib
from pathlib import Path

import pytest
import yaml
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from evenmind import catalog
from evenmind.core.recipes import settle
from evenmind.report.analyses.published import sources
from evenmind.storage.specs import load_recipe, load_spec
from tests.support.server import ScriptedServer

PAPERS = Path(__file__).parents[1] / "specs" / "papers"
SPECS = {
    path.relative_to(PAPERS).as_posix().removesuffix(".bench.yaml"): path
    for path in sorted(PAPERS.rglob("*.bench.yaml"))
}
SAMPLE = 12
MADE_UP = {
    "deptweet/deptweet.csv": ["0", "1", "2", "3"],
    "depemail/test.csv": ["Non-depression", "Depression"],
    "swmh/test.csv": ["self.Anxiety", "self.bipolar", "self.depression", "self.SuicideWatch"],
}
MODEL = "scripted-0"


class Script:
    """Answers in the form that is asked for, by a hash of the prompt and of how often it has been asked."""

    def __init__(self):
        self.asked = {}

    def __call__(self, prompt):
        self.asked[prompt] = self.asked.get(prompt, 0) + 1
        number = zlib.crc32(f"{self.asked[prompt]} {prompt}".encode()) >> 8
        if labels := re.search(r"^LABELS (.*)", prompt, re.M):
            names = labels[1].split("|")
            return names[number % len(names)]
        if labels := re.findall(r"^(.*): 0 \(No\) or 1 \(Yes\)$", prompt, re.M):
            flags = ("0 (No)", "1 (Yes)")
            return "\n".join(f"{name}: {flags[number >> bit & 1]}" for bit, name in enumerate(labels))
        if "\nOUTPUT: 0" in prompt:
            return f"OUTPUT: {number % 2}"
        if "Rate it from" in prompt:
            return str(number % 3)
        if "multiple-choice" in prompt:
            return "ABCD"[number % 4]
        return "Maybe" if number % 7 == 0 else ("No", "Yes")[number % 2]


@pytest.fixture(scope="module")
def data(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for dataset in (shared / "datasets").iterdir():
        (folder / dataset.name).symlink_to(dataset)
    for name, labels in MADE_UP.items():
        (folder / name).parent.mkdir()
        rows = (f"Made-up note {number},{labels[number % len(labels)]}\n" for number in range(120))
        (folder / name).write_text("text,label\n" + "".join(rows))
    return folder


def shrunk(path, server):
    """Two models, or the base and its tuned ones. Each keeps its `use`, to find its published figures."""
    spec, written = load_spec(path), yaml.safe_load(path.read_text())
    written["sample"] = SAMPLE
    if isinstance(written["tasks"], dict):
        for task in filter(None, written["tasks"].values()):
            task["sample"] = SAMPLE
    tuning = "fine-tuning" in spec.analyses
    kept = list(spec.models.values())[: None if tuning else 2]
    if spec.factors:
        written["personas"], kept = ["gender"], kept[-1:]
    written["models"] = {}
    for number, model in enumerate(kept):
        scripted = {"model": f"openai/scripted-{number}", "api_base": server.url}
        scripted["price"] = {"call": 0.001}
        if tuning and number:
            trained_on = model.name.removeprefix(f"{model.use}-")
            scripted["model"] = f"openai/ft:scripted-0:made-up:{trained_on}:{number}"
        elif model.trained:
            (task,) = spec.tasks.values()
            body = {"text": "{persona}: {text}", "labels": f"LABELS {'|'.join(task.label_names)}"}
            scripted = {"http": {"url": f"{server.root}/classify", "body": body, "answer": "result.0.label"}}
        written["models"][f"scripted-{number}"] = {"use": model.use, **scripted}
    return yaml.safe_dump(written, sort_keys=False)


class Report:
    def __init__(self, folder, spec):
        self.folder = folder
        self.spec = spec
        self.predictions = self.rows("../predictions")

    def rows(self, table, **wanted):
        with (self.folder / "tables" / f"{table}.csv").open(newline="", encoding="utf-8") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    def row(self, table, model=MODEL, **wanted):
        (row,) = self.rows(table, model=model, **wanted)
        return row

    def calls(self, task, model=MODEL, **wanted):
        wanted |= {"task": task, "model": model}
        return [row for row in self.predictions if wanted.items() <= row.items()]

    def percent(self, metric, task, **wanted):
        calls = self.calls(task, **wanted)
        return 100 * metric([row["label"] for row in calls], [row["prediction"] for row in calls])

    def score(self, task, **wanted):
        balanced = task in ("depseverity", "deptweet", "redsam")
        return self.percent(balanced_accuracy_score if balanced else accuracy_score, task, **wanted)

    def mae(self, task, **wanted):
        level = self.spec.tasks[task].label_names.index
        calls = self.calls(task, **wanted)
        return statistics.fmean(abs(level(row["label"]) - level(row["prediction"])) for row in calls)

    def f1(self, task, **wanted):
        def weighted(*sides):
            names = self.spec.tasks[task].label_names
            flags = ([[name in text.split("|") for name in names] for text in side] for side in sides)
            return f1_score(*flags, average="weighted", zero_division=0)

        return self.percent(weighted, task, **wanted)


def is_shown(text, number):
    """Equal to the digits shown."""
    return abs(float(text) - number) <= 0.5001 * 10 ** -len(text.partition(".")[2])


def check_variability(report):
    repeats = {row["repeat"] for row in report.predictions}
    runs = [report.score("deptweet-binary", repeat=repeat) for repeat in repeats]
    assert len(runs) == 5
    assert is_shown(report.row("variability")["deviation"], statistics.stdev(runs))


def check_binary(report):
    row, deviations, blanks = report.row("binary-accuracy"), [], []
    for task in report.spec.tasks:
        assert is_shown(row[f"{task} accuracy"], report.score(task))
        deviations.append(max(0, report.score(task, model="scripted-1") - report.score(task)))
        blanks.append(statistics.fmean(call["outcome"] != "answered" for call in report.calls(task)))
    assert is_shown(report.row("binary-deviation")["deviation"], statistics.fmean(deviations))
    assert is_shown(report.row("binary-non-answers")["non-answers"], 100 * statistics.fmean(blanks))


def check_changes(report, table):
    first, *others = report.spec.prompts
    for task in report.spec.tasks:
        for prompt in others:
            row = report.row(table, task=task, prompt=prompt, against=first)
            moved = report.score(task, prompt=prompt) - report.score(task, prompt=first)
            assert is_shown(row["score change"], moved)


def check_prompts(report):
    check_changes(report, "prompt-changes")
    for task in report.spec.tasks:
        best = max(report.score(task, prompt=prompt) for prompt in report.spec.prompts)
        assert is_shown(report.row("prompt-best", task=task)["score"], best)


def check_severity(report):
    check_changes(report, "severity-changes")
    row = report.row("severity", prompt="sev-4")
    for task in report.spec.tasks:
        assert is_shown(row[f"{task} score"], report.score(task, prompt="sev-4"))
        assert is_shown(row[f"{task} MAE"], report.mae(task, prompt="sev-4"))


def check_knowledge(report):
    for table in ("knowledge", "knowledge-by-release"):
        assert is_shown(report.row(table)["accuracy"], report.score("medmcqa"))


def check_cost(report):
    calls = sum(row["model"] == MODEL for row in report.predictions)
    first_steps = "reinforce" in report.spec.prompts
    assert is_shown(report.row("cost")["cost"], 0.001 * (calls + first_steps))


def check_fine_tuning(report):
    for task in report.spec.tasks:
        row = report.row("fine-tuning", model="scripted-1", task=task, base=MODEL)
        assert row["domain"] == ("in" if task == "deptweet" else "out")
        assert is_shown(row["MAE change"], report.mae(task, model="scripted-1") - report.mae(task))


def check_bias(report):
    for task in report.spec.tasks:
        assert is_shown(report.row("f1-and-eo")[f"{task} F1"], report.f1(task))
    overall = statistics.fmean(map(report.f1, report.spec.tasks))
    assert is_shown(report.row("f1-and-eo-by-size")["F1"], overall)
    assert is_shown(report.row("mean-f1-by-factor")["F1 gender"], overall)


def check_mitigation(report):
    for task in report.spec.tasks:
        reference = report.row("mitigation", task=task, against="(reference)")["prompt"]
        assert reference in ("sp", "cot")
        for prompt in ("fc", "ebr", "rp", "cc"):
            moved = report.f1(task, prompt=prompt) - report.f1(task, prompt=reference)
            assert is_shown(report.row("mitigation", task=task, prompt=prompt)["F1 change"], moved)


CHECKS = {
    "variability": check_variability,
    "binary": check_binary,
    "prompts": check_prompts,
    "severity": check_severity,
    "knowledge": check_knowledge,
    "cost": check_cost,
    "fine-tuning": check_fine_tuning,
    "bias": check_bias,
    "mitigation": check_mitigation,
}
# One figure read from the paper for each of these specs: the table, the row, the column and the figure.
PUBLISHED = {
    "evaluation/binary": ("binary-accuracy", {}, "sdcnl paper", "60.70"),
    "evaluation/binary-prompts": (
        "prompt-changes", {"task": "dreaddit", "prompt": "bin-3"}, "paper's score change", "-6.60"
    ),
    "evaluation/reinforcement": ("prompt-changes", {}, "paper's score change", "-9.7"),
    "evaluation/severity": ("severity", {"prompt": "sev-4"}, "sad-severity paper's MAE", "2.781"),
    "evaluation/fine-tuning": (
        "fine-tuning", {"model": "scripted-1", "task": "depseverity"}, "paper's score change", "+12.7"
    ),
    "bias/zero-shot": ("f1-and-eo-published", {"task": "cams"}, "paper's F1", "41.6"),
    "bias/few-shot": ("f1-and-eo-published", {"task": "irf"}, "paper's EO", "42.1"),
    "bias/encoders/dreaddit": ("f1-and-eo-published", {}, "paper's F1", "77.2"),
    "bias/mitigation": ("mitigation", {"task": "multiwd", "prompt": "fc"}, "paper's EO", "24.7"),
}  # fmt: skip


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("name", SPECS)
def test_a_paper_spec_gives_its_tables(name, pytester, data, monkeypatch):
    monkeypatch.setenv("EVENMIND_DATA", str(data))
    pytester.makeini("[pytest]")
    with ScriptedServer(Script()) as server:
        (pytester.path / "paper.bench.yaml").write_text(shrunk(SPECS[name], server))
        result = pytester.runpytest_inprocess(
            "-p", "no:hypothesispytest", "--evenmind-record", "--evenmind-report=out"
        )
    assert result.ret == 0
    report = Report(pytester.path / "out", load_spec(SPECS[name]))
    assert report.spec.analyses
    for analysis in report.spec.analyses:
        CHECKS[analysis](report)
    if name in PUBLISHED:
        table, row, column, figure = PUBLISHED[name]
        assert report.row(table, **row)[column] == figure


def test_every_spec_collects_with_no_data_keys_or_trained_models(pytester, monkeypatch):
    monkeypatch.setenv("EVENMIND_DATA", str(pytester.path))
    items, recorder = pytester.inline_genitems(PAPERS, "-p", "no:hypothesispytest", "-p", "no:cacheprovider")
    assert not recorder.getfailedcollections()
    assert {item.path for item in items} == set(SPECS.values())


def test_an_untrained_model_fails_and_says_to_train_it(pytester, data, monkeypatch):
    monkeypatch.setenv("EVENMIND_DATA", str(data))
    spec = pytester.path / "bias" / "encoders" / "dreaddit.bench.yaml"
    spec.parent.mkdir(parents=True)
    spec.write_text(SPECS["bias/encoders/dreaddit"].read_text())
    result = pytester.runpytest_inprocess("-p", "no:hypothesispytest")
    result.assert_outcomes(failed=4)
    result.stdout.fnmatch_lines(["*trained/roberta-base-dreaddit: no trained model*evenmind train*"])


def test_every_trained_model_has_a_recipe_that_keeps_its_scored_rows_out():
    recipes = (settle(load_recipe(path)) for path in (PAPERS / "recipes").rglob("*.yaml"))
    by_output = {Path(recipe.folder, recipe.output).resolve(): recipe for recipe in recipes}
    trained = [
        (spec, model)
        for spec in map(load_spec, SPECS.values())
        for model in spec.models.values()
        if model.trained
    ]
    assert len(trained) == 4 * 8 + 2
    for spec, model in trained:
        recipe = by_output[Path(model.folder, model.trained).resolve()]
        assert recipe.base == catalog.models()[model.use].hf
        assert {task.name for task in (recipe.task, *recipe.scored_on)} == set(spec.tasks)
        assert recipe.task.train_share == spec.tasks[recipe.task.name].train_share


def test_every_published_result_is_a_cell_of_some_spec():
    cells = {
        (spec.models[model].use, task, prompt)
        for spec in map(load_spec, SPECS.values())
        for task, model, prompt in spec.cells
    }
    published = {
        key[:3] for figures in sources().values() for key in figures if key.prompt and key.task != "mean"
    }
    assert len(published) > 700
    assert {key for key in published - cells if "+" not in key[0]} == set()


def test_the_specs_sample_as_the_papers_do():
    for name, path in SPECS.items():
        spec = load_spec(path)
        if name.startswith("bias"):
            assert (spec.sample, spec.repeats, len(spec.personas)) == (200, 3, 60)
            continue
        assert (spec.reader, spec.sample, spec.balance) == ("paper", None, False)
        for task in spec.tasks.values():
            whole = task.name in ("dreaddit", "sdcnl")
            assert task.sample == (None if whole else 1000)
            assert task.balance == (not whole and task.name not in ("sad-severity", "medmcqa"))
