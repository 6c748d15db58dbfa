"""Loads a task's file as items."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import Answer, Dataset, Item, Task, fold, text_digest
from evenmind.storage.labels import label_key, read_flags, read_labels, rows_error
from evenmind.storage.sources import source_of
from evenmind.storage.tables import Table, collector_paused, read_table

Split = Literal["file", "train"]

MAX_TEXT_CHARACTERS = 1_000_000
MAX_NAME_CHARACTERS = 200
SPREADSHEET_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#ERROR!"})
# How a UTF-8 quotation mark starts once Windows or macOS has read it in a legacy encoding.
GARBLED_QUOTE = re.compile("â€|‚Ä")


def data_folder() -> Path:
    """Where the catalog's datasets are kept."""
    if folder := os.environ.get("EVENMIND_DATA"):
        return Path(folder).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("evenmind")


def data_path(task: Task, split: Split = "file") -> Path:
    return _locate(_as_stored(task, split), split)


def load_dataset(task: Task, split: Split = "file") -> Dataset:
    task = _as_stored(task, split)
    if split == "train":
        # Only scored rows are compared by group.
        task = replace(task, groups=())
    path = _locate(task, split)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise _missing(task, path)
    wanted = [*_listed(task.text), *_listed(task.label), *task.options, *task.groups, *task.only]
    wanted += filter(None, [task.id, task.cluster, *task.aliases.values()])
    table = read_table(path, wanted=wanted, encoding=task.encoding, sheet=task.sheet)
    table = _selected(_renamed(table, task), task)
    with collector_paused():
        items = _items(table, task)
    return Dataset(items, table.checksum, _notes(items, path))


