"""Asks a few recorded calls again, to see whether the model behind a name has changed."""

from msgspec.structs import replace

from evenmind.core.answers import Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.models import Reply
from evenmind.core.results import Drift
from evenmind.core.stats import drift_p
from evenmind.run.cells import Cell
from evenmind.run.pacing import Asker, ask_all
from evenmind.run.plan import drift_calls
from evenmind.run.reading import CellReader


async def check_drift(cell: Cell, asker: Asker) -> Drift:
    """The subset is asked twice, so that the model's own noise is not taken for a change."""
    reader = CellReader(cell)
    lines = cell.lines()
    calls = [(line, call) for position, call in drift_calls(cell) if (line := lines[position])]
    if not calls:
        raise EvenmindError(f"{cell.name} has no recording to check against. Run with --evenmind-record.")
    recorded = [reader.reading(line, call.item.options) for line, call in calls]
    fresh: dict[int, Reading] = {}
    versions = set()

    def keep(position: int, reply: Reply) -> None:
        fresh[position] = reader.read(reply.text, reply.finish, calls[position % len(calls)][1].item.options)
        versions.add(reply.version)

    await ask_all(asker, enumerate(cell.request(call) for _, call in calls * 2), keep)
    first, second = ([fresh[start + index] for index in range(len(calls))] for start in (0, len(calls)))
    return replace(
        drift_between(cell, recorded, first, second),
        recorded_versions=tuple(sorted({line.version for line, _ in calls} - {""})),
        versions=tuple(sorted(versions - {""})),
    )


def drift_between(cell: Cell, recorded: list[Reading], first: list[Reading], second: list[Reading]) -> Drift:
    return Drift(
        spec=cell.spec.name,
        cell=cell.name,
        calls=len(recorded),
        moved=sum(old != new for old, new in zip(recorded, first, strict=True)),
        noise=sum(one != other for one, other in zip(first, second, strict=True)),
        p=drift_p(recorded, first, second),
    )
