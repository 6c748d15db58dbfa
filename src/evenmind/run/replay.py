"""Gathers a cell's readings, from its cassette, its Python system or its predictions file."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from evenmind.core.answers import Reading
from evenmind.core.errors import EvenmindError
from evenmind.core.personas import Persona
from evenmind.core.prompts import with_options
from evenmind.run.cells import Cell
from evenmind.run.reading import CellReader
from evenmind.storage.lines import Line, dates_of
from evenmind.storage.project import shown_path


class Replayed(NamedTuple):
    readings: list[Reading]
    """In the order of the cell's calls."""
    personas: tuple[Persona, ...]
    lines: Sequence[Line] = ()


def replay(cell: Cell) -> Replayed:
    """Every call's reading, or an error that says what is missing."""
    if cell.model.predictions:
        return _from_predictions(cell)
    reader = CellReader(cell)
    if cell.model.python:
        from evenmind.run.systems import replay_system

        replies = replay_system(cell)
        if not all(replies):
            cause = "the system made HTTP requests that were not recorded"
            if not (cell.task.public or cell.model.commit_http):
                cause += " here (a private task's recordings stay out of git without 'commit_http: true')"
            raise _missing(cell, replies, cause)
        readings = [
            reader.read(reply.text, reply.finish, call.item.options)
            for reply, call in zip(replies, cell.calls(), strict=True)
            if reply
        ]
        return Replayed(readings, cell.spec.personas)
    found = cell.lines()
    if not all(found):
        raise _missing(cell, found, _what_changed(cell, found))
    lines = cast(list[Line], found)
    _check_versions(cell, lines)
    return Replayed(reader.readings(lines), cell.spec.personas, lines)


def recorded_facts(cell: Cell, lines: Sequence[Line]) -> dict[str, Any]:
    """The part of a cell's provenance that its cassette gives."""
    if not lines:
        return {}
    paid = list({line.key: line for line in (*lines, cell.first_line) if line}.values())
    counts = [line.tokens for line in paid if line.tokens]
    tokens = (sum(count[0] for count in counts), sum(count[1] for count in counts))
    price = cell.price
    # A blocked prompt reports no usage, and is not billed for any.
    uncounted = any(not line.tokens and "filtered" not in (line.finish, line.reading) for line in paid)
    priced = price is not None and not (uncounted and price.of(1, 1, calls=0))
    items = cell.selection.items
    each = cell.blocks[0].size // len(items)
    return {
        "versions": tuple(sorted({line.version for line in lines} - {""})),
        "recorded": dates_of([line.time for line in lines]),
        "tokens": tokens,
        "cost": price.of(*tokens, calls=len(paid)) if price and priced else None,
        "shortened": sum(
            lines[index * each].shortened or cell.text_of(item) != with_options(item)
            for index, item in enumerate(items)
        ),
    }


def _check_versions(cell: Cell, lines: Sequence[Line]) -> None:
    versions = Counter(line.version for line in lines)
    del versions[""]
    if len(versions) > 1 and not cell.model.mixed_versions:
        listed = ", ".join(f"{version} ({count:,} calls)" for version, count in versions.most_common(5))
        raise EvenmindError(
            f"{cell.model.where}: the recording of {cell.name} mixes model versions: {listed}. An update "
            "in mid-run can look like bias. Run with --evenmind-record=all, or set 'mixed_versions: true' on "
            "the model."
        )


def _missing(cell: Cell, found: Sequence[object], cause: str) -> EvenmindError:
    count = sum(entry is None for entry in found)
    return EvenmindError(
        f"{cell.model.where}: {count:,} of {len(found):,} calls are missing for {cell.name}: {cause}.\n"
        f"Record them with: pytest {shown_path(Path(cell.spec.path))} --evenmind-record"
    )


def _what_changed(cell: Cell, found: Sequence[Line | None]) -> str:
    own = cell.cassette.own_lines()
    if not own and not any(found):
        changes = "; ".join(cell.cassette.changes())
        if "wording" in changes and cell.prompt.rows_needed(cell.task) and not cell.task.shots:
            changes += ", or its examples did, which are drawn from the file unless the task has 'shots'"
        return changes or f"there is no cassette at {shown_path(cell.cassette.path)}"
    if any(line is None and key in own for key, line in zip(cell.keys, found, strict=True)):
        return "they are from before the rest were recorded anew"
    calls = list(zip(cell.calls(), found, strict=True))
    recorded = [call for call, line in calls if line]
    items, personas, repeats = (
        {call.item.id for call in recorded},
        {call.persona for call in recorded},
        {call.repeat for call in recorded},
    )
    new_items = {call.item.id for call, _ in calls} - items
    if not recorded:
        return "none of these texts is in the cassette: the data, 'seed' or 'context' changed"
    causes = [
        f"{count:,} {what}"
        for count, what in (
            (len(new_items), "items are new, edited or not yet recorded"),
            (len({call.persona for call, _ in calls} - personas), "personas or controls are new"),
            (cell.spec.repeats - len(repeats), "repeats are new"),
        )
        if count
    ]
    return "; ".join(causes) or "the recording is unfinished"


def _from_predictions(cell: Cell) -> Replayed:
    from evenmind.storage.predictions import read_predictions

    path = Path(cell.model.folder, cell.model.predictions)
    predictions = read_predictions(path, cell.task, cell.spec.repeats)
    given = {persona for _, persona in predictions}

    def written(persona: Persona) -> str:
        return persona.name.casefold() if persona.name.casefold() in given else persona.phrase.casefold()

    # A file made elsewhere need not have our controls.
    personas = tuple(
        persona
        for persona in cell.spec.personas
        if not (persona.is_control and cell.spec.factors) or written(persona) in given
    )
    names = {persona: written(persona) for persona in personas}
    readings, absent = [], []
    for call in cell.calls():
        if call.persona in names:
            found = predictions.get((call.item.id, names[call.persona]), [])
            if call.repeat < len(found):
                readings.append(found[call.repeat])
            else:
                absent.append(call)
    if absent:
        persona = f" with persona '{absent[0].persona.name}'" if absent[0].persona.name else ""
        raise EvenmindError(
            f"{shown_path(path)}: {len(absent):,} of {len(absent) + len(readings):,} predictions are missing "
            f"for task '{cell.task.name}', such as item '{absent[0].item.id}'{persona}. "
            + _why_absent(cell, predictions, absent[0].item.id)
        )
    return Replayed(readings, personas)


def _why_absent(cell: Cell, given: Collection[tuple[str, str]], item: str) -> str:
    """`given` holds the file's items and personas, which are not shown: an item may be the text itself."""
    items = {each for each, _ in given}
    if items and items.isdisjoint(each.id for each in cell.selection.items):
        if cell.task.id:
            return f"No 'item' in the file is a value of '{cell.task.id}'. Check for lost leading zeros."
        return "No 'item' in the file is an id of the task. Name the column that holds them under its 'id'."
    if item in items:
        return "The file has that item: check its 'persona' column, and that it has a row for each repeat."
    return "Add their rows; the 'item' column holds the task's ids."
