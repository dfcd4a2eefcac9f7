"""The one grammar for `test` and `validation`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from nearkin.common import limits
from nearkin.common.errors import listing, suggestion
from nearkin.config.fields import Choices, Column, Count, Section, Share, setting, short_form
from nearkin.config.source import AnySource

DEFAULT_SPLITS: dict[str, dict[str, Any]] = {
    "test": {"fraction": 0.2},
    "validation": {"folds": 5, "allow_small": True},
}
_RANDOM = ("fraction", "rows", "folds", "held_per_class", "train_per_class")
_FIXED = ("last", "loo", "file", "column")
SPLIT_KINDS = (*_RANDOM, *_FIXED)


class Split(Section):
    """Which rows are held out. `loo` alone stands for `{loo: true}`."""

    fraction: Share | None = setting(None, "Hold out this share of the rows, at random.")
    rows: Count | None = setting(None, "Hold out this many rows, at random.")
    folds: Annotated[Count, Field(ge=2)] | None = setting(None, "Hold out each fold in turn.")
    allow_small: bool | None = setting(
        None, "Go on, with a caution, if a class has fewer rows than `folds`. The default folds do."
    )
    held_per_class: Count | None = setting(None, "Hold out this many random rows of each class.")
    train_per_class: Count | dict[str, Count] | None = setting(
        None,
        "Train on this many random rows of each class, or of the classes named. "
        "Without `held_per_class`, the rest are held out.",
    )
    last: Count | Share | None = setting(None, "Hold out the latest rows: a share, or a count.")
    by: Column | None = setting(None, "The column that orders `last`, if not the file's order.")
    loo: Literal[True] | None = setting(None, "Hold out each row in turn.")
    file: AnySource | None = setting(None, "Hold out this file's rows.")
    column: Column | None = setting(None, "Hold out each value of this column in turn.")
    repeats: Count | None = setting(None, "Draw a random split this often.", le=limits.REPEATS)
    stratify: bool | None = setting(None, "Keep the classes' shares. On for classes.")
    group: Choices[Column] | None = setting(
        None, "A column, or several, whose rows with the same value stay on one side."
    )

    @classmethod
    def spelled_out(cls, value: Any) -> Any:
        if isinstance(value, dict):
            if isinstance(sizes := value.get("train_per_class"), dict):
                return value | {"train_per_class": {str(name): n for name, n in sizes.items()}}
            return value
        if isinstance(value, Split):
            return value
        if str(value).lower() == "loo":
            return {"loo": True}
        near = suggestion(value, ["loo", "none"]) if isinstance(value, str) else ""
        near = f" {near}" if near.startswith("Did") else ""
        raise ValueError(f"Write a split, such as {{fraction: 0.2}} or {{file: test.csv}}.{near}")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = self.model_dump(exclude_none=True).keys()
        kinds = [kind for kind in SPLIT_KINDS if kind in given]
        if len(kinds) != 1 and kinds != ["held_per_class", "train_per_class"]:
            raise ValueError(f"Give exactly one of {listing(kinds or SPLIT_KINDS)}.")
        stray = given & {"repeats", "stratify", *(() if self.last else ["group"])}
        if kinds[0] in _FIXED and stray:
            raise ValueError(
                f"`{kinds[0]}` is not random, so it takes no {listing(sorted(stray))}."
            )
        if self.by is not None and self.last is None:
            raise ValueError("`by` goes with `last`.")
        if self.allow_small is not None and self.folds is None:
            raise ValueError("`allow_small` goes with `folds`.")
        if self.group is not None and self.counts_classes:
            raise ValueError(
                "A count per class cannot keep groups whole. Use `fraction` or `folds`."
            )
        return self

    @property
    def counts_classes(self) -> bool:
        return self.held_per_class is not None or self.train_per_class is not None


def _none_in_words(value: Any) -> Any:
    return None if value is False or str(value).lower() == "none" else value


SplitOrNone = Annotated[
    Split | None, short_form(_none_in_words, Split | Literal["loo", "none"] | None)
]
