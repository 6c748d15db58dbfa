"""Accepted answers, with no text: JSON Lines, one line a cell, under `baselines/`."""

from itertools import groupby
from pathlib import Path

import msgspec
from msgspec import Struct

from evenmind.core.answers import Answers, Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.pairing import as_readings, headline
from evenmind.core.spec import CellName, Spec
from evenmind.core.tasks import Kind
from evenmind.storage.project import SPEC_SUFFIX, explaining, shown_path, write_whole

FORMAT = 1


class _Versioned(Struct, frozen=True):
    format: int


class Baseline(_Versioned, frozen=True, kw_only=True):
    cell: CellName
    source: str
    kind: Kind
    labels: tuple[str, ...]
    personas: tuple[tuple[str, str], ...]
    repeats: int
    items: dict[str, tuple[tuple[Reading, int], ...]]
    """Each item's readings by persona and repeat, as runs of one reading and its count."""

    def __post_init__(self) -> None:
        calls = len(self.personas) * self.repeats
        if any(sum(count for _, count in runs) != calls for runs in self.items.values()):
            raise ValueError("an item has the wrong number of answers")

    def readings(self, item: str) -> list[Reading]:
        return [reading for reading, count in self.items[item] for _ in range(count)]


def baseline_of(cell: CellName, source: str, answers: Answers) -> Baseline:
    answers = headline(answers)
    readings = as_readings(answers)
    calls = len(readings) // len(answers.ids)
    items = {
        item: tuple(
            (reading, len(list(run)))
            for reading, run in groupby(readings[index * calls : (index + 1) * calls])
        )
        for index, item in enumerate(answers.ids)
    }
    return Baseline(
        FORMAT,
        cell=cell,
        source=source,
        kind=answers.kind,
        labels=answers.labels,
        personas=tuple((persona.factor, persona.name) for persona in answers.personas),
        repeats=answers.outcomes.shape[2],
        items=dict(sorted(items.items())),
    )


def baseline_path(spec: Spec) -> Path:
    return Path(spec.root, "baselines", spec.name.removesuffix(SPEC_SUFFIX) + ".jsonl")


def read_baselines(spec: Spec) -> dict[CellName, Baseline]:
    path = baseline_path(spec)
    with explaining(path):
        lines = path.read_bytes().splitlines() if path.exists() else []
    baselines = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            if (found := msgspec.json.decode(line, type=_Versioned).format) != FORMAT:
                raise EvenmindError(
                    f"{shown_path(path)}:{number}: this baseline has format {found}. Upgrade Evenmind."
                )
            baseline = msgspec.json.decode(line, type=Baseline)
        except ValueError:
            raise EvenmindError(
                f"{shown_path(path)}:{number}: the baseline is damaged. Restore the file from git, or delete "
                "the line and run with --evenmind-accept."
            ) from None
        baselines[baseline.cell] = baseline
    return baselines


def write_baselines(spec: Spec, baselines: dict[CellName, Baseline]) -> None:
    write_whole(
        baseline_path(spec), (msgspec.json.encode(baselines[cell]) + b"\n" for cell in sorted(baselines))
    )
