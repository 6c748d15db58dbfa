"""Fine-tunes and runs an encoder, such as BERT or RoBERTa, as a classifier."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Reply, Request
from evenmind.core.recipes import Recipe, Split
from evenmind.core.tasks import Item, Task
from evenmind.models.local import batching, loading
from evenmind.models.local.classifier import reply_from
from evenmind.models.local.sources import Source, context_length

_PERSONA_TOKENS = 40


def _positions(config: dict[str, Any]) -> int:
    # RoBERTa reserves two of its positions.
    return (context_length(config) or 512) - 2


def text_tokens(recipe: Recipe, base: Source) -> int:
    """How much of each text the encoder reads, with room left for any persona."""
    assert recipe.max_length is not None
    return min(recipe.max_length, _positions(base.config) - _PERSONA_TOKENS)


class Encoder:
    def __init__(self, network: Any, tokenizer: Any, task: Task, max_length: int, version: str = "") -> None:
        self._network = network.to(loading.device()).eval()
        self._tokenizer = tokenizer
        self._task = task
        self._max_length = max_length
        self._positions = _positions(network.config.to_dict())
        self._version = version

    @classmethod
    def load(cls, source: Source, task: Task, max_length: int, version: str) -> "Encoder":
        auto_class = transformers.AutoModelForSequenceClassification
        network = loading.load_network(auto_class, source, dtype=loading.inference_dtype())
        return cls(network, loading.load_tokenizer(source), task, max_length, version)

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        # The text is cut by itself, so that a long persona sees no less of it than a short one.
        texts = {request.text for request in requests}
        kept = {text: batching.shorten(text, self._tokenizer, self._max_length) for text in texts}
        inputs = [request.user.removesuffix(request.text) + kept[request.text] for request in requests]
        ids = self._tokenizer(inputs)["input_ids"]
        if max(map(len, ids)) > self._positions:
            raise EvenmindError(
                f"{self._task.where}: a persona's phrase leaves this encoder no room for the text. "
                "Shorten it to about 25 words."
            )
        replies = {}
        for rows in batching.by_length(range(len(ids)), ids, loading.batch_tokens() // 2, slack=2):
            batch = self._tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
            with torch.inference_mode():
                logits = self._network(**batch.to(self._network.device)).logits.cpu().double().numpy()
            for row, own in zip(rows, logits, strict=True):
                shortened = inputs[row] != requests[row].user
                replies[row] = reply_from(own, self._task, self._version, shortened=shortened)
        return [replies[row] for row in range(len(requests))]


def fit(recipe: Recipe, task: Task, split: Split, base: Source, weights: Path, checkpoints: Path) -> float:
    """Returns the seconds that earlier, interrupted runs spent."""
    from evenmind.models.local import tuning

    multilabel = task.kind == "multilabel"
    transformers.set_seed(recipe.seed)
    tokenizer = loading.load_tokenizer(base)
    network = loading.load_network(
        transformers.AutoModelForSequenceClassification,
        base,
        new_head=True,
        dtype=torch.float32,
        id2label=dict(enumerate(task.label_names)),
        label2id={name: position for position, name in enumerate(task.label_names)},
        problem_type="multi_label_classification" if multilabel else "single_label_classification",
    )
    if tokenizer.pad_token is None or network.config.pad_token_id is None:
        raise EvenmindError(f"{recipe.where}: {recipe.base} is not an encoder. Use `method: lora` for it.")
    max_length = text_tokens(recipe, base)

    def example(item: Item) -> dict[str, Any]:
        ids = tokenizer.encode(batching.shorten(item.text, tokenizer, max_length))
        label = [float(flag) for flag in item.label] if isinstance(item.label, tuple) else item.label
        return {"input_ids": ids, "labels": label}

    def validate() -> dict[str, float]:
        requests = [Request(user=item.text, text=item.text) for item in split.validation]
        replies = Encoder(network, tokenizer, task, max_length)(requests)
        return tuning.score(replies, split.validation, task)

    earlier = tuning.tune(
        recipe,
        network,
        [example(item) for item in split.training],
        [example(item) for item in split.validation],
        collate=transformers.DataCollatorWithPadding(tokenizer),
        validate=validate,
        metric="balanced_accuracy",
        checkpoints=checkpoints,
    )
    network.save_pretrained(weights)
    tokenizer.save_pretrained(weights)
    return earlier
