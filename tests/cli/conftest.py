import shlex

import pytest

from evenmind.cli import main


@pytest.fixture
def evenmind(pytester, capsys):
    """Runs the command in an empty folder, and returns what it printed."""

    def run(command, *, status=0):
        capsys.readouterr()
        found = main(shlex.split(command))
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run
