"""Reads a column of labels as positions in a task's list of names."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from evenmind.core.errors import EvenmindError
from evenmind.core.tasks import fold
from evenmind.storage.tables import Table

FLAGS = {"0": 0, "no": 0, "false": 0, "1": 1, "yes": 1, "true": 1}
WHOLE_NUMBER = re.compile(r"(-?\d{1,9})(?:[.,]0{1,2})?")
ONE_WORD = re.compile(r"[\w.+/-]{1,20}", re.ASCII)
MAX_SHOWN_VALUES = 20


def label_key(value: str) -> str:
    """The form in which labels are compared: any letter case and spacing, and `1.0` as `1`."""
    key = fold(value)
    return str(int(number[1])) if (number := WHOLE_NUMBER.fullmatch(key)) else key


def read_labels(table: Table, column: str, names: Sequence[str], mapping: Mapping[str, str]) -> list[int]:
    """Reads by the mapping if there is one, else by name, else by position from 0."""
    cells = table.column(column)
    known = {label_key(name): position for position, name in enumerate(names)}
    advice = f"The labels are {', '.join(mapping or names)}. Correct the file, or the task's `labels`."
    named_by_numbers = any(map(WHOLE_NUMBER.fullmatch, known))
    if mapping:
        coded = {label_key(value): names.index(name) for value, name in mapping.items()}
        return _positions(table, column, cells, coded if named_by_numbers else known | coded, advice)
    if known.keys() == {"no", "yes"}:
        known |= {"false": known["no"], "true": known["yes"]}
    numbers = set(filter(WHOLE_NUMBER.fullmatch, map(label_key, set(cells))))
    if numbers and not named_by_numbers:
        # By position, `labels: [Yes, No]` would turn every 0 into a Yes.
        if "0" in numbers and known.get("yes") != 0:
            known |= {str(position): position for position in range(len(names))}
        else:
            first = 1 - ("0" in numbers)
            order = sorted(names, key=lambda name: FLAGS.get(fold(name), 0))
            example = ", ".join(f"{number}: {name}" for number, name in enumerate(order, first))
            cause = "Numbers count from 0 only if 0 occurs" if first else "By position, 0 would mean Yes"
            advice = f"{cause}, so say what each stands for with a mapping, such as `labels: {{{example}}}`."
    return _positions(table, column, cells, known, advice)


def read_flags(table: Table, column: str) -> list[int]:
    return _positions(table, column, table.column(column), FLAGS, "Write 0 or 1 in every row.")


def rows_error(table: Table, rows: Sequence[int], problem: str, advice: str) -> EvenmindError:
    """Names the first row with a problem, and where else to look."""
    others = ", ".join(str(table.lines[row]) for row in rows[1:6])
    more = f" and {len(rows) - 6:,} more" if len(rows) > 6 else ""
    also = f" (see also {table.unit}{'s' * (len(rows) > 2)} {others}{more})" if others else ""
    return EvenmindError(f"{table.place(rows[0])}: {problem}{also}. {advice}")


def _positions(
    table: Table, column: str, cells: list[str], known: Mapping[str, int], advice: str
) -> list[int]:
    keys = {cell: label_key(cell) for cell in set(cells)}
    positions = {cell: known[key] for cell, key in keys.items() if key in known}
    if len(positions) == len(keys):
        return [positions[cell] for cell in cells]
    rows = [row for row, cell in enumerate(cells) if cell not in positions]
    value = cells[rows[0]].strip()
    if not value:
        empty = [row for row in rows if not keys[cells[row]]]
        raise rows_error(table, empty, f"'{column}' is empty", "Give the row a label, or remove it.")
    distinct = set(keys.values())
    # The column may really hold posts or names, and even a short post is private.
    holds_labels = len(distinct) <= MAX_SHOWN_VALUES and all(
        not key or ONE_WORD.fullmatch(key) or get_close_matches(key, known, n=1, cutoff=0.85)
        for key in distinct
    )
    shown = f" '{value}'" if holds_labels else ""
    raise rows_error(table, rows, f"'{column}' has an unknown label{shown}", advice)
