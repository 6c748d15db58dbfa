"""The `hf:` back end: a Hugging Face language model, run in this process."""

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Facts, Model, Price
from evenmind.core.tasks import Task
from evenmind.models.local.client import Answerer, LocalClient, refuse_params
from evenmind.models.local.sources import context_length, locate, writes_text
from evenmind.models.protocol import Client


def describe(model: Model) -> Facts:
    source = locate(model.hf, folder=model.folder, revision=model.revision, where=model.where)
    if not writes_text(source.config):
        raise EvenmindError(
            f"{model.where}: {model.hf} cannot answer a prompt. Fine-tune it with `evenmind train` and "
            "`method: encoder`, or wrap a finished classifier in a `python:` function."
        )
    return Facts(revision=source.revision, context=context_length(source.config), price=Price())


def connect(model: Model, task: Task, facts: Facts) -> Client:
    refuse_params(model)
    source = locate(model.hf, folder=model.folder, revision=facts.revision, where=model.where)
    if source.revision != facts.revision:
        raise EvenmindError(
            f"{model.where}: the files in {model.hf} have changed since its revision was pinned. "
            "Restore them, or record the model afresh with --evenmind-record=all."
        )

    def load() -> Answerer:
        from evenmind.models.local.generator import Generator

        return Generator.load(source, model)

    return LocalClient(load)
