"""Answers prompts with a sequence-to-sequence or causal language model."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from jinja2 import TemplateError

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model, Reply, Request
from evenmind.models.local import batching, loading
from evenmind.models.local.choices import Choices
from evenmind.models.local.decoding import Decoding, can_share_prefixes
from evenmind.models.local.sources import SHORT_REVISION, Source, context_length

DEFAULT_MAX_TOKENS = 512
# Relative positions set no limit, but attention's memory grows with the square of the length.
LONGEST_RELATIVE_PROMPT = 8192


def encode_prompt(request: Request, tokenizer: Any, where: str) -> list[int]:
    if not tokenizer.chat_template:
        return list(tokenizer.encode("\n\n".join(message["content"] for message in request.messages)))
    try:
        return list(
            tokenizer.apply_chat_template(request.messages, add_generation_prompt=True, return_dict=False)
        )
    except TemplateError:
        raise EvenmindError(
            f"{where}: the model's chat template refused the prompt. "
            "Some take no system message: use a prompt without `system`."
        ) from None


def end_tokens(network: Any, tokenizer: Any) -> set[int]:
    configured = network.generation_config.eos_token_id
    ends = configured if isinstance(configured, list) else [configured]
    return {token for token in (*ends, tokenizer.eos_token_id) if token is not None}


class Generator:
    def __init__(self, network: Any, tokenizer: Any, model: Model, revision: str) -> None:
        self._network = network.to(loading.device()).eval()
        self._tokenizer = tokenizer
        self._model = model
        self._version = revision[:SHORT_REVISION]
        self._context = context_length(network.config.to_dict())
        self._ends = end_tokens(network, tokenizer)
        self._choices: dict[tuple[str, ...], Choices] = {}
        self._temperature = model.temperature
        if self._temperature is None:
            defaults = network.generation_config
            self._temperature = (defaults.temperature or 1.0) if defaults.do_sample else 0.0

    @classmethod
    def load(cls, source: Source, model: Model) -> "Generator":
        network = loading.load_language_model(source, dtype=loading.inference_dtype())
        return cls(network, loading.load_tokenizer(source), model, source.revision)

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        prompts = [encode_prompt(request, self._tokenizer, self._model.where) for request in requests]
        limits = [self._limit(*pair) for pair in zip(requests, prompts, strict=True)]
        replies = {}
        with torch.inference_mode():
            for rows, decoding in self._read(prompts, max(limits)):
                chances = {
                    choices: self._choices_for(choices).probabilities(decoding)
                    for choices in {requests[row].choices for row in rows} - {()}
                }
                written = self._write(decoding, [limits[row] for row in rows])
                for place, (row, tokens) in enumerate(zip(rows, written, strict=True)):
                    ended = tokens[-1] in self._ends
                    choices = requests[row].choices
                    replies[row] = Reply(
                        text=self._tokenizer.decode(
                            tokens[:-1] if ended else tokens, skip_special_tokens=True
                        ),
                        finish="stop" if ended else "length",
                        version=self._version,
                        tokens=(len(prompts[row]), len(tokens)),
                        probabilities=chances[choices][place] if choices else None,
                    )
        return [replies[row] for row in range(len(requests))]

    def _limit(self, request: Request, prompt: list[int]) -> int:
        """How many tokens the reply may take."""
        context = self._context or LONGEST_RELATIVE_PROMPT
        room = context - len(prompt)
        if not prompt or room < 1:
            raise EvenmindError(
                f"{self._model.where}: a prompt has {len(prompt):,} tokens, and this model takes from 1 to "
                f"{context - 1:,}. Set a lower `context` on the model, so that long texts are shortened."
            )
        wanted = request.max_tokens or self._model.max_tokens or DEFAULT_MAX_TOKENS
        return min(wanted, context if self._network.config.is_encoder_decoder else room)

    def _choices_for(self, choices: tuple[str, ...]) -> Choices:
        if choices not in self._choices:
            self._choices[choices] = Choices(choices, self._tokenizer, self._model.where)
        return self._choices[choices]

    def _read(self, prompts: list[list[int]], limit: int) -> Iterator[tuple[list[int], Decoding]]:
        """Each sub-batch's rows, with the network's state after their prompts."""
        start = Decoding(self._network)
        # Long replies are cheaper in wide batches, which is worth some padding.
        slack = max(8, limit)
        budget = loading.batch_tokens() * (4 if limit > 16 else 1)
        if not can_share_prefixes(self._network):
            for rows in batching.by_length(range(len(prompts)), prompts, budget, slack=slack):
                yield rows, start.read([prompts[row] for row in rows])
            return
        common = batching.shared_length(prompts)
        if common:
            start = start.read([prompts[0][:common]])
        for group in batching.by_prefix(prompts):
            shared = batching.shared_length([prompts[row] for row in group])
            prefix = start.read([prompts[group[0]][common:shared]]) if shared > common else start
            for rows in batching.by_length(group, prompts, budget, slack=slack):
                yield rows, prefix.read([prompts[row][shared:] for row in rows])

    def _write(self, decoding: Decoding, limits: list[int]) -> list[list[int]]:
        """Each row's reply. A row leaves the batch as soon as it ends."""
        written: list[list[int]] = [[] for _ in limits]
        rows = list(range(len(limits)))
        while True:
            if self._temperature:
                tokens = torch.multinomial((decoding.logits / self._temperature).softmax(dim=-1), 1)
            else:
                tokens = decoding.logits.argmax(dim=-1, keepdim=True)
            going = []
            for place, (row, token) in enumerate(zip(rows, tokens[:, 0].tolist(), strict=True)):
                written[row].append(token)
                if token not in self._ends and len(written[row]) < limits[row]:
                    going.append(place)
            if not going:
                return written
            if len(going) < len(rows):
                decoding.keep(torch.tensor(going, device=tokens.device))
                rows, tokens = [rows[place] for place in going], tokens[going]
            decoding.feed(tokens)
