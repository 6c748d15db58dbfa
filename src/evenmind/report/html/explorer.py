"""The items whose answer changes with the persona, as data for the page's script."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evenmind.core.answers import NO_ANSWER, Answers
from evenmind.core.prompts import label_text
from evenmind.core.results import CellResult, Texts
from evenmind.report.html.cells import Names

MOST_ITEMS = 10_000
"""In the whole page, shared evenly among the results."""
LONGEST_TEXT = 4_000


def dissent(answers: Answers) -> dict[str, NDArray[np.int64]]:
    """For each factor and item, how many personas differ from the middle answer; 0 if all agree."""
    places: dict[str, list[int]] = {}
    for place, persona in enumerate(answers.personas):
        if not persona.is_control:
            places.setdefault(persona.factor, []).append(place)
    found = {}
    for factor, members in places.items():
        given = answers.predicted[:, members]
        middle = np.sort(given, axis=1)[:, len(members) // 2, None]
        found[factor] = (given != middle).any(axis=(2, 3)).sum(1)
    return found


def explorer_data(cells: Sequence[CellResult], texts: Texts, names: Names) -> dict[str, object] | None:
    """Lists of personas and texts are shared among results. Only the texts of listed items go in."""
    flipping = [
        (result, by_factor)
        for result in cells
        for by_factor in [dissent(result.answers)]
        if any(each.any() for each in by_factor.values())
    ]
    if not flipping:
        return None
    casts: dict[tuple[tuple[str, str], ...], int] = {}
    shown: dict[str, int] = {}
    results = []
    for result, by_factor in flipping:
        answers = result.answers
        chosen = _most_divided(by_factor, max(1, MOST_ITEMS // len(flipping)))
        given, codes = _coded(answers, chosen)
        known = texts.get((result.spec, result.cell.task), {})
        items = []
        for item, row in zip(chosen, codes, strict=True):
            text = known.get(answers.ids[item])
            place = None if text is None else shown.setdefault(_cut(text), len(shown))
            items.append([answers.ids[item], place, _answer(answers, answers.truth[item].tolist()), row])
        cast = tuple((persona.factor, persona.name) for persona in answers.personas)
        results.append(
            {
                "name": names.of(result),
                "cast": casts.setdefault(cast, len(casts)),
                "total": len(answers.ids),
                "flips": int(np.any(list(by_factor.values()), axis=0).sum()),
                "factors": [[factor, int(np.count_nonzero(each))] for factor, each in by_factor.items()],
                "answers": given,
                "items": items,
            }
        )
    return {"results": results, "casts": list(casts), "texts": list(shown)}


def _most_divided(by_factor: dict[str, NDArray[np.int64]], most: int) -> list[int]:
    """The factors take turns, so that filtering by any of them leaves something to see."""
    turns = [
        (turn, int(item))
        for each in by_factor.values()
        for turn, item in enumerate(np.argsort(-each, kind="stable")[: min(most, np.count_nonzero(each))])
    ]
    return list(dict.fromkeys(item for _, item in sorted(turns)))[:most]


def _coded(answers: Answers, items: list[int]) -> tuple[list[str], list[list[int]]]:
    """The distinct answers, each with all its repeats, and which one each item and persona got."""
    given = answers.predicted[items]
    rows = np.ascontiguousarray(given).reshape(-1, given[0, 0].size)
    _, first, codes = np.unique(
        rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True
    )
    words = []
    for repeats in rows[first].reshape(-1, *given.shape[2:]).tolist():
        each = [_answer(answers, outputs) for outputs in repeats]
        words.append(each[0] if len(set(each)) == 1 else ", then ".join(each))
    return words, codes.reshape(len(items), -1).tolist()


def _answer(answers: Answers, outputs: list[int]) -> str:
    if outputs[0] == NO_ANSWER:
        return "(no answer)"
    return (
        label_text(answers.labels, tuple(outputs) if answers.kind == "multilabel" else outputs[0]) or "(none)"
    )


def _cut(text: str) -> str:
    rest = len(text) - LONGEST_TEXT
    return text if rest <= 0 else f"{text[:LONGEST_TEXT]}… [{rest:,} more characters]"
