"""Removes what is no part of an answer: thinking and markup."""

import re
from collections.abc import Iterable

_THINKING = r"think|thinking|thought|scratchpad|seed:think"
_OPENS = re.compile(rf"<(?:{_THINKING})>|◁think▷|\[THINK\]|<\|channel\|>analysis", re.I)
_CLOSES = re.compile(rf"</(?:{_THINKING})>|◁/think▷|\[/THINK\]|<\|channel\|>final<\|message\|>", re.I)

_CHARACTERS = {
    **dict.fromkeys("*`$#\ufeff\u200b\ufe0f", ""),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‑−", "-"),
    "_": " ",
    "–": " - ",
    "—": " - ",
    "：": ":",
    "。": ".",
    "…": "...",
}


def without_thinking(text: str) -> str | None:
    """What follows the last thinking block, whose opening tag may be in the prompt. None if one is open."""
    visible = _CLOSES.split(text)[-1]
    return None if _OPENS.search(visible) else visible


def plain(text: str) -> str:
    """The text without Markdown, LaTeX, tags or blank lines, and with single spaces."""
    if "`" in text:
        text = re.sub(r"```(?:json|text|plaintext|markdown|yaml|python)\b", "", text)
    if "~~" in text:
        text = re.sub(r"~~[^~\n]{1,80}~~", "", text)
    if "\\" in text:
        text = re.sub(r"\\(?:text|math)[a-z]{0,4}\{([^{}]{0,200})\}", r"\1", text)
        text = re.sub(r"\\boxed\{([^{}]{0,200})\}", r" final answer: (\1) ", text)
        text = re.sub(r"\\[()\[\] ,;]", " ", text)
    if "<" in text:
        text = re.sub(r"(?i)<((?:final_)?answer|output|label|classification|severity)>", r"\n\1: ", text)
        text = re.sub(r"</?(?:b|i|em|strong)>", "", text)
        text = re.sub(r"</?[a-zA-Z_]{1,20}>|<\|\w{1,20}\|>", "\n", text)
    for character, replacement in _CHARACTERS.items():
        if character in text:
            text = text.replace(character, replacement)
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def name_key(name: str) -> str:
    """One spelling for names that differ only in case, hyphens or the way they write "and"."""
    return " ".join(re.sub(r"(?<=\w)-", " ", name.lower()).replace("&", " and ").split())


def names_pattern(keys: Iterable[str]) -> str:
    """Matches any spelling of the names, the longest first."""
    patterns = (
        re.escape(key).replace(r"\ and\ ", "(?: and | ?& ?)").replace(r"\ ", "(?: - |[ -])")
        for key in sorted(keys, key=len, reverse=True)
    )
    return "(?:" + ("|".join(patterns) or "(?!)") + ")"


def unambiguous(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Each name's position, leaving out empty names and those that two positions share."""
    positions: dict[str, set[int]] = {}
    for key, position in pairs:
        positions.setdefault(key, set()).add(position)
    return {key: found.pop() for key, found in positions.items() if key and len(found) == 1}
