"""How people write a number, or the lack of one, in a cell."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from nearkin.common.errors import InputError

# Blank in any column. `None` and `-` are not here, since they are often real categories.
_BLANKS = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>"})
_NO_NUMBER = re.compile(
    r"|\?+|\.+|[-–—]+|n[./]?a\.?|[+-]?nan|<na>|null|none|nil|missing|\\n|#[\w/ ]+[!?]|#n/a|#nv",
    re.IGNORECASE,
)
_INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)
_UNITS = re.compile(r"^([+-]?)[$€£¥₹] ?| ?[$€£¥₹%]$")
_ACCOUNTING = re.compile(r"\(([^()+-]+)\)|([^()+-]+)-")
_CELLS_AS_EVIDENCE = 200


def clean(text: str) -> str:
    """Remove the differences that nobody can see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u200b", "")
    return text.strip().strip("\0")


def number_text(number: float) -> str:
    if number != number:
        return ""
    return str(int(number)) if number % 1 == 0 and abs(number) < 1e21 else repr(number)


@cache
def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    point, mark = re.escape(decimal), f"[{re.escape(thousands)}]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({mark}\d\d)*({mark}\d{{3}})+)"  # India groups in twos
    return re.compile(rf"[+-]?({whole}({point}\d*)?|{point}\d+)([eE][+-]?\d+)?", re.ASCII)


def read_number(text: str, decimal: str = ".", thousands: str | None = None) -> float | None:
    """The value of `1234.5`, `1,234.5`, `$12`, `(12)`, `12-` or `45%`; None for anything else."""
    if len(text) > 400:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if negative := _ACCOUNTING.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    text = _UNITS.sub(r"\1", text)
    marks = thousands or (",' ’" if decimal == "." else ".' ’")
    if _number_pattern(decimal, marks).fullmatch(text):
        return float(text.translate(dict.fromkeys(map(ord, marks))).replace(decimal, "."))
    return float(text.replace("∞", "inf")) if _INFINITY.fullmatch(text) else None


def is_number(text: str) -> bool:
    """Whether either decimal mark makes the text a number."""
    return read_number(text) is not None or ("," in text and read_number(text, ",") is not None)


def is_no_number(text: str) -> bool:
    """Whether the text is one of the usual ways to say that a number is missing."""
    return bool(_NO_NUMBER.fullmatch(text))


def evident_decimal(texts: Iterable[str]) -> str | None:
    """The decimal mark that most cells need. `1,234` and `1.234` are evidence for neither."""
    marked = islice((text for text in texts if "," in text or "." in text), _CELLS_AS_EVIDENCE)
    lead = sum((read_number(t, ",") is None) - (read_number(t, ".") is None) for t in marked)
    return None if lead == 0 else "." if lead > 0 else ","


def plain_numbers(texts: Sequence[str], decimal: str) -> np.ndarray | None:
    """All the texts at once, if each is empty or a number as programs write them."""
    joined = "".join(texts)
    # Python would read 2024_01 as a number.
    if "_" not in joined and (decimal == "." or "." not in joined):
        with suppress(ValueError):
            return np.array([text.replace(decimal, ".") or "nan" for text in texts], np.float64)
    return None


@dataclass(frozen=True)
class Notation:
    """The conventions of one column."""

    decimal: str | None = None  # None when nothing tells: a point is assumed
    thousands: str | None = None
    blanks: frozenset[str] = _BLANKS
    blank_numbers: tuple[float, ...] = ()  # such as -999
    date_format: str | None = None
    markers: frozenset[str] = frozenset([""])  # the blanks that the user listed

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Notation":
        thousands = options.get("thousands")
        decimal = options.get("decimal") or {",": ".", ".": ","}.get(thousands or "")
        if thousands and thousands == decimal:
            raise InputError(f"`decimal:` and `thousands:` are both '{decimal}'. Change one.")
        missing = options.get("missing")
        notation = cls(decimal, thousands, date_format=options.get("date_format"))
        return notation.with_missing(None if isinstance(missing, Mapping) else missing)

    def with_missing(self, missing: Iterable[object] | None) -> "Notation":
        markers = [clean(str(marker)) for marker in missing or ()]
        values = [read_number(marker) for marker in markers]
        # Listing only numbers adds to the usual words; any other list replaces them.
        replaces = missing is not None and (not markers or None in values)
        listed = frozenset(["", *markers])
        numbers = tuple(value for value in values if value is not None)
        blanks = listed if replaces else listed | _BLANKS
        return replace(self, blanks=blanks, blank_numbers=numbers, markers=listed)

    def without_markers(self, numbers: np.ndarray) -> np.ndarray:
        if not self.blank_numbers:
            return numbers
        # A float32 file holds the marker rounded to float32.
        markers = np.array(self.blank_numbers, numbers.dtype if numbers.dtype.kind == "f" else None)
        return np.where(np.isin(numbers, markers), np.nan, numbers)

    def read(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's value (NaN if it has none), and whether it is a word, not even a blank."""
        words = np.zeros(len(texts), bool)
        numbers = plain_numbers(texts, self.decimal or ".")
        if numbers is None:
            numbers = np.full(len(texts), np.nan)
            for position, text in enumerate(texts):
                if (number := read_number(text, self.decimal or ".", self.thousands)) is not None:
                    numbers[position] = number
                else:
                    words[position] = text not in self.blanks and not is_no_number(text)
        return numbers, words
