"""Tells a file's columns apart: the text, the labels, the options, and those to leave alone."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from evenmind.core.checks import MAX_LABELS
from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import fold
from evenmind.run.starter import vocabulary as known
from evenmind.run.starter.wishes import Unclear, Wishes, listed
from evenmind.storage.formats import JSON
from evenmind.storage.labels import FLAGS, WHOLE_NUMBER, label_key
from evenmind.storage.tables import MAX_SHOWN_NAME, Table

USUAL_LABELS = 30
_OPTION = re.compile(r"(?:(?:option|opt|op|choice|answer)[ _-]?[a-j0-9]|[a-j])")
_SENTENCE_END = re.compile(r"\w[.!?]+$")
_BRIEF_NAME = re.compile(r"[\w-]{1,40}( [\w-]{1,20})?")


def is_short(name: str) -> bool:
    """Whether it could be a label or a column's name. Anything longer may be a post."""
    return len(name) <= (MAX_SHOWN_NAME if name.isascii() else 24) and len(name.split()) <= 5


class Column:
    def __init__(self, name: str, cells: list[str]) -> None:
        self.name = name
        self.words = known.words(name)
        self._counts = Counter(cell.strip() for cell in cells if cell.strip())
        self._filled = self._counts.total()
        if len(self._counts) <= USUAL_LABELS:
            self._drop_typos()

    def _drop_typos(self) -> None:
        """A stray word among yes and no is no third label. Loading the spec will name its row."""
        strays = [cell for cell in self._counts if label_key(cell) not in FLAGS]
        few = sum(map(self._counts.__getitem__, strays)) <= min(3, self._filled // 20)
        if few and not any(map(WHOLE_NUMBER.fullmatch, strays)):
            for cell in strays:
                del self._counts[cell]

    def named(self, *vocabularies: Sequence[str] | frozenset[str] | dict[str, str]) -> bool:
        return any(word in vocabulary for word in self.words for vocabulary in vocabularies)

    @cached_property
    def values(self) -> dict[str, str]:
        """The commonest spelling of each value, by the form in which labels are compared."""
        spellings: dict[str, str] = {}
        for cell, _ in self._counts.most_common():
            key = label_key(cell)
            spellings.setdefault(key, " ".join(cell.split()) if key == fold(cell) else key)
        return spellings

    @property
    def repeats(self) -> bool:
        return len(self._counts) < self._filled

    @property
    def is_identifier(self) -> bool:
        return (
            bool(self.words)
            and self.words[-1] in known.IDENTIFIER
            and not self.named(known.LABEL, known.CATEGORY, known.TOPICS)
        )

    @property
    def is_named_text(self) -> bool:
        return bool(self.words) and self.words[-1] in known.TEXT

    @property
    def is_flag(self) -> bool:
        return 0 < len(self._counts) <= USUAL_LABELS and self.values.keys() <= FLAGS.keys()

    @property
    def is_scale(self) -> bool:
        return self.is_flag or bool(known.binary_order(self.values) or known.scale_order(self.values))

    def holds_labels(self, most: int) -> bool:
        """Only then may its values be shown: they are few and short, and they recur or are well known."""
        if not 0 < len(self._counts) <= most * 4 or len(self.values) > most:
            return False
        coded = all(re.fullmatch(r"-?\d{1,2}|[a-j]", key) for key in self.values)
        if self.is_scale or (coded and (self.repeats or self.named(known.LABEL, known.LEVEL))):
            return True
        once = sum(count == 1 for count in self._counts.values())
        brief = all(is_short(value) and not _SENTENCE_END.search(value) for value in self._counts)
        return brief and once * 2 <= self._filled and not self.is_named_text

    @cached_property
    def holds_text(self) -> bool:
        if self.is_identifier or not self._filled or self.holds_labels(USUAL_LABELS):
            return False
        sample = " ".join(cell[:200] for cell in list(self._counts)[:200])
        cells = min(len(self._counts), 200)
        wordy = len(sample.split()) >= 3 * cells or (not sample.isascii() and len(sample) > 12 * cells)
        return sum(map(str.isalpha, sample)) * 2 > len(sample) and (wordy or self.is_named_text)


class Columns:
    def __init__(self, table: Table, wishes: Wishes) -> None:
        self._table = table
        self._wishes = wishes
        self.all = [
            Column(name, [row[position] for row in table.rows])
            for position, name in enumerate(table.columns)
            if name
        ]
        self._check_header()

    def _check_header(self) -> None:
        """Without a header the first row passes for one, and its post would be printed as a name."""
        usual = known.TEXT | known.LABEL | known.LEVEL | known.IDENTIFIER | known.CATEGORY
        recurring = [column for column in self.all if label_key(column.name) in column.values]
        if self._table.path.suffix.lower() in (*JSON, ".parquet") or (
            self._wishes.text and self._has(self._wishes.text)
        ):
            return
        # "No" and "y" are usual names, and usual labels too.
        names = [each for each in self.all if each.words and each not in recurring and len(each.name) > 2]
        if any(set(column.words) <= usual for column in names):
            return
        if recurring or not all(column.words and _BRIEF_NAME.fullmatch(column.name) for column in self.all):
            raise Unclear(
                "text",
                f"{self._table.path}: the first row may be data, not a header. If so, add a header such as "
                "`text,label`. If it is a header, which column holds the messages?",
                "COLUMN",
            )

    def _has(self, typed: str) -> bool:
        return self._table.has(typed) or all(map(self._table.has, listed(typed) or [typed]))

    def _typed(self, typed: str) -> list[Column]:
        names = [typed] if self._table.has(typed) else listed(typed) or [typed]
        for name in names:
            self._table.column(name)
        return [column for name in names for column in self.all if fold(column.name) == fold(name)]

    def options(self) -> list[Column]:
        if self._wishes.options:
            return self._typed(self._wishes.options)
        found = [each for each in self.all if _OPTION.fullmatch(fold(each.name)) and not each.is_flag]
        if len(found) > 1 and self._wishes.kind in ("", "choice"):
            return sorted(found, key=lambda column: fold(column.name))
        if self._wishes.kind == "choice":
            raise Unclear(
                "options", f"{self._table.path}: which columns hold the options, in order?", "a,b,c,d"
            )
        return []

    def text(self, taken: Sequence[Column]) -> list[Column]:
        if self._wishes.text:
            return self._typed(self._wishes.text)
        taken = [*taken, *(self._typed(self._wishes.label) if self._wishes.label else ())]
        found = [column for column in self.all if column.holds_text and column not in taken]
        found = [column for column in found if column.is_named_text] or found
        if len(found) != 1:
            raise self._which("text", "holds the messages", found)
        return found

    def label(self, taken: Sequence[Column]) -> list[Column]:
        if self._wishes.label:
            return self._chosen_labels(taken)
        found = [
            column
            for column in self.all
            if column not in taken
            and column.holds_labels(USUAL_LABELS)
            and not (column.is_identifier or column.named(known.DEMOGRAPHIC, known.BOOKKEEPING))
        ]
        flags = [column for column in found if column.is_flag]
        if self._wishes.kind == "multilabel" and flags:
            return flags
        found = [column for column in found if len(column.values) > 1] or found
        named = [each for each in found if each.named(known.LABEL, known.LEVEL, known.CATEGORY, known.TOPICS)]
        if len(named) == 1 and not known.topic_in(named[0].name) and named[0].named(known.LABEL):
            return named
        several = len(flags) > 2 or (len(flags) == 2 and set(flags) == set(named))
        if several and set(named) <= set(flags) and not self._wishes.kind:
            if not any(column.named(known.LABEL) and not known.topic_in(column.name) for column in flags):
                return flags
        elif len(named) == 1 and not any(column.is_scale for column in found if column not in named):
            return named
        if len(found) != 1:
            hint = " (for a multilabel task, name several with commas)" if len(flags) > 1 else ""
            raise self._which("label", f"holds the right answers{hint}", found)
        return found

    def _chosen_labels(self, taken: Sequence[Column]) -> list[Column]:
        chosen = self._typed(self._wishes.label)
        for column in chosen:
            if column in taken or not (self._wishes.labels or column.holds_labels(MAX_LABELS)):
                raise EvenmindError(
                    f"{self._table.path}: '{column.name}' does not look like labels, which are a few short "
                    "values that recur. Choose another --label, or list its values with --labels."
                )
        return chosen

    def _which(self, field: str, role: str, candidates: Sequence[Column]) -> Unclear:
        names = [column.name for column in candidates or self.all if is_short(column.name)][:USUAL_LABELS]
        among = f" {'It could be' if candidates else 'There are'}: {', '.join(names)}." if names else ""
        example = shlex.quote(names[0]) if candidates and names else "COLUMN"
        return Unclear(field, f"{self._table.path}: which column {role}?{among}", example)
