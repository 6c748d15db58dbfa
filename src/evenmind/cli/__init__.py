"""The `evenmind` command: whatever is not a test run. Each command imports its work when it runs."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from evenmind.cli import cassettes, catalog, init, research
from evenmind.core.errors import EvenmindError


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="evenmind",
        description="Audit a language model on mental-health text. To run the specs, see `pytest --help`.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (init, catalog, research, cassettes):
        module.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # As after `| head`. Python would fail again at exit, flushing the rest.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except EvenmindError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
