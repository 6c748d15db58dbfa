"""GitHub Actions workflows for a project's specs: replay, and a scheduled drift check."""

import os
import re
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

import msgspec

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model
from evenmind.core.spec import Spec
from evenmind.run.starter.files import NewFiles
from evenmind.run.starter.surroundings import repository_of
from evenmind.run.starter.templating import fill
from evenmind.storage.datasets import Split, data_path
from evenmind.storage.sources import source_of

_REMOTE = re.compile(r"(https://|ssh://git@)(?!localhost|127\.)[\w.-]+(:\d+)?/[\w./~-]+")


def write_workflows(files: NewFiles, specs: Sequence[Spec]) -> list[str]:
    """Returns what the user still has to do on GitHub."""
    root = Path(specs[0].root)
    top = repository_of(root) or root
    tasks = [task for spec in specs for task in spec.tasks.values()]
    models = [model for spec in specs for model in spec.models.values()]
    splits: tuple[Split, ...] = ("file", "train")
    private = dict.fromkeys(
        _from(top, data_path(task, split))
        for task in tasks
        for split in splits
        if task.folder and not task.public and getattr(task, split)
    )
    # A path outside the repository is the same on the runner. The others are linked in.
    links = {path: Path(path).name for path in private if not Path(path).is_absolute()}
    if len(set(links.values())) < len(links):
        links = {path: path for path in links}
    source = installed_source()
    keys = list(dict.fromkeys(key for model in models for key in _key_variables(model)))
    own_server = any(model.api_base or model.http or model.python for model in models)
    values = {
        "specs": [_from(top, Path(spec.path)) for spec in specs],
        "private": list(private),
        "links": links,
        "fetched": list(
            dict.fromkeys(task.use for task in tasks if not task.folder and source_of(task.file))
        ),
        "source": source,
        "keys": keys,
        "own_server": own_server,
        "local": any(model.hf for model in models),
    }
    for name, drift in (("evenmind.yml", False), ("evenmind-drift.yml", True)):
        files.write(
            top / ".github" / "workflows" / name, fill("workflow.yml.j2", drift=drift, **values).encode()
        )
    steps = {
        "Register a self-hosted runner, and keep the repository private: replay reads the data, which must "
        "reach neither git nor GitHub's machines.": private,
        "Register a self-hosted runner that can reach the model.": own_server and not private,
        "Set the repository variable EVENMIND_PRIVATE_DATA to the runner's folder that holds "
        f"{', '.join(links.values())}.": links,
        "Set the repository variable EVENMIND_SOURCE to Evenmind's git+https:// URL, since it is not on "
        "PyPI.": not source,
        f"Add the secret {', '.join(keys)}, for the drift check.": keys,
        "Set `commit_http: true` on a Python system that makes HTTP calls, or CI will lack their recordings. "
        "Its responses then go into git, so they must not quote the texts.": private
        and any(model.python and not model.commit_http for model in models),
        "Give your own server or system a `price` in the spec, since the drift check has a budget.": any(
            (model.api_base or model.http or model.python) and not model.price for model in models
        ),
    }
    return [f"For CI: {step}" for step, needed in steps.items() if needed]


def installed_source() -> str:
    """The commit that this installation came from, if a runner could fetch it with no secret in the URL."""
    origin = msgspec.json.decode(distribution("evenmind").read_text("direct_url.json") or "{}")
    checkout = origin.get("vcs_info", {})
    if checkout.get("vcs") != "git" or not _REMOTE.fullmatch(origin["url"]) or origin.get("subdirectory"):
        return ""
    return f"git+{origin['url']}@{checkout['commit_id']}"


def _from(top: Path, path: Path) -> str:
    path = Path(os.path.normpath(path))
    name = (path.relative_to(top) if path.is_relative_to(top) else path).as_posix()
    # GitHub expands ${{ }} before the shell sees any quotes.
    if "${{" in name or not name.isprintable():
        raise EvenmindError(f"The path {name!r} cannot be written into a workflow. Rename the file.")
    return name


def _key_variables(model: Model) -> list[str]:
    if model.api_key_env:
        return [model.api_key_env]
    if model.http:
        return re.findall(r"\$\{(\w+)\}", " ".join(model.http.headers.values()))
    if not model.model:
        return []
    provider = model.model.partition("/")[0] if "/" in model.model else "openai"
    if model.api_base and provider != "azure":
        return []
    return [re.sub(r"\W", "_", provider).upper() + "_API_KEY"]
