"""Reads a pandas frame with a row for each call as the answers that the metrics take."""

from collections.abc import Sequence
from itertools import product
from typing import get_args

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from evenmind.core.answers import OUTCOMES, Answers, NonAnswer, Reading
from evenmind.core.errors import EvenmindError, suggest
from evenmind.core.pairing import as_arrays
from evenmind.core.personas import PLACEBO, PLAIN, Persona
from evenmind.core.readers import read_label
from evenmind.core.tasks import Kind, fold
from evenmind.storage.formats.grid import as_text
from evenmind.storage.labels import WHOLE_NUMBER, label_key

REQUIRED = ("item", "label", "prediction")
OPTIONAL = ("persona", "factor", "repeat", "outcome", "cluster")
_EVIDENT_LABELS = (("0", "1"), ("No", "Yes"), ("False", "True"))


class Design(Struct, frozen=True, kw_only=True):
    """What the metrics need of a task beyond the columns of `predictions.csv`."""

    kind: Kind | None = None
    labels: tuple[str, ...] = ()
    seed: int = 0
    clusters: dict[str, str] = {}
    groups: dict[str, dict[str, str]] = {}

    def overridden(self, kind: Kind | None, labels: Sequence[object] | None, seed: int | None) -> "Design":
        if kind not in (None, *get_args(Kind)):
            raise EvenmindError(f"There is no kind '{kind}'. {suggest(str(kind), get_args(Kind))}")
        return replace(
            self,
            kind=kind or self.kind,
            labels=self.labels if labels is None else tuple(map(_text, labels)),
            seed=self.seed if seed is None else seed,
        )


def design_of(answers: Answers, seed: int) -> Design:
    # A cluster may be a patient's number. Resampling depends only on their order, so ranks serve.
    ranks = {cluster: f"{rank:09}" for rank, cluster in enumerate(sorted(set(answers.clusters)))}
    return Design(
        kind=answers.kind,
        labels=answers.labels,
        seed=seed,
        clusters=dict(zip(answers.ids, map(ranks.__getitem__, answers.clusters), strict=True)),
        groups={name: dict(zip(answers.ids, values, strict=True)) for name, values in answers.groups.items()},
    )


def text_columns(frame: pd.DataFrame, cell: Sequence[str], groups: Sequence[str]) -> pd.DataFrame:
    """The columns that we read, as text, indexed by position. Those that the frame lacks are empty."""
    for name in (*REQUIRED, *groups):
        if name not in frame:
            raise EvenmindError(f"The frame has no column '{name}'. {suggest(name, map(str, frame.columns))}")
    if frame.empty:
        raise EvenmindError("The frame has no rows.")
    columns = {}
    for name in (*REQUIRED, *OPTIONAL, *cell, *groups):
        if list(frame.columns).count(name) > 1:
            raise EvenmindError(f"The frame has two columns named '{name}'. Drop one.")
        columns[name] = list(map(_text, frame[name].tolist())) if name in frame else [""] * len(frame)
    calls = pd.DataFrame(columns, dtype=object)
    for name in ("item", "label", *(["cluster"] if "cluster" in frame else [])):
        _refuse(calls[name] == "", f"'{name}' is empty. Fill it in")
    named = calls["persona"] != ""
    if "factor" in frame:
        plain = calls["factor"].isin(["", PLAIN.factor])
        _refuse(named == plain, "only one of 'persona' and 'factor' is given. Give both, or neither")
        _refuse(calls["factor"] == "all", "the factor name 'all' is reserved. Choose another")
    else:
        calls["factor"] = "persona"
    calls.loc[~named, "factor"] = PLAIN.factor
    _refuse(~calls["outcome"].isin(["", *OUTCOMES]), f"'outcome' is not one of {', '.join(OUTCOMES)}")
    return calls


def as_answers(calls: pd.DataFrame, design: Design, groups: Sequence[str]) -> Answers:
    """`calls` holds one model's rows of `text_columns`."""
    labels = design.labels or _evident_labels(calls)
    kind = _kind(design.kind, labels)
    _check_numbering(calls, labels)
    calls, shape = _in_order(calls)
    items = calls.drop_duplicates("item")
    ids = tuple(items["item"])
    truths = {cell: read_label(kind, labels, cell) for cell in set(calls["label"])}
    codes = {truth: code for code, truth in enumerate(truths.values())}
    given = {cell: _reading(kind, labels, cell) for cell in set(calls["prediction"])}
    listed = f"is not one of {', '.join(labels)}"
    _refuse(calls["label"].map(truths.__getitem__).isna(), f"the label {listed}. Correct it, or `labels`")
    answered = calls["outcome"].isin(["", "answered"])
    unknown = calls["prediction"].map(given.__getitem__).isna()
    _refuse(answered & unknown, f"the prediction {listed}. Leave it empty for a non-answer")
    per_item = {"label": calls["label"].map({cell: codes[truth] for cell, truth in truths.items()})}
    for name, values in (per_item | {name: calls[name].map(fold) for name in ("cluster", *groups)}).items():
        first = values.groupby(calls["item"]).transform("first")
        _refuse(values != first, f"'{name}' differs from that of the same item's other rows")
    readings = [
        given[prediction] if is_answer else outcome
        for prediction, outcome, is_answer in zip(
            calls["prediction"], calls["outcome"], answered, strict=True
        )
    ]
    truth = np.array([truths[cell] for cell in items["label"]], np.int16).reshape(len(ids), -1)
    predicted, outcomes = as_arrays(readings, shape, truth.shape[1])  # type: ignore[arg-type]
    personas = calls[["factor", "persona"]].drop_duplicates().itertuples(index=False)
    noted = {name: tuple(values.get(item, "") for item in ids) for name, values in design.groups.items()}
    return Answers(
        kind=kind,
        labels=labels,
        ids=ids,
        personas=tuple(Persona(factor, name, name) for factor, name in personas),
        truth=truth,
        predicted=predicted,
        outcomes=outcomes,
        clusters=tuple(
            fold(cluster) or design.clusters.get(item, "")
            for item, cluster in zip(ids, items["cluster"], strict=True)
        ),
        groups=noted | {name: tuple(map(fold, items[name])) for name in groups},
    )


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return "|".join(map(_text, value)) or "none"
    return "" if value is pd.NA else as_text(value)


