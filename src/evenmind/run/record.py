"""Records what the chosen cells lack: models side by side, each model's cells in turn."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

from msgspec.structs import replace

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Facts, Reply, Request
from evenmind.core.results import Drift, Recording
from evenmind.core.spec import CellName, Spec
from evenmind.run.backends import backend_of, current_facts, is_local
from evenmind.run.blanks import Blanks
from evenmind.run.budget import Budget
from evenmind.run.cells import Call, Cell, model_folder
from evenmind.run.drift import check_drift
from evenmind.run.pacing import Asker, GaveUp, Pace, ask_all
from evenmind.run.plan import Chosen, Mode, Shard, missing_calls, to_ask
from evenmind.run.progress import Progress
from evenmind.run.writer import Writer
from evenmind.storage.cassettes import Cassette, create_cassettes_folder, read_pinned, write_pinned
from evenmind.storage.lines import dates_of
from evenmind.storage.locks import locked


def record(chosen: Chosen, mode: Mode, budget: float | None, shard: Shard) -> Recording:
    """Raises before anything is spent. A later failure stops one model, and is in the result."""
    with closing(Progress()) as bar:
        recorder = _Recorder(mode, Budget(None if budget is None else budget / shard.of), shard, bar)
        recorder.prepare(to_ask(chosen, mode))
        asyncio.run(recorder.run())
    return recorder.result()


def _commit(staged: Collection[Cassette]) -> None:
    for cassette in staged:
        replace(cassette, staging=False).save(cassette.own_lines().values())
    for cassette in staged:
        cassette.path.unlink(missing_ok=True)


class _Recorder:
    def __init__(self, mode: Mode, budget: Budget, shard: Shard, bar: Progress) -> None:
        self.mode = mode
        self.budget = budget
        self.shard = shard
        self.bar = bar
        self.lanes: dict[tuple[Path, str], list[tuple[Spec, CellName]]] = defaultdict(list)
        self.facts: dict[tuple[str, str], Facts | None] = {}
        self.problems: list[str] = []
        self.drift: list[Drift] = []
        self.staged: dict[Path, Cassette] = {}
        self.resumed: list[int] = []
        self.calls = 0
        self.unpriced: list[str] = []
        self.processor = asyncio.Lock()

    def prepare(self, chosen: Chosen) -> None:
        """Read every file first, so that a broken one costs nothing."""
        for spec, name in chosen:
            model = spec.models[name.model]
            if (spec.path, model.name) not in self.facts:
                self.facts[spec.path, model.name] = self._describe(spec, name)
            if self.facts[spec.path, model.name] is None:
                continue
            cell = self._cell(spec, name)
            needed = 1
            if model.has_cassette and self.mode != "check":
                needed = sum(1 for _ in missing_calls(cell, cell.lines(), self.shard))
                self.bar.expect(needed)
            if needed and cell.price is None and self.budget.cap is not None:
                raise EvenmindError(
                    f"{model.where}: the price of model '{model.name}' is unknown, so no budget can be kept. "
                    "State it in dollars a million tokens, as 'price: {input: 0.15, output: 0.6}', or a "
                    "request, as 'price: {call: 0.002}'. For a free model, 'price: {call: 0}'."
                )
            self.lanes[cell.root, model_folder(cell.model)].append((spec, name))

    def _describe(self, spec: Spec, name: CellName) -> Facts | None:
        model = spec.models[name.model]
        try:
            return Facts() if model.python or model.trained else current_facts(Path(spec.root), model)
        except EvenmindError as error:
            self._stop(spec, name, error)
            return None

    def _cell(self, spec: Spec, name: CellName) -> Cell:
        facts = None if spec.models[name.model].trained else self.facts[spec.path, name.model]
        return Cell(spec, name, facts=facts, shard=self.shard.suffix, staging=self.mode == "all")

    def _stop(self, spec: Spec, name: CellName, error: EvenmindError) -> None:
        model, cause = spec.models[name.model], str(error)
        self.problems.append(
            cause
            if cause.startswith(model.where)
            else f"{model.where}: model '{model.name}' stopped: {cause}"
        )

    async def run(self) -> None:
        waiting = "waiting for another run that is recording the same model"
        with locked(self.lanes, self.shard.suffix, lambda: self.bar.say(waiting)):
            systems = [lane for lane in self.lanes.values() if lane[0][0].models[lane[0][1].model].python]
            await asyncio.gather(*(self._lane(lane) for lane in self.lanes.values() if lane not in systems))
            # vcrpy patches the whole process, so these wait for the rest.
            for lane in systems:
                await self._lane(lane)
            if self.staged and self.problems:
                self.problems.append(
                    "The old recording stays in use. Run --evenmind-record=all again to finish the new one."
                )
            elif self.staged:
                _commit(self.staged.values())

    async def _lane(self, lane: Chosen) -> None:
        pace = Pace()
        stopped = set()
        for spec, name in lane:
            if (spec.path, name.model) in stopped:
                continue
            try:
                cell = self._cell(spec, name)
                if cell.model.python:
                    if self.shard.number == 1:
                        await asyncio.to_thread(self._system, cell, pace)
                elif self.mode == "check":
                    async with self._asker(cell, pace) as asker:
                        self.drift.append(await check_drift(cell, asker))
                else:
                    await self._record(cell, pace)
            except EvenmindError as error:
                self._stop(spec, name, error)
                if not isinstance(error, GaveUp):
                    stopped.add((spec.path, name.model))

    def _system(self, cell: Cell, pace: Pace) -> None:
        from evenmind.run.systems import LiveSystem

        system = LiveSystem(cell, pace, self.budget, self.bar)
        try:
            if self.mode == "check":
                self.drift.append(system.check_drift())
            else:
                system.record(self.mode)
        finally:
            self._count(cell, system.sent)

    def _count(self, cell: Cell, calls: int) -> None:
        self.calls += calls
        if calls and cell.price is None and cell.model.name not in self.unpriced:
            self.unpriced.append(cell.model.name)

    @asynccontextmanager
    async def _asker(self, cell: Cell, pace: Pace) -> AsyncIterator[Asker]:
        async with AsyncExitStack() as stack:
            if is_local(cell.model):
                await stack.enter_async_context(self.processor)
            client = backend_of(cell.model).connect(cell.model, cell.task, cell.facts)
            stack.push_async_callback(client.close)
            asker = Asker(client, cell.model, cell.facts, pace, self.budget)
            try:
                yield asker
            finally:
                self._count(cell, asker.answered)

    async def _record(self, cell: Cell, pace: Pace) -> None:
        create_cassettes_folder(cell.root)
        folder = cell.root / "cassettes" / model_folder(cell.model)
        if not cell.model.trained and read_pinned(folder) != cell.facts:
            write_pinned(folder, cell.facts)
        take = 0
        if cell.cassette.staging:
            self.staged[cell.cassette.path] = cell.cassette
            take = cell.cassette.next_take()
            self.resumed += [line.time for line in cell.cassette.own_lines().values()]
        elif not (cell.cassette.path.exists() or self.shard.suffix):
            # These were paid for, and there is no older recording to keep.
            _commit([replace(cell.cassette, staging=True)])
        if cell.first_step and not cell.first_line:
            await self._first_step(cell, *cell.first_step, pace, take)
            cell = self._cell(cell.spec, cell.name)
        lines = cell.lines()
        with Writer(cell, next((line.take for line in lines if line), take)) as writer:
            if any(lines) and not self.shard.suffix:
                writer.adopt(lines)
            if not any(missing_calls(cell, lines, self.shard)):
                return
            blanks = Blanks(cell, writer.reader, lines)

            def save(wanted: tuple[str, Call], reply: Reply) -> None:
                key, call = wanted
                writer.save(key, reply, call.item.options)
                self.bar.advance()
                blanks.note(call, reply)

            async with self._asker(cell, pace) as asker:
                jobs = (
                    (wanted, cell.request(wanted[1])) for wanted in missing_calls(cell, lines, self.shard)
                )
                await ask_all(asker, jobs, save)

    async def _first_step(self, cell: Cell, key: str, request: Request, pace: Pace, take: int) -> None:
        if self.shard.suffix:
            raise EvenmindError(
                f"every shard must share the first reply of prompt '{cell.prompt.name}'. Record it once "
                "without --evenmind-shard, with 'sample: 1'."
            )
        with Writer(cell, take) as writer:
            async with self._asker(cell, pace) as asker:
                await ask_all(asker, [(key, request)], writer.save_first_step)

    def result(self) -> Recording:
        return Recording(
            calls=self.calls,
            resumed=dates_of(self.resumed) if self.resumed else (),
            spent=self.budget.spent,
            unpriced=tuple(self.unpriced),
            problems=tuple(self.problems),
            drift=tuple(self.drift),
        )
