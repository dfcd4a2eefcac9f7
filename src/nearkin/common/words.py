"""Numbers as sentences and pages write them."""

import math
from collections.abc import Sequence
from typing import Any


def number(value: Any, places: int = 3) -> str:
    """Enough digits to read, and a dash for what is undefined. Other text is kept."""
    if value is None or value == "":
        return "–"
    try:
        value = float(value)
    except ValueError:
        return str(value)
    if not math.isfinite(value):
        return "–"
    if value == round(value) or abs(value) >= 1000:
        return f"{value:,.0f}" if abs(value) < 1e12 else f"{value:.4g}"
    if abs(value) < 0.01:
        return f"{value:.2g}"
    return f"{value:.{places if abs(value) < 10 else 1}f}"


def amount(value: float) -> str:
    """Three significant digits: all that an estimate of an error deserves."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if 1000 <= abs(rounded) < 1e12 else f"{rounded:.3g}"


def round_percent(share: float) -> str:
    """A whole percentage, unless that would say "all" or "none" of what is nearly so."""
    places = next(
        (
            n
            for n in range(4)
            if share in (0, 1) or 1 < round(share * 10 ** (n + 2)) < 10 ** (n + 2)
        ),
        4,
    )
    return f"{share:.{places}%}"


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def interval(ends: list[float]) -> str:
    return "–" if number(ends[0]) == "–" else f"{number(ends[0])} to {number(ends[1])}"


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
