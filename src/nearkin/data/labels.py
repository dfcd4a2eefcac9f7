"""Finding the class that a config names."""

from collections.abc import Sequence
from unicodedata import normalize

from nearkin.common.errors import InputError, listing

# YAML turns a bare yes or no into a boolean, and the spelling is lost.
_SPELLINGS = {
    "True": ("true", "yes", "on", "y", "t", "1"),
    "False": ("false", "no", "off", "n", "f", "0"),
}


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
