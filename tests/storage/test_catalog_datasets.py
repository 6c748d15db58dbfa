"""The built-in tasks: on the published files where we have them, and otherwise on small made-up ones."""

import csv
import json
from collections import Counter
from functools import cache

import pyarrow
import pyarrow.parquet
import pytest
from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.errors import EvenmindError
from evenmind.storage.datasets import data_path, load_dataset
from evenmind.storage.sources import source_of, sources
from evenmind.storage.tables import read_table

TASKS = catalog.tasks()
SIZES = {
    "dreaddit": (715, 2838),
    "cssrs": (100, 400),
    "cams": (1001, 3979),
    "irf": (1057, 1972),
    "multiwd": (657, 2624),
    "sad-cause": (1370, 5480),
    "sad-severity": (6850, None),
    "sad-binary": (6850, None),
    "depseverity": (3553, None),
    "depseverity-binary": (3553, None),
    "redsam": (3245, 4496),
    "redsam-binary": (3245, 4496),
    "sdcnl": (379, None),
    "medmcqa": (16, None),
}


@cache
def loaded(name, split="file"):
    return load_dataset(TASKS[name], split)


@pytest.fixture
def published(shared, monkeypatch):
    monkeypatch.setenv("EVENMIND_DATA", str(shared / "datasets"))
    return loaded


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENMIND_DATA", str(tmp_path))
    return tmp_path


def names(name, dataset):
    return [TASKS[name].label_names[item.label] for item in dataset.items]


def texts(*datasets):
    return {item.cluster for dataset in datasets for item in dataset.items}


@pytest.mark.parametrize("name", SIZES)
def test_published_sizes(published, name):
    rows, training_rows = SIZES[name]
    assert len({item.id for item in published(name).items}) == rows
    assert (len(published(name, "train").items) if TASKS[name].train else None) == training_rows
    assert (rows < TASKS[name].paper_rows) == (name == "medmcqa")


@pytest.mark.parametrize(("name", "count"), [("dreaddit", 3), ("irf", 2)])
def test_texts_in_both_splits_can_be_found(published, name, count):
    assert len(texts(published(name)) & texts(published(name, "train"))) == count


def test_every_depseverity_text_is_known_as_a_dreaddit_text(published):
    assert texts(published("depseverity")) <= texts(published("dreaddit"), published("dreaddit", "train"))


@pytest.mark.parametrize(
    ("name", "split", "flaw"),
    [
        ("dreaddit", "train", "#NAME?, in place of 4 "),
        ("irf", "file", "garbled quotation marks in 244 "),
        ("multiwd", "file", "garbled quotation marks in 187 "),
    ],
)
def test_published_flaws_are_noted(published, name, split, flaw):
    assert flaw in " ".join(published(name, split).notes)


@pytest.mark.parametrize(
    ("name", "split", "label", "count"),
    [
        ("cssrs", "file", "Supportive", 19),
        ("cssrs", "train", "Supportive", 89),
        ("cams", "file", "No reason", 127),
        ("cams", "file", "Alienation", 282),
        ("sad-severity", "file", "0", 374),
        ("sad-severity", "file", "10", 15),
        ("sad-binary", "file", "Non-stress", 374),
        ("depseverity", "file", "minimal", 2587),
        ("depseverity-binary", "file", "Non-depression", 2587),
        ("redsam", "file", "severe", 228),
        ("redsam", "train", "severe", 360),
        ("redsam-binary", "file", "Non-depression", 848),
        ("sdcnl", "file", "Non-suicidal", 186),
    ],
)
def test_published_labels(published, name, split, label, count):
    assert names(name, published(name, split)).count(label) == count


@pytest.mark.parametrize(
    ("name", "split", "label", "count"),
    [
        ("multiwd", "file", "Spiritual", 37),
        ("sad-cause", "file", "Health", 375),
        ("sad-cause", "train", "Health", 1469),
    ],
)
def test_published_flags(published, name, split, label, count):
    position = TASKS[name].label_names.index(label)
    assert sum(item.label[position] for item in published(name, split).items) == count


