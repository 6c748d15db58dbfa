"""Fills the templates, keeping a user's names as text in YAML and in shell commands."""

import re
import shlex
import sys
from collections.abc import Mapping, Sequence

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

_PLAIN = re.compile(r"[\w./][\w./-]*( [\w./-]+)*", re.ASCII)


def as_yaml(value: str | Sequence[str] | Mapping[str, str]) -> str:
    """On one line. Specs read `No` and `1` as text, so those need no quotes."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(each)}" for key, each in value.items()) + "}"
    if not isinstance(value, str):
        return f"[{', '.join(map(as_yaml, value))}]"
    if _PLAIN.fullmatch(value) and value.casefold() != "null":
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=sys.maxsize).strip()


def fill(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        # Workflows have their own use for {{ }}.
        variable_start_string="<<",
        variable_end_string=">>",
    )
    environment.filters |= {"yaml": as_yaml, "shell": shlex.quote}
    return environment.get_template(template).render(values)
