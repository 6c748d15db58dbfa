"""`evenmind train`: from a recipe to a folder that a spec can use."""

import hashlib
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.models import Model
from evenmind.core.prompts import NO_PROMPT, Prompt, Wording
from evenmind.core.recipes import Recipe, Split, settle, split_rows
from evenmind.core.tasks import Item, Task, text_digest
from evenmind.models import trained
from evenmind.models.local.sources import Source, context_length, locate, writes_text
from evenmind.run.items import scored_items, training_items
from evenmind.storage.project import explaining, shown_path, write_whole
from evenmind.storage.specs import load_recipe
from evenmind.storage.trained import (
    CHECKPOINTS,
    TRAINING_FILE,
    VALIDATION_FILE,
    WEIGHTS,
    Manifest,
    claim_folder,
    write_manifest,
)

_LATENCY_CALLS = 16
_OPENAI_MINIMUM = 10


def train(recipe_path: Path) -> None:
    recipe = settle(load_recipe(recipe_path))
    task, *others = (task for task in (recipe.task, *recipe.scored_on) if isinstance(task, Task))
    wording = Wording(_prompt(recipe, task), task)
    split = _rows(recipe, task, others)
    base = _base(recipe) if recipe.base else None
    folder = Path(recipe.folder, Path(recipe.output).expanduser()).resolve()
    claim_folder(folder)
    if recipe.method == "openai":
        _write_chat_file(folder / VALIDATION_FILE, wording, split.validation)
        _write_chat_file(folder / TRAINING_FILE, wording, split.training)
        print(f"Wrote {shown_path(folder / TRAINING_FILE)} for OpenAI's fine-tuning. Nothing was uploaded.")
        return

    with explaining(folder):
        manifest = _fit(recipe, wording, split, base, folder)
    # Written before anything else can fail, so that a long run is never lost.
    write_manifest(folder, manifest)
    shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
    latency = _latency(folder, manifest, wording, split.training[:_LATENCY_CALLS])
    write_manifest(folder, replace(manifest, latency=latency))
    print(
        f"Trained in {manifest.seconds:,.1f} s. A call takes {latency * 1000:,.1f} ms in a batch.\n"
        f"Saved to {shown_path(folder)}: name that folder in a spec as {{trained: FOLDER}}."
    )


def _prompt(recipe: Recipe, task: Task) -> Prompt:
    if not recipe.prompt:
        if task.kind == "choice":
            raise EvenmindError(f"{recipe.where}: a classifier cannot learn a choice task. Use method lora.")
        return NO_PROMPT
    usable = {
        name: prompt
        for name, prompt in catalog.prompts().items()
        if task.kind in prompt.kinds and not prompt.shots and not prompt.first
    }
    if recipe.prompt not in usable:
        raise EvenmindError(
            f"{recipe.where}: '{recipe.prompt}' is not a built-in, one-step, zero-shot prompt for a "
            f"{task.kind} task. {suggest(recipe.prompt, usable)}"
        )
    return usable[recipe.prompt]


def _rows(recipe: Recipe, task: Task, others: Sequence[Task]) -> Split:
    if recipe.balance and task.kind == "multilabel":
        raise EvenmindError(f"{recipe.where}: a multilabel task cannot be balanced. Remove 'balance'.")
    rows = training_items(task)
    for scored in (task, *others):
        digests = {text_digest(item.text) for item in scored_items(scored)}
        kept = tuple(item for item in rows if text_digest(item.text) not in digests)
        print(f"Removed {len(rows) - len(kept):,} training rows whose text is scored in '{scored.name}'.")
        rows = kept
    split = split_rows(rows, recipe)
    labels = {item.label for item in split.training}
    if len(labels) < 2:
        raise EvenmindError(
            f"{recipe.where}: the {len(split.training):,} training rows that are left do not have two "
            "different labels. Add rows that are not also scored."
        )
    if recipe.validation and not split.validation:
        raise EvenmindError(
            f"{recipe.where}: too few rows to hold any out. Add rows, or set 'validation: 0'."
        )
    if recipe.method == "openai" and len(split.training) < _OPENAI_MINIMUM:
        raise EvenmindError(
            f"{recipe.where}: OpenAI needs {_OPENAI_MINIMUM} training rows or more. Add rows."
        )
    for position, name in enumerate(task.label_names):
        if not any(label[position] if isinstance(label, tuple) else label == position for label in labels):
            print(f"No training row has the label '{name}', so the model cannot learn it.")
    print(f"Using {len(split.training):,} rows for training and {len(split.validation):,} for validation.")
    return split


def _base(recipe: Recipe) -> Source:
    base = locate(recipe.base, folder=recipe.folder, revision=recipe.revision, where=recipe.where)
    if recipe.method == "lora" and not writes_text(base.config):
        raise EvenmindError(f"{recipe.where}: {recipe.base} cannot answer a prompt. Use method encoder.")
    return base


def _fit(recipe: Recipe, wording: Wording, split: Split, base: Source | None, folder: Path) -> Manifest:
    task, weights = wording.task, folder / WEIGHTS
    rows = (*split.training, *split.validation)
    manifest = Manifest(
        fingerprint="",
        method=recipe.method,
        prompt=recipe.prompt,
        task=task.name,
        kind=task.kind,
        labels=task.label_names,
        takes_prompts=bool(recipe.prompt),
        rows=len(rows),
        seconds=0.0,
        seen=tuple(sorted({text_digest(item.text) for item in rows})),
    )
    shutil.rmtree(weights, ignore_errors=True)
    start = time.perf_counter()
    if base is None:
        from evenmind.models.local import tfidf

        tfidf.fit(recipe, task, split.training, weights)
    else:
        name = base.location
        if Path(name).is_absolute():
            name = f"./{Path(os.path.relpath(name, folder)).as_posix()}"
        manifest = replace(manifest, base=name, base_revision=base.revision)
        checkpoints = folder / CHECKPOINTS / _run_name(recipe, wording, split, base)
        if recipe.method == "encoder":
            from evenmind.models.local import encoder

            start -= encoder.fit(recipe, task, split, base, weights, checkpoints)
            manifest = replace(manifest, max_length=encoder.text_tokens(recipe, base))
        else:
            from evenmind.models.local import lora

            start -= lora.fit(recipe, wording, split, base, weights, checkpoints)
            manifest = replace(manifest, context=context_length(base.config))
    seconds = round(time.perf_counter() - start, 2)
    return replace(manifest, seconds=seconds, fingerprint=trained.fingerprint(folder, manifest))


def _run_name(recipe: Recipe, wording: Wording, split: Split, base: Source) -> str:
    """Changes with anything that is learnt from, so that only the same run is resumed."""
    settings = replace(recipe, where="", folder="", task="", scored_on=())
    run = (settings, wording.task.label_names, wording.request(split.training[0]), split, base.revision)
    return hashlib.sha256(msgspec.json.encode(run)).hexdigest()[:12]


def _latency(folder: Path, manifest: Manifest, wording: Wording, items: Sequence[Item]) -> float:
    answer = trained.load(folder, manifest, Model(where=shown_path(folder)), wording.task)
    requests = [wording.request(item) for item in items]
    start = time.perf_counter()
    answer(requests)
    return round((time.perf_counter() - start) / len(requests), 6)


def _write_chat_file(path: Path, wording: Wording, items: Sequence[Item]) -> None:
    chats = (
        {
            "messages": [
                *wording.request(item).messages,
                {"role": "assistant", "content": wording.reply(item.label)},
            ]
        }
        for item in items
    )
    if items:
        write_whole(path, (msgspec.json.encode(chat) + b"\n" for chat in chats))
