"""What the user told `evenmind init`, and how it asks for more."""

import csv
from pathlib import Path

from msgspec import Struct

from evenmind.core.errors import EvenmindError


class Wishes(Struct, frozen=True, kw_only=True):
    """One field for each option, as it was typed."""

    file: Path | None = None
    output: Path | None = None
    github: bool = False
    text: str = ""
    label: str = ""
    options: str = ""
    kind: str = ""
    labels: str = ""
    topic: str = ""
    encoding: str = ""
    sheet: str = ""
    public: bool = False
    model: str = ""
    api_base: str = ""
    api_key_env: str = ""
    prompts: str = ""
    personas: str = ""
    sample: str = ""


class Unclear(EvenmindError):
    """The file leaves open what the option `field` would settle."""

    def __init__(self, field: str, question: str, example: str) -> None:
        super().__init__(f"{question}\nSay so with --{field}, as in: --{field} {example}")
        self.field = field
        self.question = question


def listed(typed: str) -> list[str]:
    """Split at commas, other than those within double quotes."""
    return [
        part.strip()
        for row in csv.reader(typed.splitlines(), skipinitialspace=True)
        for part in row
        if part.strip()
    ]
