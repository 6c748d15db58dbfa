"""What the trained classifiers share: turning scores into replies."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evenmind.core.models import Reply
from evenmind.core.readers import write_answer
from evenmind.core.tasks import Answer, Task


def likeliest(probabilities: Sequence[float], task: Task) -> Answer:
    if task.kind == "multilabel":
        return tuple(int(probability > 0.5) for probability in probabilities)
    return probabilities.index(max(probabilities))


def reply_from(logits: NDArray[np.float64], task: Task, version: str, *, shortened: bool = False) -> Reply:
    normaliser = np.logaddexp(0, logits) if task.kind == "multilabel" else np.logaddexp.reduce(logits)
    probabilities = tuple(np.exp(logits - normaliser).tolist())
    text = write_answer(task.kind, task.label_names, likeliest(probabilities, task))
    return Reply(text=text, version=version, probabilities=probabilities, shortened=shortened)
