"""A spec file as a collector, and its gates as tests."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from evenmind.core.checks import check_addresses
from evenmind.core.errors import EvenmindError
from evenmind.core.gates import Gate, gates_of
from evenmind.core.spec import Spec
from evenmind.plugin import session_of
from evenmind.run.judge import not_read
from evenmind.storage.project import shown_path
from evenmind.storage.specs import load_spec


class SpecFile(pytest.File):
    def collect(self) -> Iterator["GateTest"]:
        try:
            spec = load_spec(self.path)
            check_addresses(spec, session_of(self.config).models)
            gates = gates_of(spec, drift=self.config.option.evenmind_record == "check")
        except EvenmindError as error:
            session_of(self.config).broken[self.nodeid] = not_read(shown_path(self.path), error)
            raise self.CollectError(str(error)) from None
        for gate in gates:
            yield GateTest.from_parent(self, name=gate.test, spec=spec, gate=gate)


def _body() -> None:
    """pytest.Function needs a function; `runtest` does the work."""


class GateTest(pytest.Function):
    """A Function, so that a project's autouse fixtures apply."""

    def __init__(self, *, spec: Spec, gate: Gate, **arguments: Any) -> None:
        super().__init__(callobj=_body, **arguments)
        if pytest.version_tuple >= (9, 2):
            # It would take "[cell]" for part of the name, and --lf would then match nothing.
            self._id = self.id.parse(self.nodeid)
        self.spec = spec
        self.gate = gate
        self.findings = ""
        """JSON for the process that reports."""
        self.add_marker(pytest.mark.cell(**gate.cell._asdict()))

    def runtest(self) -> None:
        verdict, self.findings = session_of(self.config).judge(self.spec, self.gate)
        for estimate in verdict.estimates:
            name = ".".join(filter(None, (estimate.metric, estimate.label, estimate.factor)))
            values = {name: estimate.value, f"{name}.low": estimate.low, f"{name}.high": estimate.high}
            self.user_properties += [(key, value) for key, value in values.items() if value is not None]
        if verdict.status == "waived":
            raise pytest.xfail.Exception(verdict.message, pytrace=False)
        if verdict.status == "failed":
            pytest.fail(verdict.message, pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:  # type: ignore[override]
        # Never locals or arguments, whatever the options: they hold texts.
        if isinstance(excinfo.value, pytest.fail.Exception):
            return excinfo.getrepr(style="value", chain=False)
        return excinfo.getrepr(style="short", showlocals=False, funcargs=False, chain=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, int(self.gate.where.rpartition(":")[2]) - 1, self.name
