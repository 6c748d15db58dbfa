"""Divides a task's rows into those scored, those for training and those shown as examples."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import msgspec
from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.core.results import CellResult, Texts
from evenmind.core.sampling import draw, draw_examples, hoeffding_bound, rank
from evenmind.core.spec import Spec
from evenmind.core.tasks import Dataset, Item, Task, text_digest
from evenmind.storage.datasets import data_path, load_dataset
from evenmind.storage.project import shown_path


class Selection(Struct, frozen=True):
    items: tuple[Item, ...]
    shots: tuple[Item, ...]
    checksum: str
    notes: tuple[str, ...]
    short: bool
    """Fewer items than the spec asks for, or a file smaller than the paper's."""


def scored_items(task: Task) -> tuple[Item, ...]:
    """Every row that a spec may score."""
    return tuple(item for item in _dataset(task).items if not _is_for_training(task, item))


def training_items(task: Task) -> tuple[Item, ...]:
    """The training rows, which may repeat a scored text."""
    if task.train:
        return _dataset(task, "train").items
    if not task.train_share:
        raise EvenmindError(
            f"{task.where}: task '{task.name}' has no training rows. Give it a 'train' file, or set some "
            "aside with 'train_share: 0.5'."
        )
    return tuple(item for item in _dataset(task).items if _is_for_training(task, item))


def unscored_items(task: Task) -> list[Item]:
    """The training rows, less any whose text is also scored."""
    scored = {text_digest(item.text) for item in scored_items(task)}
    return [item for item in training_items(task) if text_digest(item.text) not in scored]


def select(spec: Spec, task: Task) -> Selection:
    """The same items for every model and prompt of a spec."""
    shots = max(
        (prompt.rows_needed(task) for prompt in spec.prompts.values() if task.kind in prompt.kinds), default=0
    )
    balance = task.balance or (spec.balance and task.kind != "multilabel")
    return _select(
        msgspec.json.encode(task), _stamp(task, "file"), shots, task.sample or spec.sample, spec.seed, balance
    )


@lru_cache(maxsize=32)
def _select(
    definition: bytes, stamp: object, shots: int, size: int | None, seed: int, balance: bool
) -> Selection:
    task = msgspec.json.decode(definition, type=Task)
    dataset = _dataset(task)
    rows = scored_items(task)
    notes = list(dataset.notes)
    examples = _examples(task, rows, shots, seed)
    if examples:
        shown = {text_digest(example.text) for example in examples}
        rows = tuple(item for item in rows if text_digest(item.text) not in shown)
    if set_aside := len(dataset.items) - len(rows):
        notes.append(f"{set_aside:,} rows are set aside as examples or for training, and are not scored.")
    items = draw(rows, size, seed, balance=balance)
    if not items:
        raise EvenmindError(
            f"{shown_path(data_path(task))}: no rows are left to score for task '{task.name}'."
        )
    unbalanced = balance and size is not None and len(items) < min(size, len(rows))
    if unbalanced:
        label, count = Counter(item.label for item in rows).most_common()[-1]
        name = task.label_names[label] if isinstance(label, int) else label
        notes.append(
            f"Only {count:,} rows are '{name}', so the balanced sample holds {len(items):,}, not {size:,}."
        )
    small_file = len(dataset.items) < (task.paper_rows or 0)
    if small_file:
        notes.append(f"The file has {len(dataset.items):,} rows; the paper used {task.paper_rows:,}.")
    if len(items) < len(rows) and (bound := hoeffding_bound(len(items))) < 1:
        notes.append(
            f"Hoeffding bound: accuracy on these {len(items):,} items is over 5 points from the "
            f"population's with a chance of at most {bound:.2%}."
        )
    return Selection(tuple(items), tuple(examples), dataset.checksum, tuple(notes), unbalanced or small_file)


def _examples(task: Task, rows: tuple[Item, ...], count: int, seed: int) -> list[Item]:
    if not count:
        return []
    pool = unscored_items(task) if task.train or task.train_share else rows
    if not task.shots:
        return draw_examples(pool, count, seed)
    by_id = {item.id: item for item in pool}
    for position, wanted in enumerate(task.shots, 1):
        if wanted not in by_id:
            raise EvenmindError(f"{task.where}: entry {position} of 'shots' is not the id of a usable row.")
    return [by_id[wanted] for wanted in task.shots]


def _is_for_training(task: Task, item: Item) -> bool:
    # By cluster, so that one patient or one repeated text is never on both sides.
    return bool(task.train_share) and rank(item.cluster, "training") < task.train_share


def _stamp(task: Task, split: Literal["file", "train"]) -> object:
    """Changes when the file does, for a notebook that scores again after an edit."""
    path = data_path(task, split)
    return (path, path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _dataset(task: Task, split: Literal["file", "train"] = "file") -> Dataset:
    return _load(msgspec.json.encode(task), split, _stamp(task, split))


@lru_cache(maxsize=4)
def _load(definition: bytes, split: Literal["file", "train"], stamp: object) -> Dataset:
    return load_dataset(msgspec.json.decode(definition, type=Task), split)


def texts_to_show(specs: dict[str, Spec], results: Iterable[CellResult], *, private: bool) -> Texts:
    """The scored texts of public tasks, and with `private` of all."""
    tasks = {(result.spec, result.cell.task) for result in results if private or result.provenance.public}
    return {
        (spec, task): {item.id: item.text for item in select(specs[spec], specs[spec].tasks[task]).items}
        for spec, task in tasks
    }
