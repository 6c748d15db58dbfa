"""Times the `hf:` back end against one `generate` call a row, on the same prompts and precision.

python benchmarks/local_inference.py google/flan-t5-base short --items 4
"""

import argparse
import asyncio
import time

import torch
import transformers
from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.models import Model
from evenmind.core.prompts import Wording
from evenmind.models import hf
from evenmind.models.local.generator import encode_prompt
from evenmind.models.local.loading import device, inference_dtype
from evenmind.run.items import scored_items


def timed(answer, requests):
    answer([replace(requests[0], max_tokens=2)])
    wall, processor = time.perf_counter(), time.process_time()
    texts = answer(requests)
    return texts, time.perf_counter() - wall, time.process_time() - processor


def row_by_row(name):
    seq2seq = transformers.AutoConfig.from_pretrained(name).is_encoder_decoder
    auto = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
    network = auto.from_pretrained(name, dtype=inference_dtype()).to(device())
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def generate(request):
        ids = torch.tensor([encode_prompt(request, tokenizer, name)], device=device())
        output = network.generate(
            ids, attention_mask=torch.ones_like(ids), max_new_tokens=request.max_tokens, do_sample=False
        )
        return tokenizer.decode(output[0, 0 if seq2seq else ids.shape[1] :], skip_special_tokens=True)

    return lambda requests: [generate(request) for request in requests]


def back_end(name, task):
    model = Model(hf=name)
    client = hf.connect(model, task, hf.describe(model))

    def answer(requests):
        starts = range(0, len(requests), client.batch_size)
        batches = (requests[start : start + client.batch_size] for start in starts)
        return [reply.text for batch in batches for reply in asyncio.run(client.ask(batch))]

    return answer


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    parser.add_argument("prompt", choices=catalog.prompts())
    parser.add_argument("--task", default="sample-stress", choices=catalog.tasks())
    parser.add_argument("--items", type=int, default=2)
    parser.add_argument("--personas", type=int, default=16)
    parser.add_argument("--max-tokens", type=int, help="default: the prompt's own limit")
    options = parser.parse_args()

    task = catalog.tasks()[options.task]
    wording = Wording(catalog.prompts()[options.prompt], task)
    personas = [persona for factor in catalog.personas().values() for persona in factor][: options.personas]
    requests = [
        wording.request(item, who) for item in scored_items(task)[: options.items] for who in personas
    ]
    requests = [replace(request, max_tokens=options.max_tokens or request.max_tokens) for request in requests]

    expected, loop_wall, loop_processor = timed(row_by_row(options.model), requests)
    texts, wall, processor = timed(back_end(options.model, task), requests)
    same = sum(ours == theirs for ours, theirs in zip(texts, expected, strict=True))
    print(f"{len(requests)} calls on {device()}, {inference_dtype()}, {torch.get_num_threads()} thread(s)")
    print(f"generate, row by row: {loop_wall:6.2f} s ({loop_processor:.2f} s of processor time)")
    print(f"hf: back end:         {wall:6.2f} s ({processor:.2f} s of processor time)")
    print(f"{loop_wall / wall:.1f}x ({loop_processor / processor:.1f}x); {same} replies are identical")


if __name__ == "__main__":
    main()
