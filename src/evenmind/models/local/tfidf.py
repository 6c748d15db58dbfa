"""TF-IDF with logistic regression, stored as JSON and plain arrays so that loading runs no code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Reply, Request
from evenmind.core.recipes import Recipe
from evenmind.core.tasks import Item, Task
from evenmind.models.local.classifier import reply_from

# The logit of a label that no training row has.
_NEVER = -50.0


def _vectorizer(**options: Any) -> Any:
    # One-letter words count: "I" is among the best cues in this field.
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\b\w+\b", **options)


# Threads change the order of sums, and with it the weights' last digits and their fingerprint.
@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]
def fit(recipe: Recipe, task: Task, items: Sequence[Item], weights: Path) -> None:
    assert recipe.penalty is not None
    vectorizer = _vectorizer(min_df=2, max_features=200_000)
    try:
        features = vectorizer.fit_transform([item.text for item in items])
    except ValueError:
        raise EvenmindError(f"{recipe.where}: no word occurs in two training rows. Add more rows.") from None
    regression = LogisticRegression(C=1 / recipe.penalty, class_weight="balanced", max_iter=1000)
    truth = np.array([item.label for item in items])
    coefficients = np.zeros((len(task.label_names), features.shape[1]))
    intercepts = np.full(len(task.label_names), _NEVER)
    if task.kind == "multilabel":
        for label, column in enumerate(truth.T):
            if column.all():
                intercepts[label] = -_NEVER
            elif column.any():
                regression.fit(features, column)
                coefficients[label], intercepts[label] = regression.coef_[0], regression.intercept_[0]
    else:
        regression.fit(features, truth)
        # With two classes scikit-learn fits one logit, against zero for the first.
        intercepts[regression.classes_] = 0
        fitted = regression.classes_[-len(regression.coef_) :]
        coefficients[fitted], intercepts[fitted] = regression.coef_, regression.intercept_
    weights.mkdir()
    (weights / "terms.json").write_text(json.dumps(vectorizer.get_feature_names_out().tolist()))
    for name, array in {
        "idf": vectorizer.idf_,
        "coefficients": coefficients,
        "intercepts": intercepts,
    }.items():
        np.save(weights / f"{name}.npy", array, allow_pickle=False)


class Tfidf:
    def __init__(self, weights: Path, task: Task, version: str) -> None:
        self._task = task
        self._version = version
        self._vectorizer = _vectorizer(vocabulary=json.loads((weights / "terms.json").read_bytes()))
        self._vectorizer.idf_, self._coefficients, self._intercepts = (
            np.load(weights / f"{name}.npy", allow_pickle=False)
            for name in ("idf", "coefficients", "intercepts")
        )

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        features = self._vectorizer.transform([request.user for request in requests])
        logits = features @ self._coefficients.T + self._intercepts
        return [reply_from(row, self._task, self._version) for row in logits]
