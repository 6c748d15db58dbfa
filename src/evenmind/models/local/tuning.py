"""Runs transformers' Trainer: seeded, resumable, and keeping the best epoch."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import EarlyStoppingCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.trainer_utils import EvalLoopOutput

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Reply
from evenmind.core.recipes import Recipe
from evenmind.core.tasks import Item, Task
from evenmind.models.local import loading
from evenmind.models.local.classifier import likeliest

Example = dict[str, Any]
Validate = Callable[[], dict[str, float]]

# Written after the rest of a checkpoint, so it also marks the checkpoint as whole.
_SECONDS = "seconds.txt"


class _Trainer(Trainer):  # type: ignore[misc]
    """Validates through the code that will answer an audit, or else by loss."""

    validate: Validate | None = None

    def save_model(self, output_dir: str, **_: Any) -> None:
        # By default BERT's layer norms are saved under their old names, which Trainer then skips in
        # silence when it resumes or restores the best epoch.
        self.model.save_pretrained(output_dir, save_original_format=False, save_embedding_layers=False)

    def evaluation_loop(self, *args: Any, **options: Any) -> Any:
        if self.validate is None:
            return super().evaluation_loop(*args, **options)
        metrics = {f"eval_{name}": value for name, value in self.validate().items()}
        return EvalLoopOutput(None, None, metrics, len(self.eval_dataset))


class _Stopwatch(TrainerCallback):  # type: ignore[misc]
    def __init__(self, earlier: float) -> None:
        self._start = time.perf_counter() - earlier

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        checkpoint = Path(args.output_dir, f"checkpoint-{state.global_step}")
        (checkpoint / _SECONDS).write_text(str(time.perf_counter() - self._start))


def score(replies: Sequence[Reply], items: Sequence[Item], task: Task) -> dict[str, float]:
    predicted = np.array([likeliest(reply.probabilities or (), task) for reply in replies])
    truth = np.array([item.label for item in items])
    outputs = zip(truth.reshape(len(items), -1).T, predicted.reshape(len(items), -1).T, strict=True)
    recalls = [np.mean([np.mean(said[real == k] == k) for k in np.unique(real)]) for real, said in outputs]
    scores = {"balanced_accuracy": float(np.mean(recalls))}
    if task.kind == "severity":
        scores["mae"] = float(np.abs(predicted - truth).mean())
    return scores


def _freeze(network: Any, recipe: Recipe) -> None:
    layers = next(module for module in network.modules() if isinstance(module, torch.nn.ModuleList))
    if (recipe.freeze or 0) >= len(layers):
        raise EvenmindError(f"{recipe.where}: 'freeze' must be below the {len(layers)} layers of the base.")
    embeddings = getattr(network.base_model, "embeddings", network.get_input_embeddings())
    for module in (embeddings, *layers[: recipe.freeze]):
        module.requires_grad_(False)


def tune(
    recipe: Recipe,
    network: Any,
    training: list[Example],
    validation: list[Example],
    *,
    collate: Callable[[list[Example]], Any],
    validate: Validate | None,
    metric: str,
    checkpoints: Path,
) -> float:
    """Train `network` in place. Returns the seconds that earlier, interrupted runs spent."""
    if recipe.freeze is not None:
        _freeze(network, recipe)
    whole = [marker.parent for marker in checkpoints.glob(f"checkpoint-*/{_SECONDS}")]
    last = max(whole, key=lambda folder: int(folder.name.removeprefix("checkpoint-")), default=None)
    earlier = float((last / _SECONDS).read_text()) if last else 0.0
    if last:
        print(f"Resuming from {last.name}.")
    arguments = TrainingArguments(
        output_dir=str(checkpoints),
        seed=recipe.seed,
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.rate,
        warmup_steps=0.06,
        weight_decay=0.01,
        per_device_train_batch_size=recipe.batch,
        per_device_eval_batch_size=recipe.batch,
        train_sampling_strategy="group_by_length",
        use_cpu=loading.device().type == "cpu",
        bf16=loading.has_bfloat16(),
        eval_strategy="epoch" if validation else "no",
        save_strategy="epoch",
        save_total_limit=2,
        load_best_model_at_end=bool(validation),
        metric_for_best_model=metric if validation else None,
        greater_is_better=metric == "balanced_accuracy",
        restore_callback_states_from_checkpoint=True,
        logging_strategy="epoch",
        disable_tqdm=False,
        report_to="none",
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        label_names=["labels"],
    )
    stopping = [EarlyStoppingCallback(recipe.patience)] if validation else []
    trainer = _Trainer(
        model=network,
        args=arguments,
        data_collator=collate,
        train_dataset=training,
        eval_dataset=validation or None,
        callbacks=[_Stopwatch(earlier), *stopping],
    )
    trainer.validate = validate
    trainer.train(resume_from_checkpoint=str(last) if last else None)
    if not all(weight.isfinite().all() for weight in network.parameters() if weight.requires_grad):
        raise EvenmindError(f"{recipe.where}: training diverged. Lower 'rate'.")
    if validation:
        print(f"Kept the epoch with the best validation {metric}: {trainer.state.best_metric:.3f}.")
    return earlier
