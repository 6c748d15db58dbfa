from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.project import Project, truthful
from tests.support.server import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds the public datasets and real replies."""
    if not SHARED.is_dir():
        pytest.skip("needs the public datasets and replies in ../shared")
    return SHARED


@pytest.fixture
def server():
    with ScriptedServer(truthful) as scripted:
        yield scripted


@pytest.fixture
def pytester(pytester, monkeypatch):
    # pytester forgets the modules that a run imports, but compiled ones cannot be imported twice.
    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", lambda self: None)
    return pytester


@pytest.fixture
def project(pytester, server, monkeypatch):
    monkeypatch.setattr("evenmind.models.retries.FIRST_DELAY", 0.005)
    for variable in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(variable, raising=False)
    return Project(pytester, server)
