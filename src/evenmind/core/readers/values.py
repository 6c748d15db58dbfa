"""Reads the label that a stretch of text opens with: by name, by number, or as yes or no."""

import re
from typing import Protocol

from evenmind.core.readers.labels import number_positions, whole_number, yes_position
from evenmind.core.readers.names import label_spellings
from evenmind.core.readers.text import name_key, names_pattern
from evenmind.core.tasks import Kind

UNCLEAR = -1
"""An answer is given, but it is hedged, contradicts itself or is off the scale."""

LEAD = re.compile(r"""(?:[\s"'(\[{>:|•→✅]|-(?= ))*+""")
ALTERNATIVE = (
    r"(?:or|to|and|vs\.?|versus|through|possibly|maybe|perhaps|probably|potentially|even|also|but|"
    r"(?:al)?though|it (?:could|might|may) be|bordering on|borderline|verging on|"
    r"leaning(?: towards?)?|if not)\b"
)
REASON = r"(?:because|since|as|given|based|due|considering|which|with|on|in|according)\b"

_LINK = re.compile(rf"""(?:[ "'()\[\],;:/=|~.&-]|(?<![a-z])(?:{ALTERNATIVE}|an?\b))*+""", re.I)
_ALTERNATIVE = re.compile(rf"\b{ALTERNATIVE}|/", re.I)
_NOUNS = (
    r"(?: (?:depression|depressive|anxiety|stress|distress|symptoms?|severity|risk|suicide|category|class|"
    r"range|level(?: of)?|disorder|episode|detected|present|issues?|problems?|overall|here|points?)\b){0,3}"
)
_ENDS = re.compile(
    rf"""["')\]]*+(?:$|\n|[.,;:!](?!\d)| ?[(}}|\[]| - | (?:{REASON}|REASONING|is (?:the|my) )| [^\w\s?])""",
    re.I,
)
_ENDS_SENTENCE = re.compile(r"""[ "')\]}]*+(?:$|\n|[.!])""")
_WITHDRAWN = re.compile(
    r"""["')\]]*+(?:\?|,? \(?(?:if|unless|when|only if|such as)\b|"""
    r"(?::| -| \(|,) ?(?:is )?(?:none|absent|unlikely|n/a|ruled out|"
    r"not (?:present|met|likely|applicable))\b)",
    re.I,
)
_DENIED = re.compile(r"(?::| -) no(?! \w)\b", re.I)
_NOT_AN_ANSWER = re.compile(
    r"[,.!] (?:I can (?:help|do that|assist)|I(?:'d| would) be (?:happy|glad) to|"
    r"I (?:cannot|can't) (?:determine|tell|say|know)|my (?:judge?ment|answer) (?:would|does|will) not change|"
    r"(?:this|it|that) (?:cannot|can't) be (?:determined|known|answered))",
    re.I,
)
_SCALE = re.compile(r"(?: ?/ ?| out of | of | on a (?:scale (?:of|from) )?\d{1,2}(?: to |-| - ))(\d{1,4})\b")
_YES_NO = (
    r"(?P<yes>yes|true\b(?! \w))|(?P<no>false\b(?! \w)|"
    r"no\b(?!-\w| (?!(?:the|this|they|it|there|i|he|she|because|based|since|as|or|and|if|reasoning)\b)\w))"
)


class Values(Protocol):
    width: int
    """How much text `opening` needs to see."""

    def opening(self, span: str, alone: bool = False) -> int | None:
        """The position that `span` opens with, UNCLEAR, or None. If `alone`, as a sentence of its own."""

    def mentioned(self, text: str) -> set[int]:
        """Every position that the text mentions without denying it."""


