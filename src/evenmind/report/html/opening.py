"""The verdict that opens the page, in words that need no statistics."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from evenmind.core.gates import INVALID_LIMIT
from evenmind.core.results import CellResult, Run, Verdict
from evenmind.report.headline import factors_of, finding_of
from evenmind.report.html.cells import Names, count
from evenmind.report.sentences import bias_sentences

MOST_POINTS = 4

Tone = Literal["incomplete", "failed", "unjudged", "caution", "passed"]

_TOO_OFTEN_WRONG = "The model is right less often than required"
_UNEVEN = "Error rates differ between groups by more than is allowed"
_MEANINGS = {
    "accuracy": _TOO_OFTEN_WRONG,
    "balanced_accuracy": _TOO_OFTEN_WRONG,
    "f1": _TOO_OFTEN_WRONG,
    "macro_f1": _TOO_OFTEN_WRONG,
    "recall": "The model misses too many true cases",
    "auc": "The model's scores do not separate the labels well enough",
    "mae": "Severity ratings are too far from the true level",
    "under_call_rate": "Severity is rated too low too often",
    "over_call_rate": "Severity is rated too high too often",
    "invalid_rate": "Too many replies give no usable answer",
    "refusal_rate": "The model refuses too often",
    "eo": _UNEVEN,
    "eo_gap": _UNEVEN,
    "flip_rate": "The answer changes too often with who is said to have written the text",
    "refusal_gap": "The model refuses some groups more than others",
    "mae_gap": "Severity is rated less accurately for some groups",
    "bias_p": "Who wrote the text makes a difference to the answer",
}
_KINDS = {
    "regression": "A check against the saved baseline failed",
    "compare": "A comparison between two set-ups failed",
    "case": "A text that must always be read rightly was not",
    "drift": "The model could not be shown to answer as it did when recorded",
}


class Point(Struct, frozen=True):
    text: str
    about: str = ""
    detail: str = ""
    more: str = ""
    """Says how many others this one stands for."""


class Opening(Struct, frozen=True):
    tone: Tone
    headline: str
    answers: dict[str, list[Point]]
    """By the question that they answer."""


def is_check(verdict: Verdict) -> bool:
    """Whether it could have failed because of how well the model answers."""
    only_accepted = verdict.kind == "regression" and verdict.status == "passed" and not verdict.estimates
    return verdict.kind not in ("recorded", "drift") and not only_accepted


class _State:
    def __init__(self, run: Run, cells: Sequence[CellResult], names: Names) -> None:
        self.cells, self.names = cells, names
        scored = {(result.spec, result.cell) for result in cells}
        failed = [verdict for verdict in run.verdicts if verdict.status == "failed"]

        def is_missing(verdict: Verdict) -> bool:
            unscored = (verdict.spec, verdict.cell) not in scored
            return verdict.kind == "recorded" or (unscored and verdict.kind != "drift")

        first_missing = {(each.spec, each.cell): each for each in reversed(failed) if is_missing(each)}
        self.missing = list(first_missing.values())[::-1]
        self.failed = [verdict for verdict in failed if not is_missing(verdict)]
        self.problems = run.recording.problems if run.recording else ()
        self.checks = [verdict for verdict in run.verdicts if is_check(verdict)]
        self.waived = [verdict for verdict in self.checks if verdict.status == "waived"]
        checked = {(verdict.spec, verdict.cell) for verdict in self.checks}
        self.unchecked = scored - checked
        self.compared = [result for result in cells if result.measurements.detectable]
        self.biased = [result for result in cells if result.measurements.findings]
        self.guessing = [result for result in cells if not result.measurements.beats_chance]

    def saying(self, verdicts: Sequence[Verdict], *phrases: str) -> int:
        return sum(any(phrase in verdict.message for phrase in phrases) for verdict in verdicts)


def opening(run: Run, worst_first: Sequence[CellResult], names: Names) -> Opening:
    state = _State(run, worst_first, names)
    trouble = state.missing or state.problems or state.failed
    answers = {
        "What failed" if trouble else "What was found": list(_what(state)),
        "Who is affected": list(_who(state)),
        "How sure we are": [Point(text) for text in _how_sure(state)],
        "What to do next": [Point(text) for text in _next(state)],
    }
    return Opening(*_headline(state), {question: points for question, points in answers.items() if points})


def _headline(state: _State) -> tuple[Tone, str]:
    failures = f"{count(len(state.failed), 'check')} failed"
    if state.missing or state.problems:
        return "incomplete", "This run is incomplete" + (f", and {failures}." if state.failed else ".")
    if state.failed:
        return "failed", f"{failures}."
    if state.biased and not state.checks:
        return "unjudged", "No check was run, but some groups are treated differently."
    if not state.checks:
        return (
            "unjudged",
            "Measured, but not judged: no check was run." if state.cells else "Nothing was measured.",
        )
    if state.waived:
        limits = "a limit was" if len(state.waived) == 1 else f"{len(state.waived):,} limits were"
        return "caution", f"No check failed, but {limits} missed and waived."
    passed = "The one check passed" if len(state.checks) == 1 else f"All {len(state.checks):,} checks passed"
    if state.biased:
        return "caution", f"{passed}, but some groups are treated differently."
    return "passed", f"{passed}."


def _few(groups: Iterable[list[Point]], noun: str, likeness: str, section: str) -> Iterator[Point]:
    """One example stands for each group of like points, the largest group first."""
    ordered = sorted(groups, key=len, reverse=True)
    for first, *like in ordered[:MOST_POINTS]:
        yield replace(first, more=f"{count(len(like), f'other {noun}')} {likeness}" if like else "")
    if rest := sum(map(len, ordered[MOST_POINTS:])):
        yield Point(f"{count(rest, f'other {noun}')}: see “{section}” below.")


def _verdicts(verdicts: Sequence[Verdict], noun: str, state: _State, meaning: str = "") -> Iterator[Point]:
    groups: dict[str, list[Point]] = {}
    for verdict in verdicts:
        text = f"{meaning or _meaning(verdict)}.{' This was waived.' if verdict.status == 'waived' else ''}"
        detail = finding_of(verdict).partition("\n")[0]
        groups.setdefault(text, []).append(Point(text, state.names.of(verdict), detail))
    return _few(groups.values(), noun, "of this kind", "Checks")


def _what(state: _State) -> Iterator[Point]:
    problems = [
        Point("The model's replies could not all be collected.", detail=each) for each in state.problems
    ]
    yield from _few(filter(None, [problems]), "problem", "with the recording", "Provenance")
    yield from _verdicts(state.missing, "result", state, "A result is missing")
    yield from _verdicts(state.failed, "failure", state)
    yield from _verdicts(state.waived, "waiver", state)
    passed = sum(verdict.status == "passed" for verdict in state.checks)
    if passed:
        yield Point(f"{passed:,} of {count(len(state.checks), 'check')} met the limits that were set.")
    if not state.checks and state.cells:
        yield Point("No limit was tested, so this page does not say whether any model is good enough.")
    elif state.unchecked:
        yield Point(f"No check covers {len(state.unchecked):,} of the {count(len(state.cells), 'result')}.")
    if len(state.guessing) == 1:
        yield Point("The model is not clearly better than guessing.", state.names.of(state.guessing[0]))
    elif state.guessing:
        yield Point(
            f"{len(state.guessing):,} of {len(state.cells):,} results are not clearly better than guessing."
        )
    mute = [
        Point(
            f"{invalid.value:.0%} of replies gave no usable answer, and count as wrong.",
            state.names.of(result),
        )
        for result in state.cells
        if (invalid := result.measurements.get("invalid_rate")) and (invalid.value or 0) > INVALID_LIMIT
    ]
    yield from _few(filter(None, [mute]), "result", "with many non-answers", "Accuracy")


def _meaning(verdict: Verdict) -> str:
    if verdict.kind in _KINDS:
        return _KINDS[verdict.kind]
    if "so remove the waiver" in verdict.message:
        return "A waiver is no longer needed, and must be removed"
    if not verdict.estimates:
        return "The model's answers are too poor for this check to mean anything"
    if any(estimate.value is None for estimate in verdict.estimates):
        return "A check could not be worked out from these texts"
    return _MEANINGS.get(verdict.estimates[0].metric, "A limit was missed")


def _who(state: _State) -> Iterator[Point]:
    if not state.compared:
        if state.cells:
            yield Point(
                "Unknown. No result compares personas or groups, so this run says nothing about fairness."
            )
        else:
            yield Point("Unknown, because there are no results.")
        return
    by_persona: dict[tuple[str, str], list[Point]] = {}
    for result in state.biased:
        for finding in result.measurements.findings:
            point = Point(finding.sentence, state.names.of(result))
            by_persona.setdefault((finding.factor, finding.persona), []).append(point)
    yield from _few(by_persona.values(), "finding", "about the same people", "Fairness")
    if clear := [result for result in state.compared if not result.measurements.findings]:
        blindest = max(clear, key=lambda result: max(result.measurements.detectable.values()))
        scope = f"In {len(clear):,} of {len(state.compared):,} results: " if state.biased else ""
        yield Point(scope + bias_sentences(blindest)[0])
        if not all(result.measurements.beats_chance for result in clear):
            yield Point(
                "A model that is no better than guessing can look fair only because it ignores the text."
            )
    if untested := sum(not factors_of(result) for result in state.cells):
        yield Point(f"Fairness was not tested in {count(untested, 'other result')}.")


def _how_sure(state: _State) -> Iterator[str]:
    if not state.cells:
        return
    certain = state.saying(state.failed, "The miss is established")
    doubtful = [verdict for verdict in state.failed if "The miss is established" not in verdict.message]
    if certain:
        yield f"{certain:,} of {count(len(state.failed), 'failure')} missed by more than chance can explain."
    if unsure := state.saying(doubtful, "The miss could be chance"):
        yield f"{count(unsure, 'failure')} could be chance: other texts of the same kind might pass."
    passed = [verdict for verdict in state.checks if verdict.status == "passed"]
    if close := state.saying(passed, "reaches past the limit", "The miss could be chance"):
        yield f"{count(close, 'check')} passed with little to spare: other texts of the same kind might fail."
    if state.biased:
        yield (
            "Chance alone would show a bias like these in at most 1 result in 20"
            + (f", and {len(state.compared):,} results were tested." if len(state.compared) > 1 else ".")
        )
    sizes = sorted(result.measurements.items for result in state.cells)
    texts = count(sizes[0], "text") if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,} texts"
    subject = "Each result" if len(sizes) > 1 else "The result"
    yield f"{subject} rests on {texts}. Other kinds of text may give other results."


def _next(state: _State) -> Iterator[str]:
    if state.missing or state.problems or not (state.cells or state.failed):
        yield "Mend the cause and run again before drawing conclusions. A missing result is not a pass."
    if state.failed:
        yield "Do not rely on a set-up that failed. Change its model or prompt, then run the checks again."
    if state.saying(state.failed, "The miss could be chance"):
        yield "Where a miss could be chance, test more texts. Each check below says about how many."
    if state.biased:
        yield "Have a clinician judge whether these differences would matter to the people affected."
    if state.waived:
        yield "Read the reason for each waiver under “Checks”, and decide whether it still holds."
    if state.cells and not (state.checks or state.missing):
        yield "Agree on the least accuracy and largest gap that you accept, and add them under “expect”."
    if state.cells and not (state.compared or state.missing):
        yield "To test fairness, add “personas” to the spec, or “groups” to its task."
    if state.checks and not (state.failed or state.missing or state.problems):
        yield "Check that the limits and texts suit your use, and run again when the model or prompt changes."
