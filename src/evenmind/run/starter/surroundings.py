"""How the project around a new spec would treat it: git and pytest."""

import os
import re
import shlex
import shutil
import subprocess
import tomllib
from configparser import ConfigParser
from configparser import Error as IniError
from fnmatch import fnmatch
from functools import reduce
from pathlib import Path

from evenmind.core.errors import EvenmindError
from evenmind.storage.project import explaining, shown_path

# In the order in which pytest looks, each with the sections that hold its settings.
_PYTEST_FILES = {
    "pytest.toml": ["pytest"],
    ".pytest.toml": ["pytest"],
    "pytest.ini": ["pytest"],
    ".pytest.ini": ["pytest"],
    "pyproject.toml": ["tool.pytest.ini_options", "tool.pytest"],
    "tox.ini": ["pytest"],
    "setup.cfg": ["tool:pytest"],
}


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def keep_out_of_git(data: Path, root: Path) -> list[str]:
    """Adds the file to a .gitignore, and returns what to tell the user."""
    top = root if data.is_relative_to(root) else repository_of(data.parent)
    if top is None:
        return []
    if re.search("[\r\n]", str(data)):
        raise EvenmindError(
            "The data file's path holds a line break, so git cannot be told to ignore it. Rename it."
        )
    ignore = top / ".gitignore"
    line = b"/" + re.sub(rb"[\\*?\[]| $", rb"\\\g<0>", os.fsencode(data.relative_to(top).as_posix()))
    with explaining(ignore):
        before = ignore.read_bytes() if ignore.exists() else b""
        if line not in before.splitlines():
            with ignore.open("ab") as file:
                file.write(b"\n" * (before[-1:] not in (b"", b"\n")) + line + b"\n")
    notes = [f"{shown_path(data)} is private, so {shown_path(ignore)} keeps it out of git."]
    if _is_tracked(data):
        notes.append(
            f"Warning: git already tracks {shown_path(data)}, and earlier commits keep it. To stop tracking "
            f"it: git rm --cached -- {shlex.quote(shown_path(data))}"
        )
    return notes


def _is_tracked(data: Path) -> bool:
    if not shutil.which("git"):
        return False
    command = ["git", "--literal-pathspecs", "ls-files", "--", data.name]
    return bool(subprocess.run(command, cwd=data.parent, capture_output=True, check=False).stdout)


def hidden_by(spec_path: Path) -> Path | None:
    """The settings file whose `testpaths` keep a bare `pytest` from this spec."""
    for folder in spec_path.parents:
        for name, sections in _PYTEST_FILES.items():
            patterns = _testpaths(folder / name, sections)
            if patterns is None:
                continue
            place = spec_path.relative_to(folder)
            found = any(
                fnmatch(each.as_posix(), Path(pattern).as_posix())
                for pattern in patterns
                for each in (place, *place.parents)
            )
            return folder / name if patterns and not found else None
    return None


def _testpaths(path: Path, sections: list[str]) -> list[str] | None:
    """None if the file holds no pytest settings. One that cannot be read is pytest's to report."""
    try:
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".toml":
            document = tomllib.loads(text)
            tables = [
                reduce(lambda table, key: table.get(key, {}), each.split("."), document) for each in sections
            ]
        else:
            parser = ConfigParser(interpolation=None)
            parser.read_string(text)
            tables = [dict(parser[section]) for section in sections if section in parser]
    except (OSError, ValueError, IniError):
        return None
    for table in filter(None, tables):
        paths = table.get("testpaths", [])
        return paths.split() if isinstance(paths, str) else list(paths)
    return [] if "pytest" in path.name else None
