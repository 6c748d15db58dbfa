"""All of a project's cassettes as files, with no reference to a spec."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from evenmind.core.errors import EvenmindError
from evenmind.models.traffic_file import read_lines as read_traffic
from evenmind.storage.cassettes import PINNED, create_cassettes_folder, read_pinned, write_pinned
from evenmind.storage.lines import by_key, dates_of, read_lines, write_lines
from evenmind.storage.locks import locked
from evenmind.storage.project import local_folder, shown_path

_NAME = re.compile(r"(?P<cell>[a-z0-9_-]+\.[0-9a-f]{8})(?P<shard>\.shard-\d+-of-\d+)?\.jsonl")


def cassettes_in(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.rglob("*.jsonl") if _NAME.fullmatch(path.name) and not _is_other(path, folder)
    )


def _is_other(path: Path, folder: Path) -> bool:
    """HTTP recordings have their own format, and the local folder holds full replies."""
    return not {"http", ".evenmind"}.isdisjoint(path.relative_to(folder).parts)


def listing(root: Path) -> Iterator[str]:
    paths = cassettes_in(root / "cassettes")
    total = 0
    for path in paths:
        header, lines = read_lines(path)
        if header and lines:
            total += (calls := len(by_key(lines)))
            kept = "full replies" if all(line.reply is not None for line in lines) else "answers only"
            versions = ", ".join(sorted({line.version for line in lines} - {""})) or "no version"
            yield shown_path(path)
            yield f"  {header.settings.get('model')} ({versions}), prompt {header.prompt}"
            yield f"  {calls:,} calls, {kept}, {' to '.join(dates_of([line.time for line in lines]))}"
    yield f"{total:,} calls in {len(paths):,} cassettes."


def verify(root: Path) -> Iterator[str]:
    paths = cassettes_in(root / "cassettes")
    traffic = sorted(
        path for folder in (root / "cassettes", local_folder(root)) for path in folder.glob("http/**/*.jsonl")
    )
    problems = []
    for path in (*paths, *traffic, *sorted(root.glob(f"cassettes/*/{PINNED}"))):
        try:
            if path.name == PINNED:
                read_pinned(path.parent)
            else:
                (read_traffic if path in traffic else read_lines)(path)
        except EvenmindError as error:
            problems.append(str(error))
    if problems:
        raise EvenmindError("\n".join(problems))
    yield f"{len(paths) + len(traffic):,} cassettes are sound."


def merge(root: Path, others: Sequence[Path]) -> Iterator[str]:
    """Other folders are only read. The project's own shard files go once they are folded in."""
    own = root / "cassettes"
    parts: dict[Path, list[Path]] = defaultdict(list)
    for folder in (own, *others):
        found = cassettes_in(folder)
        if not found and folder != own:
            raise EvenmindError(f"{shown_path(folder)}: holds no cassettes. Nothing was merged.")
        for path in found:
            parts[own / path.resolve().parent.name / _NAME.sub(r"\g<cell>.jsonl", path.name)].append(path)
    calls = 0
    with locked((root, target.parent.name) for target in parts):
        for target, paths in parts.items():
            create_cassettes_folder(root)
            headers, lines = zip(*map(read_lines, paths), strict=True)
            for path in paths:
                _merge_pinned(path.parent, target.parent)
            if header := next(filter(None, headers), None):
                merged = by_key(line for part in lines for line in part)
                write_lines(target, header, merged.values())
                calls += len(merged)
            for path in paths:
                if path.parent == target.parent and path != target:
                    path.unlink()
    yield f"Merged {sum(map(len, parts.values())):,} files into {len(parts):,} cassettes of {calls:,} calls."


def _merge_pinned(source: Path, target: Path) -> None:
    theirs, ours = read_pinned(source), read_pinned(target)
    if theirs and not ours:
        write_pinned(target, theirs)
    elif theirs and ours and theirs.revision != ours.revision:
        raise EvenmindError(
            f"{shown_path(source / PINNED)}: recorded with other weights than {shown_path(target / PINNED)}. "
            "Give one of the two models a 'version' of its own."
        )
