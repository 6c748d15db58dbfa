"""Keeps runs from recording the same model at once, which would pay twice."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from evenmind.storage.project import explaining, local_folder, make_private


@contextmanager
def locked(
    models: Iterable[tuple[Path, str]], shard: str = "", on_wait: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Hold each (project root, model folder). Shards run beside each other, and beside nothing else."""

    def hold(stack: ExitStack, path: Path) -> None:
        with explaining(path):
            lock = FileLock(path)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                on_wait()
                stack.enter_context(lock)

    with ExitStack() as held:
        # In one order, so that two runs cannot deadlock.
        for root, model in sorted(set(models)):
            folder = make_private(local_folder(root)) / "locks"
            with ExitStack() as briefly:
                hold(briefly if shard else held, folder / f"{model}.lock")
                shards = [folder / f"{model}{shard}.lock"] if shard else folder.glob(f"{model}.shard-*.lock")
                for path in sorted(shards):
                    hold(held, path)
        yield
