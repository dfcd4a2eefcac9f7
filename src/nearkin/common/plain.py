"""Rebuilding typed values from the plain data of a JSON file."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Kind = TypeVar("Kind")


def from_plain(kind: type[Kind], value: Any) -> Kind:
    """The inverse of `dataclasses.asdict`. Keys that the class lacks are passed over."""
    built: Any = value
    if value is None:
        return built
    if get_origin(kind) is UnionType:
        built = from_plain(get_args(kind)[0], value)
    elif get_origin(kind) is list and isinstance(value, list):
        built = [from_plain(get_args(kind)[0], item) for item in value]
    elif is_dataclass(kind) and isinstance(value, dict):
        hints = get_type_hints(kind)
        names = [field.name for field in fields(kind) if field.name in value]
        built = kind(**{name: from_plain(hints[name], value[name]) for name in names})
    return built
