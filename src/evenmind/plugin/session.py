"""One pytest run: record in the main process, score in the workers, and report in the main process."""

from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.core.gates import Gate
from evenmind.core.models import Model
from evenmind.core.results import CellResult, Recording, Run, Verdict, from_json, to_json
from evenmind.core.spec import CellName, Spec
from evenmind.plugin import EXCHANGE
from evenmind.plugin.collect import GateTest
from evenmind.plugin.exchange import Exchange
from evenmind.plugin.summary import conclude, show_plan, show_shard
from evenmind.run.judge import Judge, not_run
from evenmind.run.score import score
from evenmind.storage.specs import load_spec


class _Selection(Struct):
    cells: list[tuple[str, CellName]]
    """By the spec's path."""
    tests: dict[str, Verdict]
    """By node id, the verdict that stands unless the test runs: what never ran must not look fine."""
    broken: bool


class _Findings(Struct):
    verdict: Verdict
    cells: list[CellResult]


class Session:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.options = config.option
        self.is_worker = hasattr(config, "workerinput")
        self.exchange = Exchange(config.stash[EXCHANGE])
        self.selection: _Selection | None = None
        self.recording: Recording | None = None
        self.specs: dict[str, Spec] = {}
        self.models: dict[tuple[str, str], Model] = {}
        self.broken: dict[str, Verdict] = {}
        self.summary: list[str] = []
        self.problems: list[str] = []
        self._scored: dict[tuple[str, CellName], CellResult | str] = {}
        self._unsent: list[CellResult] = []
        self._cells: dict[tuple[str, CellName], CellResult] = {}
        self._verdicts: dict[str, Verdict] = {}

    # Before the tests

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        tests = [item for item in session.items if isinstance(item, GateTest)]
        self.specs = {test.spec.path: test.spec for test in tests}
        cells = [
            (test.spec.path, cell) for test in tests for cell in (test.gate.cell, test.gate.against) if cell
        ]
        unrun = {test.nodeid: not_run(test.spec, test.gate) for test in tests}
        self.selection = _Selection(list(dict.fromkeys(cells)), self.broken | unrun, session.testsfailed > 0)
        if self.is_worker:
            self.exchange.put("selection", to_json(self.selection))

    def workers_have_collected(self) -> None:
        """Called for each worker, and always before any test is scheduled."""
        if self.selection is None and (text := self.exchange.get("selection")):
            self.selection = from_json(text, _Selection)
            self._record(self.selection)
            self.exchange.put("recording", to_json(self.recording))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if self.is_worker or self.selection is None or self.options.collectonly:
            return None
        if self.options.evenmind_plan and not self.selection.broken:
            self._plan(self.selection)
            return True
        self._record(self.selection)
        return True if self.options.evenmind_shard and not self.selection.broken else None

    def chosen(self, selection: _Selection) -> list[tuple[Spec, CellName]]:
        for path, _ in selection.cells:
            if path not in self.specs:
                self.specs[path] = load_spec(Path(path))
        return [(self.specs[path], cell) for path, cell in selection.cells]

    def _plan(self, selection: _Selection) -> None:
        from evenmind.run.plan import Shard, plan

        shard = Shard(*self.options.evenmind_shard or ())
        try:
            self.summary = show_plan(
                plan(self.chosen(selection), self.options.evenmind_record or "missing", shard)
            )
        except EvenmindError as error:
            self.problems.append(str(error))

    def _record(self, selection: _Selection) -> None:
        if not self.options.evenmind_record or self.options.evenmind_plan:
            return
        if selection.broken:
            self.problems.append("Nothing was recorded, because a file could not be collected.")
            return
        from evenmind.run.plan import Shard
        from evenmind.run.record import record

        shard = Shard(*self.options.evenmind_shard or ())
        try:
            self.recording = record(
                self.chosen(selection), self.options.evenmind_record, self.options.evenmind_budget, shard
            )
        except EvenmindError as error:
            self.recording = Recording(problems=(f"{error}\nNothing was recorded.",))
        except KeyboardInterrupt:
            pytest.exit("interrupted. The replies so far are saved; run the same command to go on.")
        self.problems += self.recording.problems
        if self.options.evenmind_shard:
            self.summary = show_shard(self.recording, *shard)

    # In each test

    @cached_property
    def _judge(self) -> Judge:
        if self.is_worker and (text := self.exchange.get("recording")):
            self.recording = from_json(text, Recording | None)  # type: ignore[arg-type]
        return Judge(
            self._result_of, self.recording.drift if self.recording else (), self.options.evenmind_accept
        )

    def judge(self, spec: Spec, gate: Gate) -> tuple[Verdict, str]:
        """The verdict, and as JSON the verdict with any cells that were scored for it."""
        verdict = self._judge.verdict(spec, gate)
        cells, self._unsent = self._unsent, []
        return verdict, to_json(_Findings(verdict, cells))

    def _result_of(self, spec: Spec, cell: CellName) -> CellResult:
        key = (spec.path, cell)
        if key not in self._scored:
            if self.is_worker:
                text = self.exchange.once(repr(key), lambda: to_json(self._score(spec, cell)))
                self._scored[key] = from_json(text, CellResult | str)  # type: ignore[arg-type]
            else:
                self._scored[key] = self._score(spec, cell)
        if isinstance(result := self._scored[key], str):
            raise EvenmindError(result)
        return result

    def _score(self, spec: Spec, cell: CellName) -> CellResult | str:
        try:
            self._unsent.append(score(spec, cell))
        except EvenmindError as error:
            stopped = self.recording and self.recording.problems
            return (
                f"{error}\nThis run's recording stopped early: the summary says why."
                if stopped
                else str(error)
            )
        return self._unsent[-1]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if isinstance(item, GateTest) and report.when == "call":
            report.evenmind, item.findings = item.findings, ""
        return report

    # After the tests

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not self.is_worker and (text := report.__dict__.pop("evenmind", "")):
            findings = from_json(text, _Findings)
            self._verdicts[report.nodeid] = findings.verdict
            self._cells |= {(result.spec, result.cell): result for result in findings.cells}

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.is_worker:
            return
        self.exchange.remove()
        judging = not (self.options.collectonly or self.options.evenmind_plan or self.options.evenmind_shard)
        if judging and self.selection and self.selection.tests:
            try:
                self._conclude(self.selection)
            except EvenmindError as error:
                self.problems.append(str(error))
        if self.problems and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _conclude(self, selection: _Selection) -> None:
        """In the specs' order, whatever order the tests ran in."""
        chosen = sorted(self.chosen(selection), key=lambda pair: (pair[0].name, pair[0].cells.index(pair[1])))
        run = Run(
            cells=tuple(result for spec, cell in chosen if (result := self._cells.get((spec.name, cell)))),
            verdicts=tuple(self._verdicts.get(test, unrun) for test, unrun in selection.tests.items()),
            recording=self.recording,
        )
        for line in conclude(run, chosen, self.options):
            self.summary.append(line)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.summary or self.problems:
            terminalreporter.section("evenmind")
            terminalreporter.write_line("\n".join(self.summary).strip("\n"))
            for problem in dict.fromkeys(self.problems):
                terminalreporter.write_line(f"\n{problem}", red=True)
