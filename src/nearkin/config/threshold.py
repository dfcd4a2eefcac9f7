"""The ways to set `threshold`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from nearkin.config.fields import Section, Share, setting

Rate = Annotated[float, Field(gt=0, le=1)]


class Costs(Section):
    missed: float = setting(..., "The cost of calling a positive row negative.", gt=0)
    false_alarm: float = setting(..., "The cost of calling a negative row positive.", gt=0)


class Aim(Section):
    recall: Rate | None = setting(None, "The share of the positive rows to find.")
    precision: Rate | None = setting(None, "The share of the rows called positive that must be.")
    costs: Costs | None = setting(None, "What each kind of mistake costs.")

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError("Give exactly one of recall, precision, costs.")
        return self


def _known_form(value: Any) -> Any:
    if isinstance(value, dict):
        return Aim.model_validate(value)
    if str(value).strip().lower() in ("tuned", "majority"):
        return value.strip().lower()
    if isinstance(value, Aim) or (isinstance(value, float) and 0 < value < 1):
        return value
    raise ValueError("Give tuned, majority, a share such as 0.3, or an aim such as {recall: 0.8}.")


Threshold = Annotated[Literal["tuned", "majority"] | Share | Aim, BeforeValidator(_known_form)]
