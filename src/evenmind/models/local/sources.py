"""Where a model's files are: a folder, or one commit on Hugging Face. Nothing here imports torch."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.storage.project import explaining

SHORT_REVISION = 12


class Source(Struct, frozen=True):
    location: str
    """A folder's path or a Hugging Face name."""
    revision: str
    """A digest of the folder, or the commit."""
    config: dict[str, Any]
    where: str
    """The place in a spec or recipe that names the model."""


def require_extra(where: str) -> None:
    if not all(find_spec(library) for library in ("torch", "transformers", "peft", "accelerate")):
        raise EvenmindError(
            f"{where}: running or training this model needs the `local` extra. Install it with "
            '`pip install "evenmind[local]"`, or from a checkout: `pip install "PATH/TO/evenmind[local]"`.'
        )


def digest_folder(folder: Path) -> str:
    """Covers the files that a model loads from, which leaves out subfolders, hidden files and notes."""
    digest = hashlib.sha256()
    with explaining(folder):
        for file in sorted(folder.iterdir(), key=lambda file: file.name):
            if file.is_file() and not file.name.startswith(".") and file.suffix != ".md":
                with file.open("rb") as stream:
                    digest.update(file.name.encode() + b"\0" + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]


def locate(name: str, *, folder: str, revision: str, where: str) -> Source:
    """Find a model's configuration and pin its revision, without fetching its weights."""
    require_extra(where)
    path = Path(folder) / Path(name).expanduser()
    if path.is_dir():
        return Source(str(path), digest_folder(path), _read_config(path / "config.json", where), where)
    if name.startswith((".", "~")) or Path(name).is_absolute():
        raise EvenmindError(f"{where}: there is no folder {path}. Check the model's path.")

    from huggingface_hub import hf_hub_download

    with explaining_downloads(name, where):
        config = Path(hf_hub_download(name, "config.json", revision=revision or None))
    # The cache keeps each commit's files in a folder named after it.
    return Source(name, config.parent.name, _read_config(config, where), where)


def _read_config(path: Path, where: str) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        raise EvenmindError(
            f"{where}: {path} is missing or damaged. Name a folder that `save_pretrained` wrote, "
            "or use `trained:` for one that `evenmind train` wrote."
        ) from None


def context_length(config: dict[str, Any]) -> int | None:
    """None where positions are relative, as in T5."""
    text = config.get("text_config") or config
    length = text.get("max_position_embeddings")
    if length is None and not config.get("is_encoder_decoder"):
        length = text.get("n_positions")
    return None if length is None else int(length)


@contextmanager
def explaining_downloads(name: str, where: str) -> Iterator[None]:
    from huggingface_hub import errors

    access = f"accept its terms at https://huggingface.co/{name}, then run `hf auth login` or set HF_TOKEN"
    advice = {
        errors.GatedRepoError: f"is gated. To get it, {access}.",
        errors.RevisionNotFoundError: "has no such revision. Check `revision`.",
        errors.RepositoryNotFoundError: (
            "is neither a folder nor a model on Hugging Face. Check the name; "
            "for a private model, run `hf auth login` or set HF_TOKEN."
        ),
        errors.HFValidationError: "is neither a folder nor a Hugging Face name, such as google/flan-t5-base.",
        errors.LocalEntryNotFoundError: (
            f"could not be downloaded. Check the name and the connection; if it is gated, {access}."
        ),
    }
    try:
        yield
    except (OSError, ValueError) as error:
        # transformers wraps the hub's errors in its own.
        for kind, sentence in advice.items():
            if isinstance(error, kind) or isinstance(error.__cause__, kind):
                raise EvenmindError(f"{where}: {name} {sentence}") from None
        cause = str(error).partition("\n")[0]
        raise EvenmindError(f"{where}: {name} could not be loaded: {cause}") from None


def writes_text(config: dict[str, Any]) -> bool:
    """False for encoders, which transformers would load as language models and let babble."""
    heads = ("MaskedLM", "Classification", "PreTraining", "QuestionAnswering")
    return not any(name.endswith(heads) for name in config.get("architectures") or ())
