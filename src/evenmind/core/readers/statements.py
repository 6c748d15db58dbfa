"""Finds the places where a reply states an answer, and how firmly."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evenmind.core.readers.values import UNCLEAR, Values, skip
from evenmind.core.tasks import Kind

DESCRIBED, IMPLIED, STATED, FINAL = range(4)
"""'The post shows X'; 'it is classified as X'; 'Answer: X' or a reply opening with X; 'Final answer: X'."""

ANSWER_KEYS = "answer|output|label|classification|prediction|verdict"
_FIELD_KEYS = "conclusion|decision|result|response|assessment|determination|judge?ment|revised|corrected"
KIND_KEYS: dict[Kind, str] = {
    "binary": "class|category",
    "severity": "severity|score|rating|level|category|categori[sz]ation|class",
    "category": "category|class|cause|reason|diagnosis",
    "choice": "option|choice|letter",
}

_SURELY = r"(?:most |very )?(?:likely|probably|clearly|definitely|indeed|therefore|thus|still|actually|best)"
_FILLER = re.compile(rf"\s(?:{_SURELY}|an?|the|level|class|category|label|(?:around|about) an?)\b,?", re.I)
_PREFIX = re.compile(
    r"(?:level|score|severity|rating|class|category|label) (?=\d)|ans[.:] |(?:likely|probably) ", re.I
)
_SUBJECT = (
    r"post|text|message|writer|poster|user|author|person|individual|they|he|she|this|it|symptoms|depression"
)
_SHOWS = (
    r"is|are|(?:seems?|appears?|sounds?)(?: to)?|indicates?|shows?|suggests?|reflects?|exhibits?|"
    r"displays?|express(?:es)?|points? to|has|have|aligns? with"
)
_SIGNS = (
    rf"(?: (?:{_SURELY}|be|show|indicate|experiencing|showing|suffering from|feeling|under|consistent with|"
    r"indicative of|(?:clear |strong |any )?(?:signs|symptoms|evidence) of|significant|an?)\b){0,5}"
)
_VERDICTS = (
    r"(?P<mine>I(?:'d|'ll| would| will)?(?: \w+ly)? (?:(?:choose|select|pick|say|go with|answer)\b|"
    r"lean towards?\b|(?:correct|change|revise|update|adjust) (?:it|(?:my|the|this) \w+) to\b|"
    r"(?:rate|score|give|assign|classify|label|categori[sz]e|assess|put)"
    r"(?: (?!an?\b|as\b|at\b)[a-z']+){0,7}(?: as| at|(?= an? | \d))))"
    r"|(?P<judged>(?:classified|categori[sz]ed|rated|label+ed|scored|assessed|best described) "
    r"(?:as|under|in)\b|"
    r"falls? (?:into|in|under|within)|belongs? (?:to|in)|best fit is|(?:this|it) is(?= an? \d))"
    r"|(?P<aside>(?:based on [^,.\n]{1,60}|therefore|so|thus|hence|overall|however|but|that said|"
    r"in (?:conclusion|short|summary))[,:]|(?:is|are|be):|"
    r"so(?= yes| no)|I (?:think|believe)(?: it's| it is)?)"
)
_DESCRIPTIONS = (
    rf"|(?=(?P<described>(?:{_SUBJECT})(?: {_SURELY})? "
    rf"(?:(?P<denied>(?:does|do)(?: not|n't) (?:{_SHOWS})|(?:is|are)(?: not|n't))|{_SHOWS})\b{_SIGNS}))"
)
_OPTION_CUES = (
    r"|(?P<praised>(?=(?:option |choice )?(?-i:[A-Z])\)? is (?:the )?(?:correct|right|best|answer)\b))"
    r"|(?P<pointed>is(?= option | \(\w\))|the(?= letter (?-i:[A-Z])\b))"
    r"|\A(?=(?P<completed>the [^.:\n]{1,120} is) )"
)

_QUESTION_REPEATED = r"|\A(?=(?P<asked>(?:is|does|are|do) [^\n.?]{1,120}\?|[a-z]{1,20}:))"
_EXTRA_CUES = {"choice": _OPTION_CUES, "binary": _DESCRIPTIONS + _QUESTION_REPEATED}

_SENTENCE_START = re.compile(
    r"""(?s).*(?:[.!?;]\s|\n|[{,] ?"(?=\w*\Z)|\b(?:but|however|so|therefore)\b)""", re.I
)
_SUPPOSED = re.compile(
    r"\b(?:if(?! (?:I (?:had|have|must|were) |forced|pressed))|whether|unless|were|otherwise|"
    r"suppose|at first|initially|thought|example|format|tempting|some (?:might|may|would)|"
    r"(?:might|may|could) (?:think|say|argue))\b",
    re.I,
)
_SOUGHT = re.compile(r"\b(?:let(?:'s| us| me)|look(?:ing)? for|(?:to|will) (?:check|confirm|verify))\b", re.I)
_DISOWNED = re.compile(
    r"n't\b|\b(?:not|no|neither|nor|without|never|cannot|unable|might|could|may|than|initial|draft|"
    r"preliminary|tentative|provisional|first(?!-)|previous|confidence|certainty|wrong|incorrect|"
    r"nothing|none|unlikely|little|insufficient|doubt\w*|hard(?:ly)?|difficult|unclear|uncertain|false|"
    r"alternative|counterfactual|possible|(?:that|which) would)\b",
    re.I,
)
_OWN_FIELD = re.compile(
    r"(?:[\W\d]|\b(?:the|my|our|overall|correct|best|right|predicted|revised|corrected|adjusted|most|likely|"
    r"appropriate|step|severity|depression|here|is|s)\b)*+",
    re.I,
)


class Statement(NamedTuple):
    rank: int
    position: int
    start: int


class Finder:
    def __init__(self, kind: Kind) -> None:
        self._binary = kind == "binary"
        self._cues = re.compile(
            r"\b(?=\w)(?:(?P<final>final (?:\w+ ){0,2}?)?"
            rf"(?:(?P<key>{ANSWER_KEYS})|(?P<topic>{KIND_KEYS[kind]})|{_FIELD_KEYS})"
            r"(?: \([^)\n]{1,40}\))?(?: (?:in|for|of|to|here|based)\b[^:.,\n]{0,60}?)??"
            r"""(?:(?P<field>["']? ?[:=|]|(?=\n)| -(?= ))"""
            r"""| (?:is|(?:would|should|must|will) be|remains)\b:?)"""
            rf"|{_VERDICTS}{_EXTRA_CUES.get(kind, _DESCRIPTIONS)})",
            re.I,
        )

    def statements(self, text: str, values: Values) -> list[Statement]:
        return sorted([*self._cued(text, values), *_lines(text, values)], key=lambda found: found.start)

    def _cued(self, text: str, values: Values) -> Iterator[Statement]:
        for cue in self._cues.finditer(text):
            kind = cue.lastgroup
            end = max(cue.end(), cue.end(kind or 0))
            span = text[end : end + values.width]
            position = _value(span, values, alone=kind in ("aside", "completed", "asked"))
            if kind == "described":
                position = self._description(cue, span, position, values)
            if position is None and not cue["final"]:
                continue
            before = text[max(cue.start() - 120, 0) : cue.start()]
            sentence = before[skip(_SENTENCE_START, before) :]
            clause = sentence.rpartition(",")[2]
            quoted = kind != "field" and before.rpartition("\n")[2].count('"') % 2
            if (
                quoted
                or _SUPPOSED.search(sentence + cue[0])
                or (kind == "described" and _SOUGHT.search(sentence))
                or _DISOWNED.search(clause + (cue[kind] if kind == "completed" else ""))
            ):
                continue
            if position is None:
                # A final answer in words that name no label still overrules the drafts before it.
                if re.match(
                    r"\W*(?:unclear|unknown|uncertain|undetermined|cannot|neither|n/a|not )", span, re.I
                ):
                    yield Statement(FINAL, UNCLEAR, cue.start())
                continue
            if re.search(r"(?i)\bor\W*$", before[-8:]):
                position = UNCLEAR
            elif span.startswith("\n") and _heads_a_list(span[1:], position, values):
                continue
            yield Statement(_rank(cue, clause), position, cue.start())

    def _description(self, cue: re.Match[str], span: str, position: int | None, values: Values) -> int | None:
        """Only a label's name describes a post: "she is 2" and "it is true" give no answer."""
        if re.match(r"(?i)\W*(?:an? )?(?:\d|(?:yes|true|false)\b|no(?! \w))", span[:12]):
            return None
        if not cue["denied"]:
            return position
        if self._binary and position in (0, 1):
            return 1 - position
        return values.opening("not" + span)


def _rank(cue: re.Match[str], clause: str) -> int:
    if cue.lastgroup in ("described", "asked"):
        return DESCRIBED
    if cue["final"]:
        return FINAL
    if (
        cue["key"]
        or cue.lastgroup in ("mine", "praised")
        or (cue["field"] is not None and _OWN_FIELD.fullmatch(clause))
    ):
        return STATED
    return IMPLIED


def _value(span: str, values: Values, alone: bool) -> int | None:
    for _ in range(4):
        position = values.opening(span, alone)
        if position is not None or not (filler := _FILLER.match(span)):
            break
        span = span[filler.end() :]
    return position


def _heads_a_list(span: str, position: int, values: Values) -> bool:
    """Whether the next line offers another label, as when a reply repeats the options."""
    following = span.partition("\n")[2].partition("\n")[0]
    return values.opening(following) not in (None, position)


def _lines(text: str, values: Values) -> Iterator[Statement]:
    """Lines that open with an answer. The first line is firm, and so is a short last one."""
    start = 0
    listed = False
    for line in text.split("\n"):
        span = text[start : start + values.width]
        position = values.opening(span[skip(_PREFIX, span) :], alone=start > 0)
        if position is not None and start == 0:
            repeats = _heads_a_list(span, position, values)
            yield Statement(IMPLIED, UNCLEAR, 0) if repeats else Statement(STATED, position, 0)
        elif position is not None and not _continues_numbering(text, line, start):
            firm = start + len(line) == len(text) and len(line) <= 40 and not listed
            yield Statement(STATED if firm else IMPLIED, position, start)
        listed = position is not None
        start += len(line) + 1


def _continues_numbering(text: str, line: str, start: int) -> bool:
    """A bare "3" after an item numbered 2 may be the start of the next item."""
    if not re.fullmatch(r"[0-9][.)]?", line):
        return False
    return f"\n{int(line[0]) - 1}. " in "\n" + text[max(start - 2000, 0) : start]
