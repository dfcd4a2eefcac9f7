"""The error that users see, and help with its wording."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a user's data or settings. The message names the place and the remedy."""


class Caution(UserWarning):
    """A reason not to take a result at its word."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(names: Iterable[object], most: int = 20) -> str:
    """Names joined for a message, cut short when there are many."""
    words = [str(name) for name in names]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def suggestion(typed: object, valid: Iterable[str]) -> str:
    """A sentence with the nearest valid spelling, or with all of them when none is near."""
    by_lower_case = {name.lower(): name for name in valid}
    near = get_close_matches(str(typed).lower(), by_lower_case, n=1, cutoff=0.6)
    if near:
        return f"Did you mean '{by_lower_case[near[0]]}'?"
    return f"Choose from: {listing(by_lower_case.values(), most=40)}."
