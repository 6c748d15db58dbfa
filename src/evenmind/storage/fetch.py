"""Downloads the catalog's public datasets. Nothing else in Evenmind downloads data."""

from collections.abc import Sequence
from pathlib import Path

import pooch
from tqdm import tqdm

from evenmind import catalog
from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.tasks import Task
from evenmind.storage.datasets import data_folder, data_path
from evenmind.storage.sources import Download, Source, source_of


def fetch(names: Sequence[str]) -> None:
    """Gets these tasks' files, or with no names every public one, and prints each source's terms.

    Raises at the end if a download failed, or if a named task's file has to be obtained by hand.
    """
    tasks = catalog.tasks()
    for name in names:
        if name not in tasks:
            raise EvenmindError(f"There is no built-in task '{name}'. {suggest(name, tasks)}")
    by_source: dict[str, tuple[Source, list[Task]]] = {}
    for name in names or tasks:
        if source := source_of(tasks[name].file):
            by_source.setdefault(source.title, (source, []))[1].append(tasks[name])
        elif names:
            print(f"{name} comes with Evenmind: there is nothing to download.\n")
    problems = []
    for source, users in by_source.values():
        print(f"{source.title}\n  Terms: {source.terms}\n  Cite: {source.citation}")
        if not source.access:
            problems += _download_all(source, users)
        elif not _explain_access(source, users[0]) and names:
            problems.append(f"{source.title} cannot be downloaded for you. Follow the steps above.")
        print()
    if problems:
        raise EvenmindError("\n".join(problems))


def _explain_access(source: Source, task: Task) -> bool:
    """Says how to get a file that we cannot download, and returns whether a copy is there."""
    print(f"  Access: {source.access}")
    for file in filter(None, (task.file, task.train)):
        print(f"  Save as: {data_folder() / file}")
    if found := data_path(task).exists():
        print(f"  Found: {data_path(task)}")
    return found


def _download_all(source: Source, tasks: list[Task]) -> list[str]:
    problems = []
    for file in dict.fromkeys(file for task in tasks for file in (task.file, task.train) if file):
        try:
            _download(source.files[file], data_folder() / file)
        except EvenmindError as error:
            problems.append(str(error))
    return problems


def _download(download: Download, path: Path) -> None:
    try:
        if not path.exists():
            _retrieve(download, path)
        # pooch would overwrite a file that differs, and with it any edits.
        elif pooch.file_hash(str(path)) != download.sha256:
            raise EvenmindError(f"{path} differs from the published file. Move it away, and fetch again.")
    except OSError as error:  # The errors of requests are among these.
        raise EvenmindError(
            f"{path} could not be fetched ({error}). Try again, or save {download.url} there yourself."
        ) from None
    except ValueError:
        raise EvenmindError(
            f"{download.url} did not give the expected checksum, so nothing was saved. "
            "Check for a proxy or a sign-in page, and try again."
        ) from None
    print(f"  Ready: {path}")


def _retrieve(download: Download, path: Path) -> None:
    if not path.parent.exists():
        path.parent.mkdir(parents=True)
        # The data folder may lie within a repository, and these are real people's posts.
        (path.parent / ".gitignore").write_text("*\n")
    pooch.get_logger().setLevel("WARNING")
    with tqdm(desc=f"  {path.name}", total=1, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        pooch.retrieve(
            download.url,
            known_hash=f"sha256:{download.sha256}",
            fname=path.name,
            path=path.parent,
            downloader=pooch.HTTPDownloader(progressbar=bar),
        )
