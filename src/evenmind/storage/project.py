"""Where a project keeps its files, and how they are written safely."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from evenmind.core.errors import EvenmindError

SPEC_SUFFIX = ".bench.yaml"
_ROOT_MARKS = ("cassettes", "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", ".git")


def find_root(folder: Path) -> Path:
    """The folder for `cassettes/`. Unlike pytest's rootdir, it does not move with the command line."""
    for candidate in (folder, *folder.parents):
        if any((candidate / mark).exists() for mark in _ROOT_MARKS):
            return candidate
    return Path.cwd() if folder.is_relative_to(Path.cwd()) else folder


def local_folder(root: Path) -> Path:
    """For what must stay out of git. Create it with `make_private`."""
    return root / ".evenmind"


def make_private(folder: Path) -> Path:
    """Create a folder that git ignores, whatever the project's own .gitignore says."""
    with explaining(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / ".gitignore").exists():
            write_whole(folder / ".gitignore", [b"*\n"])
    return folder


def ignore_files(folder: Path, names: Iterable[str]) -> None:
    """Keep our files out of git in a folder that the user chose, which may hold theirs too."""
    ignore = folder / ".gitignore"
    with explaining(folder):
        if not folder.is_dir() or not any(folder.iterdir()):
            make_private(folder)
        lines = ignore.read_bytes().splitlines() if ignore.exists() else []
        added = [line for name in names if (line := f"/{name}".encode()) not in lines]
        if added and b"*" not in lines:
            write_whole(ignore, [line + b"\n" for line in lines + added])


def safe_name(name: str) -> str:
    """A readable file name. Add a digest where two names must not collide."""
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[-48:].lstrip("-") or "x"


def unique_name(name: str, identity: str | None = None) -> str:
    return f"{safe_name(name)}-{hashlib.sha256((identity or name).encode()).hexdigest()[:8]}"


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with explaining(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn an operating system error into a message about `path`."""
    try:
        yield
    except OSError as error:
        raise EvenmindError(f"{shown_path(path)}: {error.strerror}.") from None


def shown_path(path: Path) -> str:
    """From the working directory where possible, so that editors and CI can follow it."""
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
