"""How likely a reply is to begin with each of a few strings."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch

from evenmind.core.errors import EvenmindError
from evenmind.models.local.decoding import Decoding

Spelling = tuple[int, ...]


def _begins(tokens: Spelling, start: Spelling) -> bool:
    return len(tokens) > len(start) and tokens[: len(start)] == start


def _spell(choice: str, tokenizer: Any) -> set[Spelling]:
    def tokens(text: str) -> Spelling:
        return tuple(tokenizer.encode(text, add_special_tokens=False))

    written = {tokens(choice), tokens(f" {choice}")}
    # A lone "a" is more often an article than option A.
    cases = (choice.lower(), choice.capitalize(), choice.upper()) if len(choice) > 1 else ()
    recased = {tokens(space + case) for case in cases for space in ("", " ")}
    # A spelling that falls into more pieces is rare, and would cost a pass of its own.
    longest = max(map(len, written))
    return written | {each for each in recased if len(each) <= longest and tokenizer.unk_token_id not in each}


class Choices:
    def __init__(self, choices: Sequence[str], tokenizer: Any, where: str) -> None:
        spellings = [_spell(choice, tokenizer) - {()} for choice in choices]
        uses = Counter(spelling for own in spellings for spelling in own)
        self._spellings = [sorted(spelling for spelling in own if uses[spelling] == 1) for own in spellings]
        for choice, own in zip(choices, self._spellings, strict=True):
            if not own:
                raise EvenmindError(
                    f"{where}: this model's vocabulary cannot tell '{choice}' from another label. "
                    "Rename the label, or turn `probabilities` off."
                )
        self._all = sorted(spelling for own in self._spellings for spelling in own)
        stems = {spelling[:-1] for spelling in self._all}
        self._stems = sorted(stem for stem in stems if not any(_begins(other, stem) for other in stems))

    def probabilities(self, decoding: Decoding) -> list[tuple[float, ...]]:
        """For each row, one probability a choice, summing to 1. Leaves `decoding` as it was."""
        begins_with = self._chances(decoding)
        # A reply counts for the longest spelling that it begins with: "10" is not also "1".
        own: dict[Spelling, Any] = {}
        for spelling in sorted(self._all, key=len, reverse=True):
            longer = sum(chance for other, chance in own.items() if _begins(other, spelling))
            own[spelling] = (begins_with[spelling] - longer).clamp(min=torch.finfo(torch.float64).tiny)
        totals = torch.stack([sum(own[each] for each in spellings) for spellings in self._spellings], dim=1)
        return [tuple(row) for row in (totals / totals.sum(dim=1, keepdim=True)).tolist()]

    def _chances(self, decoding: Decoding) -> dict[Spelling, Any]:
        chances = {}
        for stem in self._stems:
            logits = decoding.logits[:, None]
            if stem:
                ids = torch.tensor([stem], device=logits.device).expand(len(logits), -1)
                logits = torch.cat([logits, decoding.fork().feed(ids)], dim=1)
            steps = logits.log_softmax(dim=-1)
            for spelling in self._all:
                if stem[: len(spelling) - 1] == spelling[:-1]:
                    path = steps[:, list(range(len(spelling))), list(spelling)]
                    chances[spelling] = path.cpu().double().sum(dim=1).exp()
        return chances
