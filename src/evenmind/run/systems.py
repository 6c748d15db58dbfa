"""Runs a user's own Python system, which really runs on replay too."""

import threading
import time
from pathlib import Path

from evenmind.core.keys import digest
from evenmind.core.models import Reply
from evenmind.models.python import run_system
from evenmind.run.budget import Budget
from evenmind.run.cells import Cell, model_folder
from evenmind.run.pacing import Pace
from evenmind.run.plan import Mode
from evenmind.run.progress import Progress
from evenmind.storage.cassettes import create_cassettes_folder
from evenmind.storage.project import local_folder, safe_name


def traffic_path(cell: Cell) -> Path:
    """A file for each spec, since recording anew keeps only the requests that it makes."""
    committed = cell.task.public or cell.model.commit_http
    folder = cell.root / "cassettes" / "http" if committed else local_folder(cell.root) / "http"
    owner = digest((cell.spec.name, cell.task.name, cell.model.name))
    return folder / model_folder(cell.model) / f"{safe_name(cell.task.name)}.{owner}.jsonl"


def replay_system(cell: Cell) -> list[Reply | None]:
    requests = [(cell.request(call), call.repeat) for call in cell.calls()]
    return run_system(cell.model, cell.task, requests, traffic_path(cell), record="none")


def record_system(cell: Cell, mode: Mode, pace: Pace, budget: Budget, progress: Progress) -> int:
    """Returns how many HTTP requests were sent."""
    if mode == "check":
        return 0
    sent = 0
    one_at_a_time = threading.Lock()

    def before_send() -> None:
        nonlocal sent
        with one_at_a_time:
            budget.spend(cell.price.call if cell.price else 0.0)
            sent += 1
            delay = pace.delay(cell.model, 0)
        time.sleep(delay)

    if cell.task.public or cell.model.commit_http:
        create_cassettes_folder(cell.root)
    requests = [(cell.request(call), call.repeat) for call in cell.calls()]
    progress.expect(len(requests))
    run_system(
        cell.model,
        cell.task,
        requests,
        traffic_path(cell),
        record=mode,
        before_send=before_send,
        progress=progress.advance,
    )
    return sent
