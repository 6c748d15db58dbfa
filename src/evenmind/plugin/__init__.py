"""The pytest plugin. It loads in every project, so it imports the rest only when it meets a spec.

PYTEST_DONT_REWRITE
"""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from evenmind.plugin.session import Session

_SESSION = pytest.StashKey["Session"]()
EXCHANGE = pytest.StashKey[str]()
"""Names the temporary folder in which xdist's processes pass each other files."""


class _PlainImports:
    """pytest would parse and rewrite each of our modules, as a plugin's, which takes longer than a replay."""

    @staticmethod
    def find_spec(name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("evenmind.") else None


sys.meta_path.insert(0, _PlainImports)


def pytest_addoption(parser: pytest.Parser) -> None:
    from evenmind.plugin.options import add_options

    add_options(parser)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, Any, Any]:
    if config.option.evenmind_plan or config.option.evenmind_shard:
        # No test will run, so workers would have nothing to do.
        config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
    return (yield)


def pytest_configure(config: pytest.Config) -> None:
    from evenmind.plugin.options import check_options

    config.addinivalue_line(
        "markers", "cell(task, model, prompt): an Evenmind test's cell, for selecting with -m"
    )
    check_options(config.option)
    config.stash[EXCHANGE] = (
        getattr(config, "workerinput", {}).get("evenmind") or f"evenmind-{os.urandom(8).hex()}"
    )
    config.pluginmanager.register(_Listener(config))


def session_of(config: pytest.Config) -> "Session":
    if _SESSION not in config.stash:
        from evenmind.plugin.session import Session

        config.stash[_SESSION] = Session(config)
        config.pluginmanager.register(config.stash[_SESSION])
    return config.stash[_SESSION]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not file_path.name.lower().endswith((".bench.yaml", ".bench.yml")):
        return None
    from evenmind.plugin.collect import SpecFile

    session_of(parent.config)
    return SpecFile.from_parent(parent, path=file_path)


class _Listener:
    """On xdist's controller, which collects nothing and so never meets a spec."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["evenmind"] = self.config.stash[EXCHANGE]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        import tempfile

        if Path(tempfile.gettempdir(), self.config.stash[EXCHANGE]).exists():
            session_of(self.config).workers_have_collected()


@pytest.fixture
def evenmind_cassette(request: pytest.FixtureRequest) -> Callable[..., AbstractContextManager[Any]]:
    """`with evenmind_cassette("name"):` replays or records the HTTP calls made in the block."""
    from evenmind.plugin.fixture import cassette_opener

    return cassette_opener(request)
