"""Removes what is no part of an answer: thinking and markup."""

import re

_THINKING = r"think|thinking|thought|scratchpad|seed:think"
_OPENS = re.compile(rf"<(?:{_THINKING})>|\[THINK\]|<\|channel\|>analysis", re.I)
_CLOSES = re.compile(rf"</(?:{_THINKING})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.I)


def without_thinking(text: str) -> str | None:
    """What follows the last thinking block, whose opening tag may be in the prompt. None if one never ends."""
    visible = _CLOSES.split(text)[-1]
    return None if _OPENS.search(visible) else visible
