"""Files through which xdist's processes share a run. They hold no text, and go when the run ends."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from evenmind.storage.project import unique_name, write_whole


class Exchange:
    def __init__(self, name: str) -> None:
        self._folder = Path(tempfile.gettempdir(), name)

    def put(self, name: str, text: str) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        write_whole(self._folder / unique_name(name), [text.encode()])

    def get(self, name: str) -> str | None:
        path = self._folder / unique_name(name)
        return path.read_text(encoding="utf-8") if path.exists() else None

    def once(self, name: str, compute: Callable[[], str]) -> str:
        """The first process to ask computes the text; the others wait for it."""
        from filelock import FileLock

        with FileLock(self._folder / f"{unique_name(name)}.lock"):
            if (text := self.get(name)) is None:
                self.put(name, text := compute())
            return text

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
