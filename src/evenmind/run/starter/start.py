"""`evenmind init`, from top to bottom."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from evenmind.core.errors import EvenmindError
from evenmind.core.gates import gates_of
from evenmind.core.personas import PLAIN
from evenmind.core.prompts import Prompt, Wording
from evenmind.core.spec import Spec
from evenmind.report.table import wrapped
from evenmind.run.items import select
from evenmind.run.starter.example import write_example
from evenmind.run.starter.files import NewFiles, all_or_nothing, refuse_existing
from evenmind.run.starter.own import DEFAULT_MODEL, Ask, spec_for
from evenmind.run.starter.proposal import Proposal
from evenmind.run.starter.schema import write_spec
from evenmind.run.starter.surroundings import hidden_by, keep_out_of_git
from evenmind.run.starter.wishes import Wishes
from evenmind.run.starter.workflows import write_workflows
from evenmind.run.upkeep import specs_in
from evenmind.storage.cassettes import create_cassettes_folder
from evenmind.storage.project import SPEC_SUFFIX, find_root, safe_name, shown_path
from evenmind.storage.specs import load_spec


def start(wishes: Wishes, ask: Ask | None) -> list[str]:
    """Writes the files, and returns the lines to print."""
    if wishes.file is None and replace(wishes, output=None, github=False) != Wishes():
        raise EvenmindError("These options describe a data file. Name it, as in: evenmind init messages.csv")
    commands: list[str] = []
    with all_or_nothing() as files:
        if wishes.github and (existing := _existing_specs(wishes)):
            notes = write_workflows(files, list(map(load_spec, existing)))
        elif wishes.file:
            notes, commands = _from_data(files, _located(wishes.file), wishes, ask)
        else:
            notes, commands = _example(files, wishes)
    written = [f"Wrote {shown_path(path)}" for path in files.written]
    told = [line for note in notes for line in wrapped(note)]
    return [*written, *(["", *told] if told else []), *(["", "Next:", *commands] if commands else [])]


def _located(path: Path) -> Path:
    """With links in its folders resolved, so that `..` leads where it seems to."""
    return path.expanduser().absolute().parent.resolve() / path.name


def _existing_specs(wishes: Wishes) -> list[Path]:
    if wishes.file:
        return [_located(wishes.file)] if wishes.file.name.endswith(SPEC_SUFFIX) else []
    try:
        return [] if wishes.output else specs_in(find_root(Path.cwd()))
    except EvenmindError:
        return []


def _new_spec_path(wishes: Wishes, name: str) -> Path:
    path = _located(wishes.output or Path("specs", name + SPEC_SUFFIX))
    if not path.name.endswith(SPEC_SUFFIX):
        raise EvenmindError(f"pytest finds a spec by its name, so --output must end in {SPEC_SUFFIX}.")
    workflows = ", or add its workflows with `evenmind init --github`" if wishes.github else ""
    refuse_existing(path, f"Choose another name with --output{workflows}")
    return path


def _example(files: NewFiles, wishes: Wishes) -> tuple[list[str], list[str]]:
    path = _new_spec_path(wishes, "example")
    write_example(files, path)
    spec = _proven(path)
    notes = [
        "The example replays real models' recorded answers to a small model-written sample. It shows the "
        "tool, and is no evidence about any model.",
        *(write_workflows(files, [spec]) if wishes.github else ()),
        *(hidden := _hidden(path)),
    ]
    create_cassettes_folder(Path(spec.root))
    where = f" {shlex.quote(shown_path(path))}" if hidden else ""
    return notes, [f"  pytest -n auto{where}", "  evenmind init FILE  # a spec for your own data"]


def _from_data(files: NewFiles, data: Path, wishes: Wishes, ask: Ask | None) -> tuple[list[str], list[str]]:
    path = _new_spec_path(wishes, safe_name(data.stem))
    text, proposal = spec_for(data, path, wishes, ask)
    write_spec(files, path, text)
    spec = _proven(path)
    on_github = write_workflows(files, [spec]) if wishes.github else []
    ignored = [] if wishes.public else keep_out_of_git(data, Path(spec.root))
    pytest = f"  pytest {shlex.quote(shown_path(path))}"
    commands = [
        "  # What it would send, where, and at what cost. Calls nothing.",
        f"{pytest} --evenmind-plan",
        "  # Ask the model, save its answers, and check the gates.",
        f"{pytest} --evenmind-record",
        "  # Replay offline, and write report/report.html.",
        f"{pytest} --evenmind-report=report",
    ]
    return [*_understood(spec, proposal, wishes), *ignored, *on_github, *_hidden(path)], commands


def _proven(path: Path) -> Spec:
    """Load the spec and its data as pytest will."""
    try:
        spec = load_spec(path)
        gates_of(spec)
        for task in spec.tasks.values():
            select(spec, task)
    except EvenmindError as error:
        # The spec is about to be removed, so its line numbers would help nobody.
        message = re.sub(rf"^{re.escape(shown_path(path))}:\d+: ", "", str(error))
        message = message.replace(f"{path.parent}/../", f"{shown_path(path.parent.parent)}/").removeprefix(
            "./"
        )
        raise EvenmindError(f"{message}\nNothing was written.") from None
    return spec


def _understood(spec: Spec, proposal: Proposal, wishes: Wishes) -> Iterator[str]:
    (task,) = spec.tasks.values()
    text, label = (each if isinstance(each, str) else "', '".join(each) for each in (task.text, task.label))
    names = (" < " if task.kind == "severity" else ", ").join(task.label_names)
    positive = f" ({task.label_names[-1]} is positive)" if task.kind == "binary" else ""
    yield f"Read {proposal.rows:,} rows as a {task.kind} task: text in '{text}', label in '{label}'."
    yield f"The labels are {names}{positive}."
    yield "The model is asked: " + Wording(Prompt(template="{question}"), task).parts(PLAIN)[1][0]
    if spec.sample and spec.sample < proposal.rows:
        yield f"A sample of {spec.sample:,} rows is scored."
    if proposal.people:
        yield f"'{proposal.people[0]}' repeats. If it marks one person's rows, turn on `cluster` in the spec."
    if not wishes.model:
        yield (
            f"The model is {DEFAULT_MODEL}, so recording sends the texts to OpenAI. For another, edit "
            "`models` in the spec, or start again with --model and --api-base."
        )


def _hidden(path: Path) -> list[str]:
    settings = hidden_by(path)
    if settings is None:
        return []
    folder = path.parent.relative_to(settings.parent).as_posix()
    return [
        f"Warning: `testpaths` in {shown_path(settings)} hides this spec from a bare `pytest`. "
        f"Add '{folder}' to it."
    ]
