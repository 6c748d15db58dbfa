"""Where a cell's recordings live, and which of them count.

    cassettes/<model>/pinned.json            what replay cannot ask the back end
    cassettes/<model>/<task>.<shape>.jsonl   one cell's calls
    .evenmind/replies/<model>/<shape>.jsonl  the full replies of private tasks
    .evenmind/staging/<model>/...            a new take, until it is whole

The shape is a digest of the wording and the parameters. The task's name only says where to look
first: calls are also found in other files of the same shape, so renaming a task loses nothing.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Facts
from evenmind.storage.lines import Header, Line, by_key, read_lines, write_lines
from evenmind.storage.project import explaining, local_folder, shown_path, write_whole

PINNED = "pinned.json"


class Cassette(Struct, frozen=True, kw_only=True):
    root: Path
    model: str
    task: str
    shape: str
    header: Header
    shard: str = ""
    """Such as ".shard-1-of-4". Each shard writes files of its own."""
    staging: bool = False

    @property
    def folder(self) -> Path:
        return (local_folder(self.root) / "staging" if self.staging else self.root / "cassettes") / self.model

    @property
    def path(self) -> Path:
        return self.folder / f"{self.task}.{self.shape}{self.shard}.jsonl"

    @property
    def replies_path(self) -> Path:
        return local_folder(self.root) / "replies" / self.model / f"{self.shape}{self.shard}.jsonl"

    def own_lines(self) -> dict[str, Line]:
        return by_key(self._lines_in(self.path))

    @property
    def in_use(self) -> "Cassette":
        """The recording that a staged one will replace."""
        return replace(self, staging=False, shard="")

    def _lines_in(self, path: Path) -> list[Line]:
        lines = read_lines(path)[1]
        if not (self.staging and lines):
            return lines
        # A new take that was abandoned, and then overtaken by a later recording, is no longer new.
        take = max(line.take for line in lines)
        older = [line.time for line in self.in_use.own_lines().values() if line.take < take]
        overtaken = max(older, default=0)
        return [line for line in lines if line.time >= overtaken]

    def next_take(self) -> int:
        """Above that of every file which could lend this one a call."""
        paths = self.in_use.folder.glob(f"*.{self.shape}.jsonl")
        return 1 + max((line.take for path in paths for line in read_lines(path)[1]), default=0)

    def look_up(self, keys: Sequence[str]) -> list[Line | None]:
        """Each key's line. Only the newest take counts, so two recordings are never mixed."""
        own = self.own_lines()
        found = list(map(own.get, keys))
        takes = {line.take for line in found if line}
        if not all(found):
            others = sorted(set(self.folder.glob(f"*.{self.shape}*.jsonl")) - {self.path})
            lent = by_key(
                line for path in others for line in self._lines_in(path) if not takes or line.take in takes
            )
            found = [line or lent.get(key) for key, line in zip(keys, found, strict=True)]
            takes = {line.take for line in found if line}
        if len(takes) > 1:
            newest = max(takes)
            return [line if line and line.take == newest else None for line in found]
        return found

    def local_replies(self) -> dict[tuple[str, int], Line]:
        """By key and time, since a call may have been recorded more than once."""
        paths = sorted(self.replies_path.parent.glob(f"{self.shape}*.jsonl"))
        return {(line.key, line.time): line for path in paths for line in read_lines(path)[1]}

    def save(self, replacing: Iterable[Line] = ()) -> None:
        """Sort the file, with `replacing` in place of the lines that have their keys."""
        lines = self.own_lines() | {line.key: line for line in replacing}
        if lines:
            write_lines(self.path, self.header, lines.values())

    def changes(self) -> list[str]:
        """How the nearest other recording of this task and model differs, to explain a miss."""
        candidates = []
        for path in sorted(self.folder.glob(f"{self.task}.*.jsonl")):
            if header := read_lines(path)[0]:
                old, new = header.settings, self.header.settings
                changed = [
                    f"the prompt's {name} changed" if name == "wording"
                    else "'params' changed" if name == "params"
                    else f"{name} was {old.get(name)} and is now {new.get(name)}"
                    for name in new | old
                    if old.get(name) != new.get(name)
                ]  # fmt: skip
                if header.prompt == self.header.prompt or old.get("wording") == new["wording"]:
                    candidates.append(changed)
        if candidates:
            return min(candidates, key=len)
        for path in sorted(self.folder.parent.glob(f"*/{self.task}.*.jsonl")):
            header = read_lines(path)[0]
            if (
                header
                and path.parent != self.folder
                and header.settings.get("model") == self.header.settings["model"]
            ):
                before, now = header.settings.get("version"), self.header.settings.get("version")
                return [f"version was {before} and is now {now}"]
        return []


def create_cassettes_folder(root: Path) -> None:
    attributes = root / "cassettes" / ".gitattributes"
    if not attributes.exists():
        write_whole(attributes, [b"*.jsonl merge=union text eol=lf linguist-generated\n"])


def read_pinned(folder: Path) -> Facts | None:
    path = folder / PINNED
    if not path.exists():
        return None
    try:
        with explaining(path):
            return msgspec.json.decode(path.read_bytes(), type=Facts)
    except ValueError as error:
        raise EvenmindError(f"{shown_path(path)}:1: damaged ({error}). Restore it from git.") from None


def write_pinned(folder: Path, facts: Facts) -> None:
    write_whole(folder / PINNED, [msgspec.json.encode(facts), b"\n"])
