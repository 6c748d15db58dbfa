"""The default reader for multilabel tasks: a yes or no for every label, or a list of those that apply."""

import re
from functools import lru_cache

from evenmind.core.answers import Reading
from evenmind.core.readers.refusal import is_refusal
from evenmind.core.readers.statements import ANSWER_KEYS
from evenmind.core.readers.text import name_key, names_pattern, plain, unambiguous
from evenmind.core.readers.values import UNCLEAR, LabelValues

_KEY = rf"(?:{ANSWER_KEYS}|value|present|applies)"
_FIELD = re.compile(rf"""[\s{{"'-]*+{_KEY}["']? ?:""", re.I)
_LATER_FIELD = re.compile(r"""(?:\n|[.;,] )[-" ]{0,3}(?:output|answer)"?:""", re.I)
_IN_WORDS = re.compile(
    r"""[\s"]*+(?:(present|applies)|absent|not present|does not apply)"?(?:$|[\n.,;]| [-(|])""", re.I
)
_LEFT_OUT = r"(?:\b(?:not?|absent|missing|excluded|irrelevant|inapplicable)\b|n't)"
_LIST_INTRO = re.compile(
    rf"""\A(?![^:\n]{{0,100}}{_LEFT_OUT})[^:\n]{{0,80}}"""
    rf"""\b(?:{ANSWER_KEYS}|labels|categories|causes|stressors|apply|are|is)["']?:|"""
    rf"\Athe (?:(?!{_LEFT_OUT})\w+ ){{1,4}}(?:are|is) ",
    re.I,
)
_LIST_END = re.compile(r"""[\s"'\]}).,;]*+(?:\Z|(?:reasoning|reason|explanation)["']?:)""", re.I)
_LATER_REASONING = re.compile(r"\n(?:reasoning|reason|explanation):", re.I)
# Without the marks that could make a label's name in it a heading.
_REASONING_LINE = re.compile(
    r"\n[*-]*+ ?(?:REASONING|Reasoning)\**+:(?:[^\n:=|?<~\\–—：-]++|(?<=\w)-(?=\w))*+(?=\n|\Z)"
)
_ANSWER_LINE = re.compile(r"[^:]++:[* ]*+(?:[01](?: \((?:Yes|No)\))?|Yes|No)[* ]*+")
_SEPARATOR = re.compile(r"""(?:[\s,;|&+/"'\[\]{}•.-]|\band\b|(?<=\n)\d{1,2}[.)]|\A1[.)])*+""", re.I)
_NONE = re.compile(r"""[\s"']*+(?:none(?: of (?:the above|these|them))?(?: appl(?:y|ies))?|\[ ?\])""", re.I)


class MultilabelParser:
    def __init__(self, labels: tuple[str, ...]) -> None:
        self._count = len(labels)
        self._names = unambiguous((name_key(plain(label)), position) for position, label in enumerate(labels))
        self._flags = LabelValues("binary", ("No", "Yes"))
        names = names_pattern(self._names)
        self._name = re.compile(rf"{names}(?!\w)", re.I)
        self._heading = re.compile(
            r"""(?:^|(?<=[;,.:|{"'(-]))[^\w\n]{0,4}?(?:\d{1,2}[.)] )?"""
            rf"(?:(?P<name>{names})|label (?P<number>\d{{1,3}})(?:(?: \(|: | - )(?P<gloss>{names})\)?)?)"
            r"""(?: \([a-z ]{1,20}\))?["']?(?: ?[:=|?]| -(?= )|$)""",
            re.I | re.M,
        )
        self._line = lru_cache(maxsize=4096)(self._answer_line)

    def __call__(self, text: str, cut: bool, options: tuple[str, ...]) -> Reading | None:
        if (usual := self._line_by_line(text)) is not None:
            return usual
        text = plain(text)
        flags = self._stated(text)
        if not flags:
            listed = self._listed(text, cut)
            return "refused" if listed is None and is_refusal(text) else listed
        if set(flags) != set(range(self._count)) or any(found not in ({0}, {1}) for found in flags.values()):
            return None
        return tuple(flags[position].pop() for position in range(self._count))

    def _line_by_line(self, text: str) -> tuple[int, ...] | None:
        """The format that the prompts ask for, whose answer lines recur and are read once."""
        flags: dict[int, int] = {}
        for line in filter(None, _REASONING_LINE.sub("", text).split("\n")):
            found = self._line(line) if len(line) <= 80 else None
            if found is None or flags.setdefault(*found) != found[1]:
                return None
        return (
            tuple(flags[position] for position in range(self._count)) if len(flags) == self._count else None
        )

    def _answer_line(self, line: str) -> tuple[int, int] | None:
        stated = self._stated(plain(line)) if _ANSWER_LINE.fullmatch(line) else {}
        if len(stated) != 1:
            return None
        ((position, (flag, *others)),) = stated.items()
        return (position, flag) if 0 <= position < self._count and flag in (0, 1) and not others else None

    def _position(self, name: str) -> int:
        return self._names.get(name_key(name.replace(" - ", " ")), UNCLEAR)

    def _stated(self, text: str) -> dict[int, set[int]]:
        """What the reply says under each label's heading."""
        headings = list(self._heading.finditer(text))
        ends = [heading.start() for heading in headings[1:]] + [len(text)]
        flags: dict[int, set[int]] = {}
        for heading, end in zip(headings, ends, strict=False):
            flag = self._flag(text[heading.end() : end])
            if flag is None:
                continue
            position = self._position(heading["name"]) if heading["name"] else int(heading["number"]) - 1
            if heading["gloss"] and self._position(heading["gloss"]) != position:
                position = UNCLEAR
            flags.setdefault(position, set()).add(flag)
        return flags

    def _flag(self, section: str) -> int | None:
        if field := _FIELD.match(section):
            section = section[field.end() :]
        if words := _IN_WORDS.match(section):
            return int(bool(words[1]))
        flag = self._flags.opening(section[: self._flags.width])
        if flag is None and (field := _LATER_FIELD.search(section)):
            return self._flags.opening(section[field.end() : field.end() + self._flags.width])
        return flag

    def _listed(self, text: str, cut: bool) -> tuple[int, ...] | None:
        chosen: set[int] = set()
        for candidate in (text, _LIST_INTRO.sub("", text, count=1)):
            chosen, end = set(), 0
            while (gap := _SEPARATOR.match(candidate, end)) and (
                name := self._name.match(candidate, gap.end())
            ):
                chosen.add(self._position(name[0]))
                end = name.end()
            if not chosen and (none := _NONE.match(candidate)):
                end = none.end()
            closed = _LIST_END.match(candidate, end) if end else None
            if closed and _LATER_REASONING.search(candidate, closed.end()):
                return None  # The list goes on, with a reason for each label.
            # A list that was cut off may have had more to come.
            if closed and UNCLEAR not in chosen and not (cut and chosen and not closed[0].endswith(":")):
                return tuple(int(position in chosen) for position in range(self._count))
        return None
