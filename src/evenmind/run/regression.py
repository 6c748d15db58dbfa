"""Sets a cell beside its baseline, and saves new baselines."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evenmind.core.answers import Answers, Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.pairing import as_arrays, headline, only_items, share_right
from evenmind.core.results import CellResult
from evenmind.core.spec import Spec
from evenmind.storage.baselines import Baseline, baseline_of, baseline_path, read_baselines, write_baselines
from evenmind.storage.project import shown_path

FEWEST_SHARED = 20
_ACCEPT = "Run with --evenmind-accept to save this run as the baseline."


def beside_baseline(answers: Answers, baseline: Baseline | None) -> tuple[Answers, Answers]:
    """Today's answers and the baseline's, on the items that they share, both with today's labels."""
    if baseline is None:
        raise EvenmindError(f"this cell has no baseline. {_ACCEPT}")
    new = headline(answers)
    if baseline.kind != new.kind or set(baseline.labels) != set(new.labels):
        raise EvenmindError(f"the baseline has other labels ({', '.join(baseline.labels)}). {_ACCEPT}")
    columns = {persona: index for index, persona in enumerate(baseline.personas)}
    if any((persona.factor, persona.name) not in columns for persona in new.personas):
        raise EvenmindError(f"the baseline was saved with other personas. {_ACCEPT}")
    shared = [position for position, item in enumerate(new.ids) if item in baseline.items]
    smaller, larger = sorted((len(new.ids), len(baseline.items)))
    if len(shared) < (needed := max((smaller + 1) // 2, min(FEWEST_SHARED, larger))):
        raise EvenmindError(
            f"this run ({len(new.ids):,} items) and the baseline ({len(baseline.items):,}) share only "
            f"{len(shared):,} items, and {needed:,} are needed. {_ACCEPT}"
        )
    new = only_items(new, shared)
    calls = [
        columns[persona.factor, persona.name] * baseline.repeats + repeat
        for persona in new.personas
        for repeat in range(baseline.repeats)
    ]
    readings = [saved[call] for saved in map(baseline.readings, new.ids) for call in calls]
    today = {reading: _in_todays_order(reading, baseline.labels, new.labels) for reading in set(readings)}
    shape = (len(new.ids), len(new.personas), baseline.repeats)
    predicted, outcomes = as_arrays([today[reading] for reading in readings], shape, new.truth.shape[1])
    return new, replace(new, predicted=predicted, outcomes=outcomes, probabilities=None)


def _in_todays_order(reading: Reading, before: tuple[str, ...], today: tuple[str, ...]) -> Reading:
    if isinstance(reading, tuple):
        return tuple(reading[before.index(label)] for label in today)
    return reading if isinstance(reading, str) else today.index(before[reading])


def accept(spec: Spec, results: Sequence[CellResult]) -> Iterator[str]:
    """Save these cells, keep the others, and say what changed."""
    baselines = read_baselines(spec)
    changes = []
    for result in results:
        before = baselines.get(result.cell)
        baselines[result.cell] = baseline_of(result.cell, result.provenance.source, result.answers)
        changes.append(f"  {result.cell}: {_change(result, before, baselines[result.cell])}")
    write_baselines(spec, baselines)
    yield f"Saved {shown_path(baseline_path(spec))}"
    yield from changes


def _change(result: CellResult, before: Baseline | None, after: Baseline) -> str:
    if before is None:
        return f"new, {len(after.items):,} items"
    if before == after:
        return "unchanged"
    try:
        new, old = beside_baseline(result.answers, before)
    except EvenmindError:
        return f"replaced a baseline of other items, personas or labels; {len(after.items):,} items"
    now, then = share_right(new), share_right(old)
    swapped = f"; {before.source} is now {after.source}" if before.source != after.source else ""
    return (
        f"{(now < then).sum():,} items worse and {(now > then).sum():,} better of {len(new.ids):,} shared; "
        f"accuracy {then.mean():.2f} to {now.mean():.2f}{swapped}"
    )
