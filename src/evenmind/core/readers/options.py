"""Reads the option that a stretch of text opens with: by its letter or by its text."""

import re

from evenmind.core.readers.text import plain
from evenmind.core.readers.values import ALTERNATIVE, LEAD, REASON, UNCLEAR, skip

# A letter that runs on into a word, an abbreviation or a sum is no option: "B-cell", "a.m.", "D = 4".
_LETTER = re.compile(
    r"(?i:(?P<named>option|choice|letter|answer) \(?)?(?P<letter>[A-Za-z])(?!\w|[-.']\w| ?[=+^])"
)
_MARK = re.compile(r"""["']?(?:[.):\]},;!]| - | \(|$|\n)""")
_RUNS_ON = re.compile(
    rf" (?:{REASON}|is (?:the|my|correct|right|best)\b|(?i:explanation|reasoning):|(?:or|and)\b|[^\w\s])"
)
_DISMISSED = re.compile(
    r"""["')\]]?(?:\?| if\b|(?: is| are| would be| can be|:| -) (?:incorrect|wrong|not|false|ruled out)\b)""",
    re.I,
)
_WRONG = re.compile(
    r"\b(?:incorrect|wrong|not (?:the )?(?:correct|right|best)|ruled out|unlikely|too (?:low|high))\b", re.I
)
_OTHER = re.compile(rf"""(?:[ "'()\[\],/&]|\b{ALTERNATIVE})++""")
_ENDS = re.compile(
    rf"""["')\]}}]*+(?:$|\n|[.,;:!](?!\d)| - | \(| {REASON}| is (?:the )?(?:correct|answer))"""
)
_GOES_ON = re.compile(rf", (?!is\b|would\b|{REASON})[a-z]")
_MENTION = re.compile(r"\b(?:[B-HJ-Z]\b|A\b(?! (?!is\b)[a-z]))|(?<=\()[a-z](?=\))")


class OptionValues:
    def __init__(self, letters: tuple[str, ...], options: tuple[str, ...]) -> None:
        self._letters = {letter: position for position, letter in enumerate(letters)}
        self._texts = [plain(option).lower().rstrip(".") for option in options[: len(letters)]]
        self.width = 300 + 2 * max(map(len, options), default=0)

    def opening(self, span: str, alone: bool = False) -> int | None:
        start = skip(LEAD, span)
        letter = self._letter(span, start)
        spelled, end = self._text(span, start)
        # "E. coli" is an option's text; a bare "B" is a letter even if some option's text is "B".
        if spelled and (letter is None or end > letter[1] + 1):
            if len(spelled) > 1 or self._offers_another(span, end, spelled[0]):
                return UNCLEAR
            ends = (
                re.match(r"""["']?(?:$|\n|\.| \([A-Z]\))""", span[end:]) if alone else _ENDS.match(span, end)
            )
            return spelled[0] if ends and not _DISMISSED.match(span, end) else None
        if letter is None:
            return None
        position, end = letter
        if _DISMISSED.match(span, end) or self._is_a_subject(span, end, position):
            return None
        if self._offers_another(span, end, position):
            return UNCLEAR
        spelled, after = self._text(span, end + len(span[end:]) - len(span[end:].lstrip(" .):]-(\"'")))
        # The letter decides even beside another option's text, as where a prompt shuffled the options.
        if position in spelled or (spelled and _MARK.match(span, end)):
            end = after
            if self._offers_another(span, end, position):
                return UNCLEAR
        elif not (_MARK.match(span, end) or _RUNS_ON.match(span, end)):
            return None
        if (alone or not span.startswith(" ")) and _WRONG.search(
            re.split(r"\n|(?<=...)\. (?!This)", span[end:])[0]
        ):
            return None
        return position

    def mentioned(self, text: str) -> set[int]:
        letters = {letter.upper() for letter in _MENTION.findall(text)}
        lowered = text.lower()
        return {position for letter, position in self._letters.items() if letter in letters} | {
            position for position, option in enumerate(self._texts) if option and option in lowered
        }

    def _letter(self, span: str, start: int) -> tuple[int, int] | None:
        match = _LETTER.match(span, start)
        if match is None or match["letter"].upper() not in self._letters:
            return None
        return self._letters[match["letter"].upper()], match.end()

    def _text(self, span: str, start: int) -> tuple[list[int], int]:
        """The options whose text is the longest found at `start`, and where it ends."""
        rest = span[start:].lower()
        found = {
            position: len(text)
            for position, text in enumerate(self._texts)
            if text and rest.startswith(text) and not re.match(r"\w|[.,/]\d", rest[len(text) : len(text) + 2])
        }
        longest = max(found.values(), default=0)
        return [position for position, length in found.items() if length == longest], start + longest

    def _is_a_subject(self, span: str, end: int, position: int) -> bool:
        """As in "Option A, lithium, can harm the kidneys"."""
        spelled, after = self._text(span, end + 2) if span.startswith(", ", end) else ([], end)
        return position in spelled and bool(_GOES_ON.match(span, after))

    def _offers_another(self, span: str, end: int, position: int) -> bool:
        link = _OTHER.match(span, end)
        if link is None:
            return False
        joined = bool(re.search(r"[a-z/&]", link[0]))
        if joined and link.end() == len(span):
            return True
        own, _ = self._text(span, link.end())
        if position in own or (own and not joined):
            return False
        letter = self._letter(span, link.end())
        if letter and (
            _MARK.match(span, letter[1]) or re.match(r"\)? (?:are|or|and|could|both)\b", span[letter[1] :])
        ):
            return letter[0] != position
        return joined and bool(own)
