"""Cassette upkeep that goes by the specs: prune, reread and export."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Reply, Request
from evenmind.run.cells import Cell
from evenmind.run.reading import CellReader
from evenmind.run.writer import Writer
from evenmind.storage.lines import by_key, read_lines, write_lines
from evenmind.storage.locks import locked
from evenmind.storage.project import ignore_files, shown_path, unique_name
from evenmind.storage.shelf import cassettes_in
from evenmind.storage.specs import load_spec


def specs_in(root: Path) -> list[Path]:
    found = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if not _is_tooling(Path(folder, name))]
        found += [
            Path(folder, name) for name in files if name.lower().endswith((".bench.yaml", ".bench.yml"))
        ]
    if not found:
        raise EvenmindError(f"{root}: there are no specs here. Run this in the project's folder.")
    return sorted(found)


def _is_tooling(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.name == "node_modules" or (folder / "pyvenv.cfg").exists()


def _cells(paths: Sequence[Path]) -> Iterator[Cell]:
    for spec in map(load_spec, paths):
        for name in spec.cells:
            if spec.models[name.model].has_cassette:
                yield Cell(spec, name)


def prune(root: Path, *, delete: bool) -> Iterator[str]:
    """A spec or dataset that cannot be read stops it, since its calls would look unused."""
    paths = cassettes_in(root / "cassettes")
    with locked((root, path.parent.name) for path in paths):
        used: dict[Path, set[str]] = defaultdict(set)
        for cell in _cells(specs_in(root)):
            used[cell.cassette.folder].update(cell.keys, cell.first_step[:1] if cell.first_step else ())
        total = 0
        for path in paths:
            header, lines = read_lines(path)
            recorded = by_key(lines)
            kept = [line for key, line in recorded.items() if key in used[path.parent]]
            if header and (unused := len(recorded) - len(kept)):
                total += unused
                yield f"{shown_path(path)}: {unused:,} of {len(recorded):,} calls are unused"
                if delete and kept:
                    write_lines(path, header, kept)
                elif delete:
                    path.unlink()
    if delete or not total:
        yield f"Removed {total:,} calls."
    else:
        yield f"{total:,} calls are unused. Nothing was removed; --delete removes them."


def reread(paths: Sequence[Path]) -> Iterator[str]:
    """Also after a newer release of the same reader, whose stored answers would otherwise stand."""
    absent = 0
    for cell in _cells(paths):
        with locked([(cell.root, cell.cassette.model)]), Writer(cell) as writer:
            found = cell.lines()
            full = [line and writer.reader.with_reply(line) for line in found]
            lines = [
                replace(line, read_with="") if line and reply else line
                for line, reply in zip(found, full, strict=True)
            ]
            absent += full.count(None) - found.count(None)
            if any(full):
                yield f"{cell.spec.name} {cell.name}: {writer.adopt(lines):,} stored answers updated"
    if absent:
        raise EvenmindError(
            f"The full replies of {absent:,} calls are not on this machine; their answers stand."
        )


def export(path: Path, folder: Path) -> Iterator[str]:
    from evenmind.models.export import export_vcr

    for cell in _cells([path]):
        exchanges = _exchanges(cell)
        name = f"{unique_name(str(cell.name), repr(cell.name))}.yaml"
        ignore_files(folder, [name])
        yield f"{shown_path(folder / name)}: {export_vcr(folder / name, cell.model, exchanges):,} calls"


def _exchanges(cell: Cell) -> Iterator[tuple[Request, Reply]]:
    reader = CellReader(cell)
    full = [line and reader.with_reply(line) for line in cell.lines()]
    if not all(full):
        raise EvenmindError(
            f"{cell.model.where}: {full.count(None):,} of {len(full):,} full replies of {cell.name} are not "
            "on this machine. Record them, or export where they were recorded."
        )
    return (
        (
            cell.request(call),
            Reply(text=line.reply or "", finish=line.finish, version=line.version, tokens=line.tokens),
        )
        for line, call in zip(full, cell.calls(), strict=True)
        if line
    )
