"""What the end of a run prints and writes."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evenmind.core.results import Recording, Run
from evenmind.core.spec import CellName, Spec
from evenmind.report.github import report_to_github
from evenmind.report.terminal import spending, summary
from evenmind.run.regression import accept

if TYPE_CHECKING:
    from evenmind.run.plan import Planned


def conclude(run: Run, chosen: Sequence[tuple[Spec, CellName]], options: Namespace) -> Iterator[str]:
    """Yields lines as it goes, so that the tables are shown even if a file cannot be written."""
    yield from summary(run)
    yield from report_to_github(run)
    specs = {spec.name: spec for spec, _ in chosen}
    if options.evenmind_accept:
        yield from _accept(run, chosen, specs)
    if options.evenmind_report:
        from evenmind.report.files import write_report
        from evenmind.run.items import texts_to_show

        folder = Path(options.evenmind_report)
        write_report(run, folder, texts_to_show(specs, run.cells, private=options.evenmind_show_text))
        yield f"\nReport: {folder / 'report.html'}"


def _accept(run: Run, chosen: Sequence[tuple[Spec, CellName]], specs: dict[str, Spec]) -> Iterator[str]:
    yield ""
    if run.recording and run.recording.problems:
        yield "Not accepted: the recording is incomplete."
        return
    for name, spec in specs.items():
        if results := [result for result in run.cells if result.spec == name]:
            yield from accept(spec, results)
    complete = {(result.spec, result.cell) for result in run.cells}
    for spec, cell in chosen:
        if (spec.name, cell) not in complete:
            yield f"Not accepted: {cell} in {spec.name} is incomplete."


def show_plan(rows: Sequence["Planned"]) -> list[str]:
    from evenmind.report.plan import plan_lines

    return plan_lines(rows)


def show_shard(recording: Recording, number: int, count: int) -> list[str]:
    state = "is not finished" if recording.problems else "is recorded"
    return [
        spending(recording),
        f"Shard {number} of {count} {state}. No gate was run: when every shard is done, run",
        "`evenmind cassettes merge`, then pytest.",
    ]
