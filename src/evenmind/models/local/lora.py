"""Trains a low-rank adapter to give the reply that a prompt asks for, and loads one."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from msgspec.structs import replace

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Request
from evenmind.core.prompts import Wording
from evenmind.core.recipes import Recipe, Split
from evenmind.core.tasks import Item
from evenmind.models.local import batching, loading, tuning
from evenmind.models.local.decoding import pad
from evenmind.models.local.generator import Generator, encode_prompt
from evenmind.models.local.sources import Source, context_length
from evenmind.models.local.tuning import Example

_NO_LOSS = -100


def load(base: Source, weights: Path, model: Model, fingerprint: str) -> Generator:
    dtype = loading.inference_dtype()
    adapted = peft.PeftModel.from_pretrained(loading.load_language_model(base, dtype=dtype), str(weights))
    # Merging is faster, but in bfloat16 it would round a small update away.
    if dtype == torch.float32:
        adapted.merge_adapter()
    return Generator(adapted.get_base_model(), loading.load_tokenizer(base), model, fingerprint)


def fit(
    recipe: Recipe, wording: Wording, split: Split, base: Source, weights: Path, checkpoints: Path
) -> float:
    """Returns the seconds that earlier, interrupted runs spent."""
    transformers.set_seed(recipe.seed)
    task = wording.task
    tokenizer = loading.load_tokenizer(base)
    seq2seq = bool(base.config.get("is_encoder_decoder"))
    context = context_length(base.config)

    def request(item: Item) -> Request:
        assert recipe.max_length is not None
        return wording.request(replace(item, text=batching.shorten(item.text, tokenizer, recipe.max_length)))

    def example(item: Item) -> Example:
        prompt = encode_prompt(request(item), tokenizer, recipe.where)
        reply = [
            *tokenizer.encode(wording.reply(item.label), add_special_tokens=False),
            tokenizer.eos_token_id,
        ]
        ids = prompt if seq2seq else prompt + reply
        if context and len(ids) > context:
            raise EvenmindError(
                f"{recipe.where}: a prompt has {len(ids):,} tokens and the base takes {context:,}. "
                "Lower 'max_length'."
            )
        return {"input_ids": ids, "labels": reply}

    def validate() -> dict[str, float]:
        # The likeliest label shows progress even before the model has learnt the reply's format.
        requests = [
            replace(request(item), choices=wording.choices, max_tokens=1) for item in split.validation
        ]
        generator = Generator(network.get_base_model(), tokenizer, Model(where=recipe.where), "")
        return tuning.score(generator(requests), split.validation, task)

    training, validation = ([example(item) for item in part] for part in (split.training, split.validation))
    network = _adapt(recipe, base, seq2seq)
    metric = {"multilabel": "loss", "severity": "mae"}.get(task.kind, "balanced_accuracy")
    earlier = tuning.tune(
        recipe,
        network,
        training,
        validation,
        collate=_collate_seq2seq if seq2seq else _collate_causal,
        validate=None if metric == "loss" else validate,
        metric=metric,
        checkpoints=checkpoints,
    )
    network.save_pretrained(str(weights), save_embedding_layers=False)
    return earlier


def _adapt(recipe: Recipe, base: Source, seq2seq: bool) -> Any:
    assert recipe.rank is not None
    possible = loading.device().type == "cuda" and find_spec("bitsandbytes") is not None
    if recipe.four_bit and not possible:
        raise EvenmindError(
            f"{recipe.where}: 'four_bit' needs a CUDA GPU and `pip install bitsandbytes`. "
            "Remove it to train at full precision."
        )
    dtype = loading.inference_dtype()
    if possible and recipe.four_bit is not False:
        print("Loading the base in 4 bits.")
        quantization = transformers.BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
        )
        network = loading.load_language_model(base, dtype=dtype, quantization_config=quantization)
        network = peft.prepare_model_for_kbit_training(network)
    else:
        network = loading.load_language_model(base, dtype=dtype)
    config = peft.LoraConfig(
        task_type="SEQ_2_SEQ_LM" if seq2seq else "CAUSAL_LM",
        r=recipe.rank,
        lora_alpha=2 * recipe.rank,
        target_modules="all-linear",
    )
    return peft.get_peft_model(network, config)


def _collate(examples: list[Example], side: str) -> Example:
    ids, mask = pad([example["input_ids"] for example in examples], side, "cpu")
    labels, scored = pad([example["labels"] for example in examples], side, "cpu")
    labels = labels.masked_fill(scored == 0, _NO_LOSS)
    return {"input_ids": ids, "attention_mask": mask, "labels": labels, "use_cache": False}


def _collate_seq2seq(examples: list[Example]) -> Example:
    return _collate(examples, "right")


def _collate_causal(examples: list[Example]) -> Example:
    """Replies line up on the right, so logits are computed for them alone and not for the prompts."""
    batch = _collate(examples, "left")
    labels = torch.nn.functional.pad(batch["labels"], (1, 0), value=_NO_LOSS)
    positions = (batch["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)
    return batch | {"labels": labels, "position_ids": positions, "logits_to_keep": labels.shape[1]}
