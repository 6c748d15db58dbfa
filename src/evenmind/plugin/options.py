"""The command-line options."""

from argparse import SUPPRESS, ArgumentTypeError, Namespace
from pathlib import Path

import pytest


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("evenmind").addoption
    # One option for each form: with nargs="?" the bare one would swallow a path after it.
    for option, mode, explanation in (
        ("--evenmind-record", "missing", "Ask the models for the calls that are not yet recorded."),
        ("--evenmind-record=missing", "missing", SUPPRESS),
        ("--evenmind-record=all", "all", "Record anew. The old recording stays until the new one is whole."),
        ("--evenmind-record=check", "check", "Ask a few calls again, and fail on drift. Saves nothing."),
    ):
        add(option, dest="evenmind_record", action="store_const", const=mode, help=explanation)
    add("--evenmind-plan", action="store_true", help="Print calls, tokens, cost and hosts. Calls nothing.")
    add("--evenmind-budget", type=_dollars, metavar="USD", help="Cap the whole run's spending.")
    add("--evenmind-shard", type=_shard, metavar="I/N", help="Record the I-th of N parts, and run no gates.")
    add("--evenmind-accept", action="store_true", help="Save this run as the baseline.")
    add(
        "--evenmind-report",
        metavar="DIR",
        help="Write results.csv, predictions.csv, report.md and report.html.",
    )
    add("--evenmind-show-text", action="store_true", help="Put private tasks' texts in report.html too.")


def check_options(options: Namespace) -> None:
    if options.evenmind_report and Path(options.evenmind_report).is_file():
        raise pytest.UsageError(
            f"--evenmind-report takes a folder, and {options.evenmind_report} is a file. "
            "Write --evenmind-report=report."
        )
    recording = options.evenmind_record in ("missing", "all")
    if options.evenmind_shard and not (recording or options.evenmind_plan):
        raise pytest.UsageError("--evenmind-shard divides a recording: add --evenmind-record.")
    if options.evenmind_accept and (
        options.evenmind_shard or options.evenmind_plan or options.evenmind_record == "check"
    ):
        raise pytest.UsageError("--evenmind-accept cannot go with a plan, a shard or a drift check.")


def _dollars(text: str) -> float:
    try:
        amount = float(text.removeprefix("$"))
    except ValueError:
        amount = -1
    if not 0 <= amount < float("inf"):
        raise ArgumentTypeError("give US dollars, such as 5 or 0.50")
    return amount


def _shard(text: str) -> tuple[int, int]:
    number, _, count = text.partition("/")
    if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
        raise ArgumentTypeError("give I/N with I from 1 to N, such as 2/4")
    return int(number), int(count)