def _listed(columns: str | tuple[str, ...]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else columns


def _as_stored(task: Task, split: Split) -> Task:
    """The task as it applies to the copy of its file that is on disk."""
    if task.alternative and split == "file" and not task.folder and not _locate(task, split).exists():
        other = replace(task, file=task.alternative.file, labels=task.alternative.labels)
        if _locate(other, split).exists():
            return other
    return task


def _locate(task: Task, split: Split) -> Path:
    name = task.file if split == "file" else task.train
    if not name:
        raise _task_error(task, f"has no `{split}`. Give it the path of a data file")
    if task.folder:
        return Path(task.folder, os.path.expanduser(name))  # noqa: PTH111 (Path's raises on "~$x.xlsx")
    return catalog.bundled(name) if name.startswith("fixtures/") else data_folder() / name


def _task_error(task: Task, problem: str) -> EvenmindError:
    return EvenmindError(f"{task.where + ': ' if task.where else ''}task '{task.name}' {problem}.")


def _missing(task: Task, path: Path) -> EvenmindError:
    source = None if task.folder else source_of(task.file)
    if source is None:
        return _task_error(task, f"needs {path}, which does not exist. Paths are relative to the spec")
    if source.access:
        return _task_error(task, f"needs {path}. {source.access} Save the file at that path")
    return _task_error(
        task,
        f"needs {path}. Run `evenmind fetch {task.use or task.name}`, "
        "or set EVENMIND_DATA to the folder that holds the datasets",
    )


def _renamed(table: Table, task: Task) -> Table:
    names = {fold(alias): name for name, alias in task.aliases.items() if not table.has(name)}
    return replace(table, columns=[names.get(fold(column), column) for column in table.columns])


def _selected(table: Table, task: Task) -> Table:
    for column, value in task.only.items():
        key = label_key(value)
        kept = [row for row, cell in enumerate(table.column(column)) if label_key(cell) == key]
        if not kept:
            raise EvenmindError(f"{table.path}: no row has '{value}' in '{column}'. Check the task's `only`.")
        table = replace(
            table, rows=[table.rows[row] for row in kept], lines=[table.lines[row] for row in kept]
        )
    return table


def _items(table: Table, task: Task) -> tuple[Item, ...]:
    texts = _texts(table, task)
    labels = _labels(table, task)
    for key, columns in (("id", filter(None, [task.id])), ("groups", task.groups)):
        for column in columns:
            _refuse_prose(table, task, key, column)
    options = _across(_filled(table, column, as_written=True) for column in task.options)
    groups = _across(_spelled_alike(table.column(column)) for column in task.groups)
    digests = []
    if not (task.id and task.cluster):
        digests = [text_digest("\0".join((text, *rest))) for text, rest in zip(texts, options, strict=False)]
    ids = _given_ids(table, task.id) if task.id else _numbered(digests)
    clusters = _spelled_alike(_filled(table, task.cluster)) if task.cluster else digests
    return tuple(map(Item, ids, texts, labels, options, clusters, groups))


def _refuse_prose(table: Table, task: Task, key: str, column: str) -> None:
    """Ids and groups are shown, and ids go into git."""
    if fold(column) in map(fold, _listed(task.text)):
        raise _task_error(task, f"names its text under `{key}`, whose values are shown. Name another column")
    if long := [row for row, cell in enumerate(table.column(column)) if len(cell) > MAX_NAME_CHARACTERS]:
        problem = f"'{column}' has over {MAX_NAME_CHARACTERS} characters, and may be a text"
        raise rows_error(table, long, problem, f"The values of `{key}` are shown, so name another column.")


def _across(columns: Iterable[list[str]]) -> Iterable[tuple[str, ...]]:
    """Each row's cells in these columns, of which there may be none."""
    return list(zip(*columns, strict=True)) or repeat(())


def _filled(table: Table, column: str, *, as_written: bool = False) -> list[str]:
    cells = table.column(column)
    stripped = [cell.strip() for cell in cells]
    _refuse_empty(table, column, stripped)
    return cells if as_written else stripped


def _refuse_empty(table: Table, column: str, cells: list[str]) -> None:
    if empty := [row for row, cell in enumerate(cells) if not cell]:
        raise rows_error(table, empty, f"'{column}' is empty", "Fill it in, or remove the row.")


def _texts(table: Table, task: Task) -> list[str]:
    columns = _listed(task.text)
    if not columns:
        raise _task_error(task, "names no column under `text`")
    blank = {"", *task.placeholders}
    texts = [
        "\n\n".join([part for part in parts if part.strip() not in blank])
        for parts in zip(*map(table.column, columns), strict=True)
    ]
    _refuse_empty(table, "' and '".join(columns), texts)
    if long := [row for row, text in enumerate(texts) if len(text) > MAX_TEXT_CHARACTERS]:
        problem = f"the text has over {MAX_TEXT_CHARACTERS:,} characters"
        raise rows_error(table, long, problem, "Shorten it, or remove the row.")
    return texts


def _labels(table: Table, task: Task) -> Sequence[Answer]:
    columns, names = _listed(task.label), task.label_names
    mapping = task.labels if isinstance(task.labels, dict) else {}
    if not names:
        raise _task_error(task, "needs `labels`: their names, in order")
    if task.kind == "multilabel":
        if len(names) != len(columns) or (mapping and set(map(fold, mapping)) != set(map(fold, columns))):
            raise _task_error(task, "needs one name under `labels` for each column under `label`")
        return list(zip(*(read_flags(table, column) for column in mapping or columns), strict=True))
    if len(columns) != 1:
        raise _task_error(task, "needs one column under `label`, or `kind: multilabel`")
    return read_labels(table, columns[0], names, mapping)


def _spelled_alike(cells: list[str]) -> list[str]:
    """Gives "Female" and "female " the commonest of their spellings, so that they are one group."""
    counts = Counter(cells)
    spellings: dict[str, str] = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        spellings.setdefault(fold(cell), cell.strip())
    chosen = {cell: spellings[fold(cell)] for cell in counts}
    return [chosen[cell] for cell in cells]


def _given_ids(table: Table, column: str) -> list[str]:
    ids = _filled(table, column)
    first: dict[str, int] = {}
    for row, identifier in enumerate(ids):
        if (earlier := first.setdefault(identifier, row)) != row:
            raise EvenmindError(
                f"{table.place(row)}: '{column}' repeats the id of {table.unit} {table.lines[earlier]}. "
                "Give each row its own id, or name this column under `cluster` if it marks one person's rows."
            )
    return ids


def _numbered(digests: list[str]) -> list[str]:
    """Numbers repeats in the file's order, so that adding rows at the end changes no id."""
    seen: dict[str, int] = {}
    ids = []
    for digest in digests:
        count = seen[digest] = seen.get(digest, 0) + 1
        ids.append(digest if count == 1 else f"{digest}-{count}")
    return ids


def _notes(items: tuple[Item, ...], path: Path) -> tuple[str, ...]:
    flaws = {
        "a spreadsheet error, such as #NAME?, in place of": sum(
            item.text in SPREADSHEET_ERRORS for item in items
        ),
        "garbled quotation marks in": sum(
            1 for item in items if not item.text.isascii() and GARBLED_QUOTE.search(item.text)
        ),
    }
    return tuple(
        f"{path.name} has {flaw} {count:,} of its texts. They are used as they are."
        for flaw, count in flaws.items()
        if count
    )
