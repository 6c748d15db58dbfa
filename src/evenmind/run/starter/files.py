"""Creates files all together or not at all, and never over another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evenmind.core.errors import EvenmindError
from evenmind.storage.project import explaining, shown_path


class NewFiles:
    def __init__(self) -> None:
        self.written: list[Path] = []
        self._folders: list[Path] = []

    def write(self, path: Path, content: bytes) -> None:
        refuse_existing(path, "Move it away, and run the command again")
        with explaining(path):
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    self._folders.append(folder)
            with path.open("xb") as file:
                self.written.append(path)
                file.write(content)

    def undo(self) -> None:
        for path in self.written:
            path.unlink(missing_ok=True)
        for folder in reversed(self._folders):
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def all_or_nothing() -> Iterator[NewFiles]:
    files = NewFiles()
    try:
        yield files
    except BaseException:
        files.undo()
        raise


def refuse_existing(path: Path, advice: str) -> None:
    if os.path.lexists(path):
        raise EvenmindError(f"{shown_path(path)} already exists, so nothing was written. {advice}.")
