"""Trains from a recipe file on small, learnable data, and asks the result."""

import yaml

from evenmind.core.models import Model
from evenmind.core.prompts import NO_PROMPT, Wording
from evenmind.core.readers import make_reader
from evenmind.models import trained
from evenmind.run.items import scored_items
from evenmind.run.train import train
from evenmind.storage.specs import load_recipe
from tests.support.tiny_models import ask, write_rows

FILES = {"file": "test.csv", "train": "train.csv", "topic": "stress"}
TASKS = {
    "binary": FILES,
    "severity": FILES | {"kind": "severity", "label": "level", "labels": ["low", "middle", "high"]},
    "multilabel": FILES | {"kind": "multilabel", "label": ["label", "worried"]},
}


def run_recipe(folder, kind="binary", **settings):
    """Returns the trained model and its task."""
    if not (folder / "train.csv").exists():
        write_rows(folder / "train.csv", 120, seed=1)
    write_rows(folder / "test.csv", 24, seed=2)
    recipe = {"task": TASKS[kind], "method": "tfidf", "output": "out"} | settings
    path = folder / "recipe.yaml"
    path.write_text(yaml.safe_dump(recipe))
    train(path)
    return Model(trained=recipe["output"], folder=str(folder), where="spec:1"), load_recipe(path).task


def accuracy(model, task, prompt=NO_PROMPT):
    items = scored_items(task)
    replies = ask(trained, model, task, [Wording(prompt, task).request(item) for item in items])
    read = make_reader("robust", task.kind, task.label_names)
    pairs = zip(replies, items, strict=True)
    return sum(read(reply.text, reply.finish, ()) == item.label for reply, item in pairs) / len(items)
