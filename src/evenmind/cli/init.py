"""`evenmind init`."""

import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path

KINDS = ("binary", "severity", "category", "multilabel", "choice")


def register(commands: "_SubParsersAction[ArgumentParser]") -> None:
    parser = commands.add_parser(
        "init",
        help="write a spec for your data file, or an offline example",
        description="Write a spec for a data file, or with no file a working offline example. Asks for "
        "whatever it cannot tell from the file, and never overwrites anything.",
    )
    parser.set_defaults(run=_run)
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="CSV, TSV, xlsx, JSON or Parquet")
    parser.add_argument("--output", type=Path, metavar="SPEC", help="default: specs/NAME.bench.yaml")
    parser.add_argument(
        "--github",
        action="store_true",
        help="also write GitHub Actions workflows; with no FILE, for the specs that the project has",
    )
    data = parser.add_argument_group("the data").add_argument
    data("--text", metavar="COLUMN", help="the column of messages; several, with commas, are joined")
    data("--label", metavar="COLUMN", help="the column of right answers; for multilabel, several with commas")
    data("--options", metavar="COLUMNS", help="a multiple-choice file's option columns, with commas")
    data("--kind", choices=KINDS)
    data("--labels", metavar="A,B", help="from low to high, the positive last; 1=calm,2=stressed renames")
    data("--topic", help="what the model looks for, such as stress")
    data("--encoding", help="default: utf-8")
    data("--sheet", help="the workbook's sheet")
    data("--public", action="store_true", help="the data, and replies that quote it, may go into git")
    audit = parser.add_argument_group("the audit").add_argument
    audit("--model", metavar="NAME", help="a built-in or litellm name, hf:NAME or python:MODULE:FUNCTION")
    audit("--api-base", metavar="URL", help="your own server, such as http://127.0.0.1:8080/v1")
    audit("--api-key-env", metavar="VARIABLE", help="the environment variable that holds its key")
    audit("--prompts", metavar="NAMES", help="such as short or sp,fc; default: one that fits the kind")
    audit("--personas", metavar="FACTORS", help="all, none, or factors such as gender,race; default: all")
    audit("--sample", metavar="N", help="how many rows to score, or all; default: at most 200")


def _run(options: Namespace) -> None:
    from evenmind.run.starter.start import start
    from evenmind.run.starter.wishes import Wishes

    wishes = Wishes(**{name: value for name, value in vars(options).items() if name != "run" and value})
    print("\n".join(start(wishes, _ask if sys.stdin and sys.stdin.isatty() else None)))


def _ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        return ""
