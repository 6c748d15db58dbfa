"""Fixtures for tests of the back ends that speak HTTP."""

import os

import pytest

from tests.support.asking import KEY
from tests.support.server import ScriptedServer


@pytest.fixture
def server(monkeypatch):
    """A scripted server, in an environment that has its key and none of the developer's own."""
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_API_VERSION", "_PROXY")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SCRIPTED_KEY", KEY)
    with ScriptedServer() as running:
        yield running
