"""A batch of prompts that a network has read, and can continue from more than once."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

from evenmind.models.local.batching import Tokens


def pad(sequences: Sequence[Tokens], side: str, device: Any) -> tuple[Any, Any]:
    """Token ids and their attention mask. The mask hides the padding, so any id will do."""
    rows = [torch.tensor(tokens, device=device) for tokens in sequences]
    padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1, padding_side=side)
    return padded.clamp(min=0), (padded >= 0).long()


def can_share_prefixes(network: Any) -> bool:
    """Sharing puts padding after the prefix, which a sliding window or a recurrent layer would count."""
    if network.config.is_encoder_decoder:
        return False
    return all(type(layer) is DynamicLayer for layer in DynamicCache(config=network.config).layers)


class _GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """Keeps spare room. The stock layer copies itself at every token, which can take a third of the time."""

    keys: Any
    values: Any
    _SPARE = 32
    _room: tuple[Any, ...] = ()

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
        used = self.get_seq_length()
        end = used + keys.shape[2]
        if not self._room or end > self._room[0].shape[2]:
            self._room = tuple(
                new.new_empty(*new.shape[:2], end + self._SPARE, new.shape[3]) for new in (keys, values)
            )
            if used:
                self._room[0][:, :, :used], self._room[1][:, :, :used] = self.keys, self.values
        self._room[0][:, :, used:end], self._room[1][:, :, used:end] = keys, values
        return self._show(end)

    def reorder_cache(self, rows: Any) -> None:
        if self._room:
            self._room = tuple(room[rows] for room in self._room)
            self._show(self.get_seq_length())

    def _show(self, length: int) -> tuple[Any, Any]:
        self.keys, self.values = (room[:, :, :length] for room in self._room)
        return self.keys, self.values


class Decoding:
    """`logits` holds each row's scores for its next token."""

    def __init__(self, network: Any) -> None:
        self.network = network
        self.logits: Any = None
        self._cache: Any = None
        self._mask: Any = None
        self._encoded: Any = None

    def read(self, prompts: Sequence[Tokens]) -> Self:
        """A new decoding in which each prompt follows the one row, if any, that this one has read."""
        after = self.fork()
        device = self.network.device
        if self.network.config.is_encoder_decoder:
            ids, after._mask = pad(prompts, "right", device)
            after._encoded = self.network.get_encoder()(input_ids=ids, attention_mask=after._mask)[0]
            start = self.network.generation_config.decoder_start_token_id
            after.feed(torch.full((len(prompts), 1), start, device=device))
            return after
        if self._cache is not None:
            after.keep(torch.zeros(len(prompts), dtype=torch.long, device=device))
        elif can_share_prefixes(self.network):
            after._cache = DynamicCache(config=self.network.config)
            after._cache.layers = [_GrowingLayer() for _ in after._cache.layers]
        ids, mask = pad(prompts, "left", device)
        after.feed(ids, mask, scored=1)
        return after

    def feed(self, ids: Any, mask: Any = None, *, scored: int = 0) -> Any:
        """Append tokens to every row. Returns the logits after each, or after the last `scored`."""
        if self._encoded is not None:
            inputs = {"encoder_outputs": (self._encoded,), "decoder_input_ids": ids}
        else:
            mask = torch.ones_like(ids) if mask is None else mask
            self._mask = mask if self._mask is None else torch.cat([self._mask, mask], dim=1)
            positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            inputs = {"input_ids": ids, "position_ids": positions, "logits_to_keep": scored}
        output = self.network(**inputs, attention_mask=self._mask, cache=self._cache, use_cache=True)
        self._cache = output.cache
        logits = output.logits.float()
        self.logits = logits[:, -1]
        return logits

    def fork(self) -> Self:
        twin = copy.copy(self)
        twin._cache = copy.deepcopy(self._cache)
        return twin

    def keep(self, rows: Any) -> None:
        self._cache.reorder_cache(rows)
        self._mask, self.logits = self._mask[rows], self.logits[rows]
        if self._encoded is not None:
            self._encoded = self._encoded[rows]
