"""`evenmind cassettes`."""

from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path


def register(commands: "_SubParsersAction[ArgumentParser]") -> None:
    parser = commands.add_parser("cassettes", help="list, verify, merge, prune, reread or export recordings")
    parser.set_defaults(run=_run)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)
    actions.add_parser("list", help="show each cassette's model, calls and dates")
    actions.add_parser("verify", help="check every line of every cassette")
    merge = actions.add_parser("merge", help="fold in shards, and sort what git merged")
    merge.add_argument(
        "folders", nargs="*", type=Path, metavar="FOLDER", help="other cassettes folders to take in"
    )
    prune = actions.add_parser("prune", help="find the calls that no spec in the project uses")
    prune.add_argument("--delete", action="store_true", help="remove them; without this, only count them")
    reread = actions.add_parser(
        "reread", help="read private tasks' local replies again, and store the answers"
    )
    reread.add_argument(
        "specs", nargs="*", type=Path, metavar="SPEC", help="default: every spec in the project"
    )
    export = actions.add_parser("export", help="write a stock vcrpy cassette for each cell of a spec")
    export.add_argument("spec", type=Path, metavar="SPEC")
    export.add_argument("folder", type=Path, metavar="FOLDER", help="git is told to ignore the exports")


def _run(options: Namespace) -> None:
    from evenmind.run import upkeep
    from evenmind.storage import shelf
    from evenmind.storage.project import find_root

    root = find_root(Path.cwd())
    actions = {
        "list": lambda: shelf.listing(root),
        "verify": lambda: shelf.verify(root),
        "merge": lambda: shelf.merge(root, options.folders),
        "prune": lambda: upkeep.prune(root, delete=options.delete),
        "reread": lambda: upkeep.reread(options.specs or upkeep.specs_in(root)),
        "export": lambda: upkeep.export(options.spec, options.folder),
    }
    for line in actions[options.action]():
        print(line)
