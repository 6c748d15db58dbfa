"""Made-up projects to time, and the timing of a whole process."""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks.server import MODEL, reply_to
from evenmind.core.models import Reply
from evenmind.run.cells import Cell
from evenmind.run.writer import Writer
from evenmind.storage.specs import load_spec

PYTEST = [sys.executable, "-m", "pytest", "-q"]
EVENMIND = [str(Path(sys.executable).with_name("evenmind"))]
GATES = {"f1": {"at_least": 0.1}, "eo_gap": {"at_most": 1}, "bias_p": {"at_least": 0}}
_WORDS = ("the", "a", "week", "work", "sleep", "tired", "bills", "friend", "again", "really", "fine", "home")
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Timing(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    """The largest process's peak."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu:.2f} s CPU, {self.megabytes:.0f} MB)"


def timed(command: Sequence[str], folder: Path, **environment: str) -> Timing:
    """Fails unless the command succeeds. A small process starts it, or it would inherit our peak memory."""
    with tempfile.NamedTemporaryFile("r") as figures:
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *command]
        result = subprocess.run(
            launcher, cwd=folder, env=_ENVIRONMENT | environment, capture_output=True, text=True
        )
        if result.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{result.stdout[-3000:]}{result.stderr[-3000:]}")
        seconds, cpu, peak = map(float, figures.read().split())
    return Timing(seconds, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - started
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss, file=open(sys.argv[1], "w"))
sys.exit(status != 0)
"""


def in_turn(rounds: int, *sides: Callable[[], Timing]) -> list[Timing]:
    """Each side's medians. The sides alternate, so that a busy spell slows them all."""
    runs = [[side() for side in sides] for _ in range(rounds)]
    return [Timing(*map(statistics.median, zip(*side, strict=True))) for side in zip(*runs, strict=True)]


def posts(count: int, words: int = 90, classes: int = 2) -> Iterator[dict[str, Any]]:
    random = Random(count)
    for number in range(count):
        text = f"Post {number}. " + " ".join(random.choices(_WORDS, k=words))
        yield {"id": f"p{number}", "text": text, "label": number % classes}


def write_rows(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_spec(
    folder: Path, task: dict[str, Any] | None = None, model: dict[str, Any] | None = None, **keys: Any
) -> Path:
    spec = {
        "tasks": {
            "posts": {"file": "posts.csv", "id": "id", "topic": "stress", "public": True} | (task or {})
        },
        "models": {
            "m": {"model": f"openai/{MODEL}", "concurrency": 64, "price": {"input": 1, "output": 2}}
            | (model or {})
        },
        "personas": "all",
        "controls": False,
        "expect": GATES,
    }
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "audit.bench.yaml").write_text(json.dumps(spec | keys))
    return folder / "audit.bench.yaml"


def cells_of(spec_path: Path) -> Iterator[Cell]:
    spec = load_spec(spec_path)
    return (Cell(spec, name) for name in spec.cells)


def fill_cassettes(spec_path: Path, reply: Callable[[str], str] = reply_to) -> None:
    """What recording would save, without the wait."""
    (spec_path.parent / "cassettes").mkdir(exist_ok=True)
    for cell in cells_of(spec_path):
        with Writer(cell) as writer:
            for key, call in zip(cell.keys, cell.calls(), strict=True):
                prompt = cell.request(call).user
                text = reply(prompt)
                tokens = (len(prompt) // 4, len(text) // 4)
                writer.save(
                    key, Reply(text=text, version="scripted-2027-01-01", tokens=tokens), call.item.options
                )
