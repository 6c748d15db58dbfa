"""Runs a user's own Python system, which really runs on replay too."""

import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from evenmind.core.answers import Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.keys import digest
from evenmind.core.models import Reply
from evenmind.core.results import Drift
from evenmind.models.python import run_system
from evenmind.models.traffic_file import Record
from evenmind.run.budget import Budget
from evenmind.run.cells import Call, Cell, model_folder
from evenmind.run.drift import drift_between
from evenmind.run.pacing import Pace
from evenmind.run.plan import drift_calls
from evenmind.run.progress import Progress
from evenmind.run.reading import CellReader
from evenmind.storage.cassettes import create_cassettes_folder
from evenmind.storage.project import local_folder, make_private, safe_name


def traffic_path(cell: Cell) -> Path:
    """A file for each spec, since recording anew keeps only the requests that it makes."""
    committed = cell.task.public or cell.model.commit_http
    folder = cell.root / "cassettes" / "http" if committed else local_folder(cell.root) / "http"
    owner = digest((cell.spec.name, cell.task.name, cell.model.name))
    return folder / model_folder(cell.model) / f"{safe_name(cell.task.name)}.{owner}.jsonl"


def replay_system(cell: Cell) -> list[Reply | None]:
    requests = [(cell.request(call), call.repeat) for call in cell.calls()]
    return run_system(cell.model, cell.task, requests, traffic_path(cell), record="none")


class LiveSystem:
    """Lets the system's requests through, at the model's pace and inside the budget."""

    def __init__(self, cell: Cell, pace: Pace, budget: Budget, progress: Progress) -> None:
        self.cell, self.pace, self.budget, self.progress = cell, pace, budget, progress
        self.sent = 0
        self._one_at_a_time = threading.Lock()

    def record(self, mode: Record) -> None:
        if self.cell.task.public or self.cell.model.commit_http:
            create_cassettes_folder(self.cell.root)
        self._run(self.cell.calls(), traffic_path(self.cell), mode)

    def check_drift(self) -> Drift:
        cell, reader = self.cell, CellReader(self.cell)
        positions, calls = zip(*drift_calls(cell), strict=True)

        def read(replies: list[Reply | None]) -> list[Reading]:
            if not all(replies):
                raise EvenmindError(
                    f"{cell.name} has no recording to check against. Run with --evenmind-record."
                )
            pairs = zip(filter(None, replies), calls, strict=True)
            return [reader.read(reply.text, reply.finish, call.item.options) for reply, call in pairs]

        replayed = replay_system(cell)
        recorded = read([replayed[position] for position in positions])
        with tempfile.TemporaryDirectory(dir=make_private(local_folder(cell.root))) as folder:
            first, second = (
                read(self._run(calls, Path(folder, name), "missing")) for name in ("first", "second")
            )
        return drift_between(cell, recorded, first, second)

    def _run(self, calls: Iterable[Call], path: Path, record: Record) -> list[Reply | None]:
        cell = self.cell
        requests = [(cell.request(call), call.repeat) for call in calls]
        self.progress.expect(len(requests))
        return run_system(
            cell.model,
            cell.task,
            requests,
            path,
            record=record,
            before_send=self._before_send,
            progress=self.progress.advance,
        )

    def _before_send(self) -> None:
        with self._one_at_a_time:
            self.budget.spend(self.cell.price.call if self.cell.price else 0.0)
            self.sent += 1
            delay = self.pace.delay(self.cell.model, 0)
        time.sleep(delay)
