"""A JSON Schema for spec files, for editors. It follows the structs, and the short forms that we accept."""

from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from evenmind.core.convert import FILLED_ON_LOADING, fields_of
from evenmind.core.metrics import METRICS
from evenmind.core.models import Model
from evenmind.core.prompts import Prompt
from evenmind.core.spec import Comparison, Settings
from evenmind.core.tasks import Task

Schema = dict[str, Any]

_TEXT: Schema = {"$ref": "#/definitions/Text"}
_NULL: Schema = {"type": "null"}


def spec_schema() -> Schema:
    words = [spell(word) for word in ("yes", "no", "on", "off") for spell in (str, str.title, str.upper)]
    definitions: dict[str, Schema] = {
        # An editor takes `1` or `true` for a number or a boolean, where we read text.
        "Text": {"type": ["string", "number", "boolean"]},
        "Boolean": {"enum": [True, False, *words]},
    }
    schema = _struct(Settings, definitions)
    sections = {
        f"{kind.__name__.lower()}s": _named(_any_of(_TEXT, _type(kind, definitions)))
        for kind in (Task, Model, Prompt)
    }
    sections["personas"] = _any_of(_named(_type(tuple[str, ...] | dict[str, str], definitions)), _NULL)
    gateable = {"enum": [metric.name for metric in METRICS.values() if metric.gateable]}
    for key in ("expect", "regression"):
        by_metric = schema["properties"][key]
        definitions[key] = by_metric["additionalProperties"]
        by_metric["properties"] = {name: {"$ref": f"#/definitions/{key}"} for name in gateable["enum"]}
        by_metric["additionalProperties"] = False
    definitions[Comparison.__name__]["properties"]["metric"] = gateable
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Evenmind spec",
        **schema,
        "properties": sections | schema["properties"],
        "required": ["tasks", "models"],
        "definitions": definitions,
    }


def _named(definition: Schema) -> Schema:
    """A name, a mapping from names to definitions, or a list of either."""
    entry = _any_of(_TEXT, _mapping(_any_of(definition, _NULL)))
    return _any_of(entry, {"type": "array", "items": entry})


def _mapping(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _any_of(*options: Schema) -> Schema:
    return {"anyOf": [each for option in options for each in option.get("anyOf", [option])]}


def _type(hint: Any, definitions: dict[str, Schema]) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _any_of(*(_type(option, definitions) for option in arguments))
    if origin is tuple:
        member = _type(arguments[0], definitions)
        return _any_of({"type": "array", "items": member}, member)
    if origin is dict:
        keys = {} if arguments[0] is str else {"propertyNames": _type(arguments[0], definitions)}
        return _mapping(_type(arguments[1], definitions)) | keys
    if origin in (Annotated, Literal) or hint in (int, float, Any, NoneType):
        return msgspec.json.schema(hint)
    if hint is bool:
        return {"$ref": "#/definitions/Boolean"}
    if hint is str:
        return _TEXT
    definitions[hint.__name__] = _struct(hint, definitions)
    return {"$ref": f"#/definitions/{hint.__name__}"}


def _struct(struct: type[Struct], definitions: dict[str, Schema]) -> Schema:
    fields = {name: field for name, field in fields_of(struct).items() if name not in FILLED_ON_LOADING}
    required = [name for name, field in fields.items() if field.required]
    return {
        "type": "object",
        "properties": {name: _type(field.type, definitions) for name, field in fields.items()},
        "additionalProperties": False,
    } | ({"required": required} if required else {})
