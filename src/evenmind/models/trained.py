"""The `trained:` back end: a folder that `evenmind train` wrote."""

import hashlib
from pathlib import Path

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Facts, Model, Price
from evenmind.core.tasks import Task
from evenmind.models.local.client import Answerer, LocalClient, refuse_params
from evenmind.models.local.sources import SHORT_REVISION, digest_folder, locate, require_extra
from evenmind.models.protocol import Client
from evenmind.storage.project import shown_path
from evenmind.storage.trained import MANIFEST, WEIGHTS, Manifest, read_manifest


def describe(model: Model) -> Facts:
    manifest = read_manifest(_folder(model))
    return Facts(revision=manifest.fingerprint, context=manifest.context, price=Price())


def connect(model: Model, task: Task, facts: Facts) -> Client:
    refuse_params(model)
    folder = _folder(model)
    manifest = read_manifest(folder)
    if not manifest.takes_prompts:
        _check_labels(manifest, task, model)
    if not (folder / WEIGHTS).is_dir():
        raise EvenmindError(
            f"{model.where}: {shown_path(folder)} has no weights, which git leaves out. Copy in its "
            f"'{WEIGHTS}' folder, or delete {MANIFEST} and run `evenmind train` again."
        )
    if not facts.revision == manifest.fingerprint == fingerprint(folder, manifest):
        raise EvenmindError(
            f"{model.where}: the weights in {shown_path(folder)} do not match the model's fingerprint. "
            "Restore the weights that it was trained with, or delete the folder and train again."
        )
    if manifest.method != "tfidf":
        require_extra(model.where)
    return LocalClient(
        lambda: load(folder, manifest, model, task), 2048 if manifest.method == "tfidf" else 128
    )


def fingerprint(folder: Path, manifest: Manifest) -> str:
    parts = (digest_folder(folder / WEIGHTS), manifest.method, manifest.base_revision, manifest.max_length)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:40]


def load(folder: Path, manifest: Manifest, model: Model, task: Task) -> Answerer:
    version = manifest.fingerprint[:SHORT_REVISION]
    if manifest.method == "tfidf":
        from evenmind.models.local.tfidf import Tfidf

        return Tfidf(folder / WEIGHTS, task, version)
    if manifest.method == "encoder":
        from evenmind.models.local.encoder import Encoder

        assert manifest.max_length is not None
        source = locate(WEIGHTS, folder=str(folder), revision="", where=model.where)
        return Encoder.load(source, task, manifest.max_length, version)

    from evenmind.models.local import lora

    base = locate(manifest.base, folder=str(folder), revision=manifest.base_revision, where=model.where)
    if base.revision != manifest.base_revision:
        raise EvenmindError(
            f"{model.where}: the base model {manifest.base} has changed since this adapter was trained. "
            "Restore it, or train again."
        )
    return lora.load(base, folder / WEIGHTS, model, manifest.fingerprint)


def _folder(model: Model) -> Path:
    return Path(model.folder, Path(model.trained).expanduser()).absolute()


def _check_labels(manifest: Manifest, task: Task, model: Model) -> None:
    """Labels are matched by position, so a name may change but not move."""
    learnt, asked = ([name.casefold() for name in names] for names in (manifest.labels, task.label_names))
    moved = any(name in learnt and learnt.index(name) != place for place, name in enumerate(asked))
    if manifest.kind != task.kind or len(learnt) != len(asked) or moved:
        raise EvenmindError(
            f"{model.where}: this model learnt the {manifest.kind} labels [{', '.join(manifest.labels)}], "
            f"but task '{task.name}' has the {task.kind} labels [{', '.join(task.label_names)}]. "
            "Put the labels in the same order, or train a model for this task."
        )
