"""A trained model's folder. Only its manifest is committed, and replay needs nothing else."""

from pathlib import Path

import msgspec
from msgspec import Struct

from evenmind.core.errors import EvenmindError
from evenmind.core.recipes import Method
from evenmind.core.tasks import Kind
from evenmind.storage.project import explaining, shown_path, write_whole

FORMAT = 1
MANIFEST = "evenmind.json"
WEIGHTS = "weights"
CHECKPOINTS = "checkpoints"
TRAINING_FILE = "training.jsonl"
VALIDATION_FILE = "validation.jsonl"

# Weights and vocabularies can give away the text that they were trained on.
_IGNORE = ["*", "!.gitignore", f"!{MANIFEST}"]


class _Versioned(Struct, frozen=True, kw_only=True):
    format: int = FORMAT


class Manifest(_Versioned, frozen=True, kw_only=True):
    fingerprint: str
    """A digest of the weights, and of the settings here that change a reply."""
    method: Method
    base: str = ""
    """A Hugging Face name, or a folder relative to this one."""
    base_revision: str = ""
    prompt: str = ""
    task: str
    kind: Kind
    labels: tuple[str, ...]
    takes_prompts: bool
    max_length: int | None = None
    """The tokens that an encoder reads of each text."""
    context: int | None = None
    rows: int
    seconds: float
    latency: float | None = None
    """Seconds a call, in a batch, on the machine that trained it."""
    seen: tuple[str, ...]
    """The `text_digest` of every training and validation row."""


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise EvenmindError(
            f"{shown_path(folder)}: no trained model here, since {MANIFEST} is missing. "
            "Check the path, or run `evenmind train RECIPE`."
        )
    with explaining(path):
        source = path.read_bytes()
    try:
        if msgspec.json.decode(source, type=_Versioned).format > FORMAT:
            raise EvenmindError(f"{shown_path(path)}: a newer Evenmind wrote this. Upgrade Evenmind.")
        return msgspec.json.decode(source, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise EvenmindError(
            f"{shown_path(path)}: damaged ({error}). Restore it from git, or train the model again."
        ) from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_whole(folder / MANIFEST, [msgspec.json.format(msgspec.json.encode(manifest), indent=1), b"\n"])


def claim_folder(folder: Path) -> None:
    """Make a folder ready for training, unless it holds a finished model or someone else's files."""
    ignore = folder / ".gitignore"
    with explaining(folder):
        if (folder / MANIFEST).exists() or (folder / TRAINING_FILE).exists():
            raise EvenmindError(
                f"{shown_path(folder)}: already holds a finished training run, which recordings may depend "
                "on. To replace it, delete the folder; to keep both, change 'output'."
            )
        ours = ignore.is_file() and ignore.read_text(errors="replace").split() == _IGNORE
        if not ours and folder.exists() and any(folder.iterdir()):
            raise EvenmindError(f"{shown_path(folder)}: holds other files. Set 'output' to a new folder.")
    write_whole(ignore, [f"{line}\n".encode() for line in _IGNORE])
