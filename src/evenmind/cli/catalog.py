"""`evenmind list`, `show` and `schema`."""

from argparse import ArgumentParser, Namespace, _SubParsersAction

SECTIONS = ("tasks", "models", "prompts", "personas", "metrics")


def register(commands: "_SubParsersAction[ArgumentParser]") -> None:
    listing = commands.add_parser(
        "list", help="list the built-in tasks, models, prompts, personas or metrics"
    )
    listing.add_argument("section", nargs="?", choices=SECTIONS, help="default: the names in every section")
    listing.set_defaults(run=_list)

    show = commands.add_parser(
        "show",
        help="show a built-in entry, or the messages that a model would get",
        description="Show a built-in entry. For a spec, or a prompt with --task, show the messages that a "
        "model would get. A private task's rows are replaced by placeholders.",
    )
    show.add_argument("name", metavar="NAME|SPEC")
    show.add_argument("--task", help="a built-in task, or one of the spec's")
    show.add_argument("--model", help="one of the spec's models")
    show.add_argument("--prompt", help="one of the spec's prompts")
    show.add_argument("--persona", help="a persona's name, such as female; default: none")
    show.add_argument("--text", help="a text of your own to put in")
    show.set_defaults(run=_show)

    schema = commands.add_parser("schema", help="print the JSON Schema of a spec, for editors")
    schema.set_defaults(run=_schema)


def _list(options: Namespace) -> None:
    from evenmind.report.catalog import listing, overview

    print("\n".join(listing(options.section) if options.section else overview()).strip("\n"))


def _show(options: Namespace) -> None:
    from pathlib import Path

    from evenmind.core.errors import EvenmindError
    from evenmind.report.catalog import describe
    from evenmind.run.preview import catalog_spec, preview
    from evenmind.storage.specs import load_spec

    if options.name.lower().endswith((".yaml", ".yml")):
        spec = load_spec(Path(options.name))
    elif options.task:
        spec = catalog_spec(options.task, options.name)
    elif any(value is not None for value in (options.model, options.prompt, options.persona, options.text)):
        raise EvenmindError(f"Name a task too, as in: evenmind show {options.name} --task sample-stress")
    else:
        print(describe(options.name))
        return
    chosen = {key: getattr(options, key) for key in ("task", "model", "prompt", "persona", "text")}
    print("\n\n".join(preview(spec, **chosen)))


def _schema(options: Namespace) -> None:
    from evenmind.run.starter.schema import schema_text

    print(schema_text(), end="")
