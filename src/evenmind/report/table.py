"""A table of formatted text, and its forms: terminal, Markdown, CSV and LaTeX."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from evenmind.core.stats.results import Estimate

WIDTH = 80
_LONGEST_HEADING = 34
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?%?")


class Table(Struct, frozen=True, kw_only=True):
    name: str
    """For its files and its anchor."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    headings: int = 1
    """How many of the first columns name the row."""
    note: str = ""


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def with_interval(estimate: Estimate | None) -> str:
    if estimate is None or estimate.value is None:
        return "" if estimate is None else "undefined"
    # A standard deviation of rates is often under 0.01.
    digits = 3 if estimate.metric == "eo" else 2
    value, low, high = (number(each, digits) for each in (estimate.value, estimate.low, estimate.high))
    return value if estimate.low is None else f"{value} [{low}, {high}]"


def wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
    )


def as_terminal(table: Table, most_rows: int | None = None, most_blocks: int | None = None) -> Iterator[str]:
    """Columns that do not fit go on in a further block."""
    rows = [table.columns, *table.rows[:most_rows]]
    names = _align([row[: table.headings] for row in rows])
    names = [clip(name, WIDTH - _LONGEST_HEADING + 8) for name in names]
    blocks = [names]
    for column in range(table.headings, len(table.columns)):
        cells = [clip(row[column], WIDTH - len(names[0]) - 2) for row in rows]
        width = max(map(len, cells))
        if len(blocks[-1][0]) + 2 + width > WIDTH:
            blocks.append(names)
        blocks[-1] = [f"{line}  {cell:>{width}}" for line, cell in zip(blocks[-1], cells, strict=True)]
    yield ""
    yield from wrapped(table.title)
    for block in blocks[:most_blocks]:
        yield from (
            line.rstrip() for line, name in zip(block, names, strict=True) if line.strip() != name.strip()
        )
    if len(rows) <= len(table.rows) or len(blocks) > (most_blocks or len(blocks)):
        yield "(cut short; --evenmind-report=DIR writes it all)"
    yield from wrapped(table.note)


def _align(rows: Sequence[Sequence[str]]) -> list[str]:
    columns = [[clip(cell, _LONGEST_HEADING) for cell in column] for column in zip(*rows, strict=True)]
    widths = [max(map(len, column)) for column in columns]
    return ["  ".join(map(str.ljust, row, widths)) for row in zip(*columns, strict=True)]


def clip(text: str, width: int, mark: str = "~") -> str:
    """From the middle, since names tend to differ at both ends."""
    return text if len(text) <= width else f"{text[: (width - 1) // 2]}{mark}{text[-(width // 2) :]}"


def markdown_text(text: str) -> str:
    text = re.sub(r"([\\`*|~$]|\](?=\()|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;")


def as_markdown(table: Table) -> str:
    rule = [":--" if column < table.headings else "--:" for column in range(len(table.columns))]
    header, *body = ([markdown_text(cell) for cell in row] for row in (table.columns, *table.rows))
    grid = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
    return f"## {markdown_text(table.title)}\n\n{grid}\n" + (
        f"\n{markdown_text(table.note)}\n" if table.note else ""
    )


def spreadsheet_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    risky = cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")) and cell != "-"
    return f"'{cell}" if risky and not _NUMBER.fullmatch(cell) else cell


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def as_csv(table: Table) -> bytes:
    return csv_bytes(map(spreadsheet_text, row) for row in (table.columns, *table.rows))


def as_latex(table: Table) -> str:
    import pandas as pd

    style = pd.DataFrame(list(table.rows), columns=list(table.columns)).style.hide(axis="index")
    style = style.format(escape="latex").format_index(escape="latex", axis="columns")
    alignment = "l" * table.headings + "r" * (len(table.columns) - table.headings)
    return style.to_latex(column_format=alignment, hrules=True)