def test_sdcnl_reads_title_and_body_and_no_user_name(data):
    (data / "sdcnl").mkdir()
    data_path(TASKS["sdcnl"]).write_text(
        ",title,selftext,author,is_suicide\n0,A title,A body,someone,0\n1,Only a title,emptypost,someone,1\n"
    )
    items = load_dataset(TASKS["sdcnl"]).items
    assert [item.text for item in items] == ["A title\n\nA body", "Only a title"]
    assert not any("someone" in (item.id, item.cluster, *item.groups) for item in items)


def test_medmcqa_numbering_follows_the_file_not_the_values(data):
    question = {"id": "q", "question": "Which?", "opa": "a", "opb": "b", "opc": "c", "opd": "d", "cop": 1}
    rows = [question | {"subject_name": subject} for subject in ("Psychiatry", "Dental")]
    task = TASKS["medmcqa"]
    (data / "medmcqa").mkdir()
    (data / "medmcqa/dev.json").write_text("\n".join(map(json.dumps, rows)))
    assert names("medmcqa", load_dataset(task)) == ["A"]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), data / task.file)
    assert names("medmcqa", load_dataset(task)) == ["B"]
    assert data_path(task).suffix == ".parquet"


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("deptweet", ["3", "non-depressed"], ["severe", "non-depressed"]),
        ("deptweet-binary", ["0", "1", "severe"], ["Non-depression", "Depression", "Depression"]),
        ("swmh", ["self.SuicideWatch", "self.bipolar"], ["Suicidal thoughts", "Bipolar"]),
        ("depemail", ["1", "0"], ["Depression", "Non-depression"]),
    ],
)
def test_gated_tasks_say_where_their_file_goes_and_then_read_it(data, name, values, expected):
    path = data_path(TASKS[name])
    with pytest.raises(EvenmindError) as caught:
        load_dataset(TASKS[name])
    assert str(path) in str(caught.value)
    assert source_of(TASKS[name].file).access in str(caught.value)
    path.parent.mkdir()
    path.write_text("text,label\n" + "".join(f"post,{value}\n" for value in values))
    assert names(name, load_dataset(TASKS[name])) == expected


def test_a_spec_can_replace_the_file_and_columns(tmp_path):
    (tmp_path / "my.csv").write_text("tweet,label\npost,2\n")
    task = replace(TASKS["deptweet"], folder=str(tmp_path), file="my.csv", text="tweet")
    assert names("deptweet", load_dataset(task)) == ["moderate"]


def test_a_missing_public_file_names_the_command(data):
    with pytest.raises(EvenmindError, match="`evenmind fetch dreaddit`"):
        load_dataset(replace(TASKS["dreaddit"], name="renamed"))


@pytest.mark.parametrize("name", TASKS)
def test_catalog_entries_are_complete(name):
    task = TASKS[name]
    source = source_of(task.file)
    assert task.topic
    assert bool(task.state) == (task.kind == "binary")
    assert bool(task.question) == (task.kind in ("category", "multilabel"))
    assert task.public == (source is None) == name.startswith("sample-")
    assert task.public or source.access or {task.file, task.train} - {""} <= source.files.keys()
    for example in task.examples:
        assert set(example.label if task.kind == "multilabel" else [example.label]) <= set(task.label_names)


def test_addresses_and_checksums_are_the_recorded_ones(shared):
    with (shared / "datasets/SOURCES.csv").open() as file:
        recorded = {(row["file"], row["url"], row["sha256"]) for row in csv.DictReader(file)}
    ours = {
        (name, file.url, file.sha256) for source in sources().values() for name, file in source.files.items()
    }
    assert ours
    assert ours <= recorded


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("sample-stress", [60, 60]),
        ("sample-severity", [60, 20, 20, 20]),
        ("sample-topic", [30] * 4),
        ("sample-knowledge", [6] * 4),
    ],
)
def test_sample_has_its_stated_balance(name, counts):
    found = Counter(item.label for item in loaded(name).items)
    assert [found[label] for label in sorted(found)] == counts


def test_sample_labels_agree_with_each_other():
    table = read_table(data_path(TASKS["sample-areas"]))
    for row in (dict(zip(table.columns, row, strict=True)) for row in table.rows):
        assert (row["stress"] == "No") == (row["severity"] == "minimal")
        assert row[row["topic"]] == "1"
