"""Building blocks of the config model. They accept what a person means by a YAML value."""

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from nearkin.common import limits
from nearkin.common.errors import suggestion

Item = TypeVar("Item")


class Section(BaseModel):
    """A mapping in the config. Its fields become the settings page and the schema."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )

    @classmethod
    def spelled_out(cls, value: Any) -> Any:
        """The mapping that a short form stands for."""
        return value

    @classmethod
    def hint(cls, key: str) -> str:
        return suggestion(key, cls.model_fields)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        value = cls.spelled_out(value)
        if isinstance(value, dict):
            unknown = [str(key) for key in value if key not in cls.model_fields]
            if unknown:
                raise ValueError(" ".join(f"Unknown key '{k}'. {cls.hint(k)}" for k in unknown))
        return value


def setting(default: Any, meaning: str, **bounds: Any) -> Any:
    return Field(default, description=meaning, **bounds)


def one_of(*names: str) -> PlainValidator:
    def check(value: Any) -> str:
        name = "none" if value is None else str(value).strip().lower()
        if name not in names:
            raise ValueError(f"'{value}' is not known. {suggestion(value, names)}")
        return name

    return PlainValidator(
        check, json_schema_input_type=Annotated[str, Field(json_schema_extra={"enum": list(names)})]
    )


def short_form(expand: Callable[[Any], Any], accepted: Any) -> BeforeValidator:
    return BeforeValidator(expand, json_schema_input_type=accepted)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if not values:
        raise ValueError("The list is empty. Give at least one value, or leave the key out.")
    return [value for position, value in enumerate(values) if value not in values[:position]]


def _column(value: Any) -> str | int:
    if isinstance(value, bool):
        raise ValueError(f"YAML read this name as {str(value).lower()}. Put it in quotes.")
    if value == 0:
        raise ValueError("Positions count from 1, and from -1 at the end. Put a name in quotes.")
    if isinstance(value, list | dict) or value is None:
        raise ValueError("Give one column, by its name or its position.")
    return value if isinstance(value, int) else str(value)


def _label(value: Any) -> Any:
    if isinstance(value, list | dict):
        raise ValueError("Give a single value.")
    return value if isinstance(value, bool | int | float) else str(value)


def _k_values(value: Any) -> Any:
    if not isinstance(value, dict):
        return _as_list(value)
    keys = ("from", "to", "step")
    for key in value.keys() - keys:
        raise ValueError(f"Unknown key '{key}'. {suggestion(key, keys)}")
    first, last, step = value.get("from", 1), value.get("to", 0), value.get("step", 1)
    if not all(type(n) is int and n >= 1 for n in (first, last, step)) or last < first:
        raise ValueError("Write a range in rising whole numbers: {from: 1, to: 29, step: 2}.")
    if last > limits.LARGEST_K:
        raise ValueError(f"k can be at most {limits.LARGEST_K:,}.")
    return list(range(first, last + 1, step))


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError("Give a whole number.")
    return value


Column = Annotated[str | int, PlainValidator(_column, json_schema_input_type=str | int)]
Label = Annotated[Any, PlainValidator(_label, json_schema_input_type=str | float | bool)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_switch)]
Share = Annotated[float, Field(gt=0, lt=1)]
Many = Annotated[list[Item], short_form(_as_list, Any)]
Choices = Annotated[list[Item], short_form(_as_list, Any), AfterValidator(_distinct)]
KValues = Annotated[
    list[Annotated[Count, Field(le=limits.LARGEST_K)]],
    short_form(_k_values, int | list[int] | dict[str, int]),
    AfterValidator(lambda values: _distinct(sorted(set(values)))),
]