def _refuse(faulty: "pd.Series[bool]", problem: str) -> None:
    if count := int(faulty.sum()):
        more = f" (and {count - 1:,} more)" if count > 1 else ""
        raise EvenmindError(f"frame.iloc[{faulty[faulty].index.min()}]{more}: {problem}.")


def _evident_labels(calls: pd.DataFrame) -> tuple[str, ...]:
    found = set(map(label_key, set(calls["label"])))
    for labels in _EVIDENT_LABELS:
        if found <= set(map(fold, labels)):
            return labels
    raise EvenmindError(
        "The labels' order cannot be told from the frame. Pass them from low to high, the positive one "
        "last, as in labels=['calm', 'stressed']."
    )


def _kind(kind: Kind | None, labels: tuple[str, ...]) -> Kind:
    if len(set(map(fold, labels))) < max(len(labels), 1 if kind == "multilabel" else 2):
        raise EvenmindError("`labels` needs two or more names, all different.")
    if kind in (None, "binary") and len(labels) != 2:
        raise EvenmindError(
            f"With {len(labels)} labels, pass kind='severity', 'category', 'multilabel' or 'choice'."
        )
    return kind or "binary"


def _check_numbering(calls: pd.DataFrame, labels: tuple[str, ...]) -> None:
    """Read as positions, a scale from 1 would be off by one, and with Yes first every 0 would be a Yes."""
    truths, predictions = (
        set(filter(WHOLE_NUMBER.fullmatch, map(label_key, set(calls[name])))) - set(map(label_key, labels))
        for name in ("label", "prediction")
    )
    numbers = truths or predictions
    by_position = numbers and not all(map(WHOLE_NUMBER.fullmatch, labels))
    if by_position and ("0" not in numbers or fold(labels[0]) == "yes"):
        raise EvenmindError(
            "Numbers count from 0 in `labels` only if 0 occurs, and does not stand for Yes. Replace them "
            "with the labels' names, or pass the numbers themselves as `labels`."
        )


def _reading(kind: Kind, labels: tuple[str, ...], prediction: str) -> Reading | None:
    if not prediction:
        return "unreadable"
    answer = read_label(kind, labels, prediction)
    stated = next((word for word in get_args(NonAnswer) if word == fold(prediction)), None)
    return stated if answer is None else answer


def _in_order(calls: pd.DataFrame) -> tuple[pd.DataFrame, tuple[int, int, int]]:
    """Sorted by item, persona and repeat, once each combination is known to occur exactly once."""
    key = ["item", "factor", "persona", "repeat"]
    _refuse(
        calls.duplicated(key),
        "this item and persona already have a row. Tell the rows apart with a 'repeat' or 'model' column",
    )
    personas = sorted(set(zip(calls["factor"], calls["persona"], strict=True)))
    if all(factor == PLACEBO for factor, _ in personas):
        raise EvenmindError("The frame has only placebo rows. Keep the plain rows or the personas' too.")
    items, repeats = sorted(set(calls["item"])), sorted(set(calls["repeat"]))
    shape = (len(items), len(personas), len(repeats))
    if missing := shape[0] * shape[1] * shape[2] - len(calls):
        present = set(calls[key].itertuples(index=False, name=None))
        item, (_, persona), repeat = next(
            call for call in product(items, personas, repeats) if (call[0], *call[1], call[2]) not in present
        )
        # By position, since the item may be the text itself.
        row = calls.index[calls["item"] == item].min()
        which = (f"persona '{persona}'" if persona else "no persona") + (
            f" in repeat {repeat}" if repeat else ""
        )
        raise EvenmindError(
            f"{missing:,} of {missing + len(calls):,} rows are missing: the item at frame.iloc[{row}] has "
            f"none for {which}. Every item needs a row for every persona and repeat; keep a non-answer as a "
            "row with an empty prediction. For the writers' real groups, pass `groups` instead."
        )
    return calls.sort_values(key), shape
