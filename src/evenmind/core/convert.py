"""Types YAML nodes by the field that they fill, so `No` stays text and `010` is ten."""

import math
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from evenmind.core.errors import suggest
from evenmind.core.nodes import Node, shown

S = TypeVar("S", bound=Struct)

FILLED_ON_LOADING = ("name", "where", "folder")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SHAPES: dict[type, str] = {str: "a single value", list: "a list", dict: "a mapping of keys to values"}


def build(node: Node, struct: type[S], key: str, base: S | None = None, **filled: Any) -> S:
    """A struct from a mapping, on top of `base` if given."""
    fields = fields_of(struct)
    values = {}
    for name, child in entries(node, key).items():
        if name not in fields or name in FILLED_ON_LOADING:
            known = [known for known in fields if known not in FILLED_ON_LOADING]
            raise child.error(f"unknown key {shown(name)} in {key}. {suggest(name, known)}")
        values[name] = convert(child, fields[name].type, name)
    values |= filled
    if "where" in fields:
        values["where"] = node.where
    if base is not None:
        return msgspec.structs.replace(base, **values)
    for name, field in fields.items():
        if field.required and name not in values:
            raise node.error(f"{key} needs '{name}'.")
    return struct(**values)


def entries(node: Node, key: str) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise node.error(f"{key} must be {_SHAPES[dict]}, not {_SHAPES[type(node.value)]}.")
    return node.value


@cache
def fields_of(struct: type[Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(struct)}


def convert(node: Node, hint: Any, key: str) -> Any:
    if hint is Any:
        return _as_json(node)
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    if node.is_empty:
        if NoneType in options:
            return None
        raise node.error(f"'{key}' has no value.")
    shapes = {_shape(option): option for option in options if option is not NoneType}
    if type(node.value) not in shapes:
        if list in shapes and _shape(get_args(shapes[list])[0]) is type(node.value):
            return (convert(node, get_args(shapes[list])[0], key),)
        wanted = " or ".join(map(_described, shapes.values()))
        raise node.error(f"'{key}' must be {wanted}, not {_SHAPES[type(node.value)]}.")
    hint = shapes[type(node.value)]
    if isinstance(node.value, str):
        return _scalar(node, node.value, hint, key)
    if isinstance(node.value, list):
        return tuple(convert(child, get_args(hint)[0], key) for child in node.value)
    if get_origin(hint) is dict:
        key_hint, value_hint = get_args(hint)
        return {
            _scalar(child, name, key_hint, key): convert(child, value_hint, name)
            for name, child in node.value.items()
        }
    return build(node, hint, f"'{key}'")


def _described(hint: Any) -> str:
    entry = get_args(hint)[0] if get_origin(hint) is tuple else hint
    if isinstance(entry, type) and issubclass(entry, Struct):
        first = next(name for name in entry.__annotations__ if name not in FILLED_ON_LOADING)
        return f"a mapping with keys such as '{first}'"
    return _SHAPES[_shape(hint)]


def _shape(hint: Any) -> type:
    if get_origin(hint) is tuple:
        return list
    is_struct = isinstance(hint, type) and issubclass(hint, Struct)
    return dict if is_struct or get_origin(hint) is dict else str


def _scalar(node: Node, text: str, hint: Any, key: str) -> Any:
    if hint is str:
        return text
    word = text.strip().casefold()
    if get_origin(hint) is Literal:
        if word not in get_args(hint):
            raise node.error(f"'{key}' cannot be {shown(text)}. {suggest(text, get_args(hint))}")
        return word
    if hint is bool:
        if word not in _BOOLEANS:
            raise node.error(f"'{key}' must be true or false, not {shown(text)}.")
        return _BOOLEANS[word]
    number = get_args(hint)[0] if get_origin(hint) is Annotated else hint
    try:
        value = number(word)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        wanted = "a whole number, such as 200" if number is int else "a number, such as 0.1"
        raise node.error(f"'{key}' must be {wanted}, not {shown(text)}.")
    try:
        return msgspec.convert(value, hint)
    except msgspec.ValidationError as error:
        raise node.error(f"'{key}' must be {str(error).rpartition('` ')[2]}, not {text}.") from None


def _as_json(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {name: _as_json(child) for name, child in node.value.items()}
    if isinstance(node.value, list):
        return [_as_json(child) for child in node.value]
    if node.quoted:
        return node.value
    try:
        return None if node.is_empty else msgspec.json.decode(node.value.casefold(), type=bool | int | float)
    except msgspec.DecodeError:
        return node.value
