"""`evenmind fetch`, `train` and `errors`."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path


def register(commands: "_SubParsersAction[ArgumentParser]") -> None:
    fetch = commands.add_parser("fetch", help="download public datasets into EVENMIND_DATA")
    fetch.add_argument("tasks", nargs="*", metavar="TASK", help="default: every public one")
    fetch.set_defaults(run=_fetch)

    train = commands.add_parser("train", help="train a model from a recipe")
    train.add_argument("recipe", type=Path, metavar="RECIPE")
    train.set_defaults(run=_train)

    errors = commands.add_parser("errors", help="export wrong answers to tag, and tabulate the tags")
    steps = errors.add_subparsers(title="steps", metavar="STEP", required=True)
    export = steps.add_parser("export", help="write a seeded sample of wrong answers to a CSV file")
    export.add_argument("spec", type=Path, metavar="SPEC")
    export.add_argument("output", type=Path, metavar="FILE")
    export.add_argument("--count", type=int, default=100, help="default: 100")
    export.add_argument("--scheme", choices=("bias", "evaluation"), default="bias", help="whose error types")
    export.set_defaults(run=_export_errors)
    table = steps.add_parser("table", help="read the tagged file into the paper's table")
    table.add_argument("file", type=Path, metavar="FILE")
    table.add_argument("--format", choices=("text", "markdown", "csv", "latex"), default="text")
    table.set_defaults(run=_tabulate_errors)


def _fetch(options: Namespace) -> None:
    from evenmind.storage.fetch import fetch

    fetch(options.tasks)


def _train(options: Namespace) -> None:
    from evenmind.run.train import train

    train(options.recipe)


def _export_errors(options: Namespace) -> None:
    from evenmind.run.errors import export_errors

    print(export_errors(options.spec, options.output, count=options.count, scheme=options.scheme))


def _tabulate_errors(options: Namespace) -> None:
    from evenmind.report.table import as_csv, as_latex, as_markdown, as_terminal
    from evenmind.run.errors import tagged_table

    table = tagged_table(options.file)
    if options.format == "text":
        print("\n".join(as_terminal(table)))
    elif options.format == "csv":
        print(as_csv(table).decode(), end="")
    else:
        print((as_latex if options.format == "latex" else as_markdown)(table), end="")
