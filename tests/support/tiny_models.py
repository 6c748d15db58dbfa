"""Randomly initialised models of real architectures, small enough to train in a second."""

import asyncio
import csv
import random

CALM = ["calm", "rested", "sunny"]
TENSE = ["tense", "worried", "swamped"]
FILLER = ["the", "day", "was", "and", "very", "then", "we", "felt"]
WORDS = [*CALM, *TENSE, *FILLER, "As", "a", "nurse", ",", "Yes", "yes", "No", "no", "OUTPUT", ":", *"0123"]
CHAT = "{% for m in messages %}<s> {{ m.content }} </s> {% endfor %}<s>"


def save_tiny(architecture, folder):
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {word: index for index, word in enumerate(["<pad>", "</s>", "<s>", "<unk>", *WORDS])}
    words = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    if template := {"t5": "$A </s>", "bert": "<s> $A </s>"}.get(architecture):
        words.post_processor = processors.TemplateProcessing(
            template, special_tokens=[("</s>", 1), ("<s>", 2)]
        )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", eos_token="</s>", bos_token="<s>", unk_token="<unk>"
    )
    ids = {"vocab_size": len(vocabulary), "pad_token_id": 0, "eos_token_id": 1}
    size = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "max_position_embeddings": 160,
        "initializer_range": 0.2,
    }
    causal = ids | size | {"num_key_value_heads": 2}
    transformers.set_seed(0)
    if architecture == "t5":
        shape = {"d_model": 32, "d_ff": 64, "d_kv": 16, "num_layers": 2, "num_heads": 2, "dropout_rate": 0.0}
        config = transformers.T5Config(
            **ids, **shape, decoder_start_token_id=0, feed_forward_proj="gated-gelu"
        )
        network = transformers.T5ForConditionalGeneration(config)
    elif architecture == "bert":
        network = transformers.BertForMaskedLM(transformers.BertConfig(**ids, **size))
    elif architecture == "sliding":
        network = transformers.MistralForCausalLM(transformers.MistralConfig(**causal, sliding_window=12))
    else:
        network = transformers.LlamaForCausalLM(transformers.LlamaConfig(**causal))
        tokenizer.chat_template = CHAT
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def write_rows(path, count, seed):
    """Distinct messages in which one word gives every label away."""
    chance = random.Random(seed)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["text", "label", "level", "worried"])
        for row in range(count):
            cue = (TENSE if row % 2 else CALM)[row // 2 % 3]
            text = " ".join([cue, *chance.choices(FILLER, k=chance.randint(2, 6)), f"n{seed}x{row}"])
            rows.writerow([text, row % 2, row % 2 + (cue == "swamped"), int(cue == "worried")])


def ask(backend, model, task, requests):
    async def run():
        client = backend.connect(model, task, backend.describe(model))
        try:
            return await client.ask(requests)
        finally:
            await client.close()

    return asyncio.run(run())
