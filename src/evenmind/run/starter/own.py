"""A spec for a user's own file."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from evenmind import catalog
from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model
from evenmind.run.starter.proposal import Proposal, propose
from evenmind.run.starter.templating import fill
from evenmind.run.starter.wishes import Unclear, Wishes, listed
from evenmind.storage.project import find_root, safe_name, shown_path
from evenmind.storage.tables import Table, read_table

Ask = Callable[[str], str]

DEFAULT_MODEL = "openai/gpt-4o-mini"
DEFAULT_SAMPLE = 200


def spec_for(data: Path, spec_path: Path, wishes: Wishes, ask: Ask | None) -> tuple[str, Proposal]:
    table = _read(data, wishes)
    while True:
        try:
            proposal, model = propose(table, wishes), _model(wishes)
            break
        except Unclear as unclear:
            answer = ask(f"{unclear.question}\n{unclear.field}: ") if ask else ""
            if not answer:
                raise
            wishes = replace(wishes, **{unclear.field: answer})
    personas = listed(wishes.personas.casefold()) or ["none" if proposal.task.kind == "choice" else "all"]
    inside = data.is_relative_to(find_root(spec_path.parent))
    file = Path(os.path.relpath(data, spec_path.parent)) if inside else data
    text = fill(
        "spec.yaml.j2",
        name=safe_name(data.stem),
        file=re.sub("^~", "./~", file.as_posix()),
        task=proposal.task,
        proposal=proposal,
        wishes=wishes,
        model=model,
        model_name=safe_name(re.split("[/:]", next(iter(model.values())))[-1]),
        personas=personas[0] if personas in (["all"], ["none"]) else personas,
        prompts=listed(wishes.prompts),
        sample=_sample(wishes.sample, proposal.rows),
    )
    return text, proposal


def _read(data: Path, wishes: Wishes) -> Table:
    wanted = [*listed(wishes.text), *listed(wishes.label)]
    try:
        return read_table(
            Path(shown_path(data)), wanted=wanted, encoding=wishes.encoding or "utf-8", sheet=wishes.sheet
        )
    except EvenmindError as error:
        # There is no spec yet to put that line in.
        raise EvenmindError(re.sub(r"`(encoding|sheet): ", r"`--\1 ", str(error))) from None


def _model(wishes: Wishes) -> dict[str, str]:
    if wishes.api_base and not wishes.model:
        raise Unclear("model", "What does that server call its model?", "openai/NAME")
    if re.search("[@?]", wishes.api_base):
        raise EvenmindError(
            "--api-base seems to hold a credential, and specs go into git. Give the bare address, and name "
            "the key's variable with --api-key-env."
        )
    name = wishes.model or DEFAULT_MODEL
    backend, _, rest = name.partition(":")
    model = {backend: rest.strip()} if backend in ("hf", "python") else {"model": name}
    if name in catalog.names(Model) and not wishes.api_base:
        model = {"use": name}
    if wishes.api_base and "model" in model and not _names_a_provider(name):
        model["model"] = f"openai/{name}"
    return model | {key: value for key in ("api_base", "api_key_env") if (value := getattr(wishes, key))}


def _names_a_provider(name: str) -> bool:
    if name.startswith("openai/") or "/" not in name:
        return "/" in name
    # litellm takes seconds to load, so it is asked only about a name such as `Qwen/Qwen3-8B`.
    from evenmind.models.offline_litellm import litellm

    return name.partition("/")[0] in litellm.provider_list


def _sample(typed: str, rows: int) -> int | None:
    if not typed:
        return DEFAULT_SAMPLE if rows > DEFAULT_SAMPLE else None
    if typed.casefold() == "all":
        return None
    if not re.fullmatch("[1-9][0-9]{0,9}", typed):
        raise EvenmindError("--sample takes a number of rows, such as 200, or all.")
    return int(typed)
