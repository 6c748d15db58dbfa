"""The schema file that goes beside a new spec, so that an editor finds it offline."""

from pathlib import Path

import msgspec

from evenmind.core.schema import spec_schema
from evenmind.run.starter.files import NewFiles

SCHEMA_NAME = "spec.schema.json"
MODELINE = "# yaml-language-server:"


def schema_text() -> str:
    return msgspec.json.format(msgspec.json.encode(spec_schema()), indent=1).decode() + "\n"


def write_spec(files: NewFiles, path: Path, text: str) -> None:
    lines = [line for line in text.splitlines(keepends=True) if not line.startswith(MODELINE)]
    files.write(path, f"{MODELINE} $schema=./{SCHEMA_NAME}\n{''.join(lines)}".encode())
    if not path.with_name(SCHEMA_NAME).exists():
        files.write(path.with_name(SCHEMA_NAME), schema_text().encode())