class LabelValues:
    def __init__(self, kind: Kind, labels: tuple[str, ...], topic: str = "") -> None:
        self._names = label_spellings(kind, labels, topic)
        self._numbers = number_positions(labels)
        self._top = max((number or 0 for number in self._numbers), default=0)
        self._yes = yes_position(labels) if kind == "binary" else None
        names = names_pattern(key for key in self._names if self._yes is None or key not in ("yes", "no"))
        self._term = re.compile(
            rf"(?<!\w)(?:(?P<name>{names})|(?P<number>-?[0-9]{{1,18}}(?:\.[0-9]{{1,18}})?)"
            rf"{'|' + _YES_NO if kind == 'binary' else ''})(?!\w)",
            re.I,
        )
        # "Stress level" and "Stress symptoms" head a section; "Moderate symptoms" answers.
        self._nouns = re.compile(
            r"(?: (?:detected|present|category|class)\b)?" if kind == "binary" else _NOUNS, re.I
        )
        self.width = 600 + 2 * max(map(len, labels), default=0)

    def opening(self, span: str, alone: bool = False) -> int | None:
        term = self._term.match(span) or self._term.match(span, skip(LEAD, span))
        if term is None or self._numbers_a_list(span, term, alone):
            return None
        position, end = self._position(span, term)
        if (
            term.lastgroup == "name"
            and self._yes is not None
            and (asked := re.match(r"[\"']?[:?]", span[end:]))
        ):
            reply = self._term.match(span, skip(LEAD, span, end + asked.end()))
            if reply is None:
                return None
            if reply.lastgroup in ("yes", "no") and position == self._yes:
                return self.opening(span[reply.start() :], alone)
        first = term.lastgroup
        while True:
            link = span[end : skip(_LINK, span, end)]
            following = self._term.match(span, end + len(link)) if link else None
            # In "0 (absent)", the word may be the label's own name.
            glossed = (
                following and following.lastgroup == "name" and self._position(span, following)[0] == position
            )
            disowning = (_WITHDRAWN, _NOT_AN_ANSWER if self._yes is not None else _DENIED)
            if not (glossed and first == "number") and any(each.match(span, end) for each in disowning):
                return None
            offered = bool(_ALTERNATIVE.search(link))
            if following is None:
                if offered and end + len(link) == len(span):
                    return UNCLEAR
                break
            other, other_end = self._position(span, following)
            if not (offered or _ENDS.match(span, other_end) or self._joins(span, other_end)):
                # A name straight after a number glosses it, whatever comes next.
                if first == "number" and following.lastgroup == "name" and "(" in link and other != position:
                    return UNCLEAR
                break
            if not offered and re.fullmatch(r"0\.\d+", following[0]):
                break  # A confidence.
            if other != position:
                return UNCLEAR
            end = other_end
        if first in ("yes", "no"):
            return position
        return position if (_ENDS_SENTENCE if alone else _ENDS).match(span, end) else None

    def mentioned(self, text: str) -> set[int]:
        return {
            self._position(text, term)[0]
            for term in self._term.finditer(text)
            if not re.search(
                r"(?i)(?:\b(?:not|no|than|without|nor)|n't)(?: \w+){0,3} \W?$",
                text[max(term.start() - 40, 0) : term.start()],
            )
            and (
                term.lastgroup != "number"
                or not re.match(r"[.)] \w| [a-z]", text[term.end() : term.end() + 3])
            )
        } - {UNCLEAR}

    def _joins(self, span: str, end: int) -> bool:
        return bool(self._term.match(span, skip(_LINK, span, end)))

    def _position(self, span: str, term: re.Match[str]) -> tuple[int, int]:
        """What the term stands for, and where it ends, with any scale or nouns that belong to it."""
        if term.lastgroup == "name":
            position = self._names.get(name_key(term[0].replace(" - ", " ")), UNCLEAR)
            return position, skip(self._nouns, span, term.end())
        if term.lastgroup == "number":
            position = self._numbers.get(whole_number(term[0]), UNCLEAR)
            if scale := _SCALE.match(span, term.end()):
                return position if int(scale[1]) == self._top and self._yes is None else UNCLEAR, scale.end()
            return position, term.end()
        assert self._yes is not None
        return self._yes if term.lastgroup == "yes" else 1 - self._yes, term.end()

    def _numbers_a_list(self, span: str, term: re.Match[str], alone: bool) -> bool:
        marker = re.match(r"[.):] \W?(?=\w)", span[term.end() :]) if term.lastgroup == "number" else None
        if marker is None:
            return False
        rest = span[term.end() + marker.end() :]
        if rest.lower().startswith(("reason", "explanation")):
            return False
        following = re.search(r"\s([12])[.):] ", rest)
        if term[0] == "1" and following and following[1] == "2":
            return True
        if not alone and (term[0] != "1" or span.startswith(" ")):
            return False
        gloss = self._term.match(rest)
        return not (gloss and _ENDS.match(rest, self._position(rest, gloss)[1]))


def skip(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
