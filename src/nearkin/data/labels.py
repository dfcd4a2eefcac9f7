"""What the names of classes mean."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from nearkin.common.errors import InputError, listing
from nearkin.data.description import TargetType

# YAML turns a bare yes or no into a boolean, and the spelling is lost.
_SPELLINGS = {
    "True": ("true", "yes", "on", "y", "t", "1"),
    "False": ("false", "no", "off", "n", "f", "0"),
}
_OPPOSITES = (
    *(("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t")),
    *(("negative", "positive"), ("neg", "pos"), ("-", ""), ("absent", "present"), ("off", "on")),
)


def _loosely(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return " ".join(normalize("NFKC", text).casefold().split())


def class_position(wanted: object, classes: Sequence[str], key: str) -> int:
    """The class as typed, or else the only one that is the same but for case or number format."""
    text = str(wanted).removesuffix(".0") if isinstance(wanted, float) else str(wanted).strip()
    if text in classes:
        return classes.index(text)
    for spelling in _SPELLINGS.get(text, [text]):
        alike = [i for i, name in enumerate(classes) if _loosely(name) == _loosely(spelling)]
        if len(alike) == 1:
            return alike[0]
    raise InputError(f"`{key}`: there is no class '{text}'. The classes are: {listing(classes)}.")


def usual_positive(classes: Sequence[str]) -> int | None:
    """Of two classes, the one whose name says that it is the positive one."""
    plain = [name.casefold().removeprefix("+").removesuffix(".0").rstrip(".") for name in classes]
    for negative, positive in _OPPOSITES:
        if set(plain) == {negative, positive}:
            return plain.index(positive)
    return None


def type_from_spelling(classes: list[str]) -> TargetType:
    """The classes of a file as pandas would read them, unless that would merge two."""
    truths = {"true": True, "false": False}
    readers: dict[str, Any] = {"int64": int, "float64": float, "bool": lambda t: truths[t.lower()]}
    for dtype, read in readers.items():
        with suppress(ValueError, KeyError):
            values = [read(name) for name in classes]
            fits = all(abs(value) < 2**63 for value in values) and "_" not in "".join(classes)
            if fits and len(set(values)) == len(values):
                return TargetType(values, dtype)
    return TargetType(list(classes), "object")
