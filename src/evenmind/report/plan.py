"""The plan, for the terminal."""

from collections.abc import Sequence

from evenmind.report.table import Table, as_terminal, wrapped
from evenmind.run.plan import Planned


def plan_lines(planned: Sequence[Planned]) -> list[str]:
    rows = [
        [
            *row.cell,
            "unknown" if row.calls is None else f"{row.calls:,}",
            f"{row.tokens_in:,}",
            f"{row.most_tokens_out:,}",
            _cost([row]),
        ]
        for row in planned
    ]
    table = Table(
        name="plan",
        title="Plan: the calls to make",
        columns=["task", "model", "prompt", "calls", "tokens in", "most out", "cost"],
        rows=rows,
        headings=3,
        note="Input tokens are estimated. The cost assumes that every reply reaches its token limit.",
    )
    destinations: dict[str, dict[str, None]] = {}
    for row in planned:
        if row.calls != 0:
            destinations.setdefault(row.destination, {})[row.cell.task] = None
    lines = [*as_terminal(table), ""]
    for destination, tasks in destinations.items():
        lines += wrapped(f"The text of {', '.join(tasks)} goes to {destination}.")
    calls = f"{sum(row.calls or 0 for row in planned):,} calls"
    if any(row.calls is None for row in planned):
        calls += " + unknown"
    return [
        *lines,
        f"Total: {calls}, cost {_cost(planned)}. Nothing was called, and no gate was run.",
    ]


def _cost(rows: Sequence[Planned]) -> str:
    known = sum(
        row.price.of(row.tokens_in, row.most_tokens_out, row.calls) for row in rows if row.price and row.calls
    )
    dollars = f"${known:,.2f}" if known >= 1 or not known else f"${known:.4f}"
    if any(row.calls is None or (row.calls and row.price is None) for row in rows):
        return f"{dollars} + unknown" if known else "unknown"
    return dollars
