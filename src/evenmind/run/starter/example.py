"""The offline example: the bundled spec, and the recordings that it replays."""

from pathlib import Path

from evenmind import catalog
from evenmind.run.cells import Cell
from evenmind.run.starter.files import NewFiles
from evenmind.run.starter.schema import write_spec
from evenmind.storage.cassettes import PINNED
from evenmind.storage.project import explaining, find_root
from evenmind.storage.specs import load_spec

EXAMPLE = "specs/sample/stress.bench.yaml"


def write_example(files: NewFiles, spec_path: Path) -> None:
    source = catalog.bundled(EXAMPLE)
    spec = load_spec(source)
    root = find_root(spec_path.parent)
    write_spec(files, spec_path, source.read_text(encoding="utf-8"))
    for name in spec.cells:
        cassette = Cell(spec, name).cassette
        for path in (cassette.folder / PINNED, cassette.path):
            copy = root / path.relative_to(spec.root)
            with explaining(path):
                content = path.read_bytes()
            if not (copy.is_file() and copy.read_bytes() == content):
                files.write(copy, content)
