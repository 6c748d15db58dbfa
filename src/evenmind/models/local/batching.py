"""Cuts and groups token sequences, so that little is spent on padding or on a shared beginning."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

Tokens = Sequence[int]

# Below this, a group of its own costs more in small batches than its prefix saves.
_WORTH_SHARING = 32


def by_length(
    rows: Iterable[int], sequences: Sequence[Tokens], budget: int, *, slack: int = 8
) -> Iterator[list[int]]:
    """Batches of at most `budget` padded tokens. A row is padded by `slack` or an eighth at most."""
    batch: list[int] = []
    longest = 0
    for row in sorted(rows, key=lambda row: -len(sequences[row])):
        padding = longest - len(sequences[row])
        if batch and (padding > max(slack, longest // 8) or longest * (len(batch) + 1) > budget):
            yield batch
            batch = []
        if not batch:
            longest = len(sequences[row])
        batch.append(row)
    if batch:
        yield batch


def shared_length(sequences: Sequence[Tokens]) -> int:
    """The length of the common prefix, less one token where that would leave a sequence empty."""
    most = min(map(len, sequences)) - 1
    columns = enumerate(zip(*sequences, strict=False))
    return next((position for position, tokens in columns if len(set(tokens)) > 1), most)


def by_prefix(sequences: Sequence[Tokens]) -> list[list[int]]:
    """Groups of rows that share much more than all rows do, such as one post; then all the other rows."""
    enough = shared_length(sequences) + _WORTH_SHARING
    alike: dict[tuple[int, ...], list[int]] = {}
    for row, tokens in enumerate(sequences):
        alike.setdefault(tuple(tokens[:enough]), []).append(row)
    groups = [rows for rows in alike.values() if len(rows) > 1]
    others = [rows[0] for rows in alike.values() if len(rows) == 1]
    return [*groups, others] if others else groups


def shorten(text: str, tokenizer: Any, tokens: int) -> str:
    """The text up to the end of its first `tokens` tokens."""
    spans = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    return text if len(spans) <= tokens else text[: spans[tokens - 1][1]]
