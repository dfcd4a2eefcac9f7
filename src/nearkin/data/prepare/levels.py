"""The distinct values of a category or a target, and the spellings that mean the same one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from nearkin.data.dataset import MISSING, UNSEEN
from nearkin.data.read.column import Column
from nearkin.data.read.notation import number_text, read_number

TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_FLOAT = re.compile(r"[+-]?(0|[1-9]\d{0,14})([.,]0{1,2}|\.0+|(\.\d+)?[eE][+-]\d\d)?")
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")  # what a word processor curls as one types


def spelling_key(text: str) -> str:
    """The same for `Yes`, `yes` and `yes.`, and for `1` and `1.0`; not for `01`."""
    if _FLOAT.fullmatch(text):
        return number_text(float(text.replace(",", ".")))
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_STRAIGHT)
    return " ".join(plain.split()).rstrip(".") or text


def meaning_key(text: str) -> str:
    """Looser, for another file's spelling of a level: `01234` and `1234`, or `True` and `1`."""
    key = spelling_key(text)
    return TRUTH_VALUES.get(key) or (key.lstrip("0") or "0" if key.isdecimal() else key)


def _by_meaning(levels: Iterable[str]) -> dict[str, str]:
    """The levels that no other one could stand for."""
    keys = {level: meaning_key(level) for level in levels}
    counts = Counter(keys.values())
    return {key: level for level, key in keys.items() if counts[key] == 1}


def in_order(texts: Iterable[str]) -> list[str]:
    """By value if all are numbers, else alphabetically."""
    ordered = sorted(texts)
    for decimal in ".,":
        if all(read_number(text, decimal) is not None for text in ordered):
            return sorted(ordered, key=lambda text: read_number(text, decimal) or 0)
    return ordered


def _is_variant(text: str, rows: int, usual_rows: int) -> bool:
    """Case tells short codes apart (`a` and `A`, `Aa` and `AA`), unless one spelling is rare."""
    return (
        len(text) > 2 or text.lower() in ("no", "ok") or not text.isalpha() or rows * 5 < usual_rows
    )


def find_levels(columns: Sequence[Column]) -> tuple[list[str], list[str]]:
    """The sorted levels of a column over its files, each in its commonest spelling; and notes."""
    levels: dict[str, int] = {}
    usual: dict[str, str] = {}
    merged = []
    for column in columns:
        earlier = _by_meaning(levels)
        for text, rows in sorted(column.counts().items(), key=lambda item: (-item[1], item[0])):
            main = usual.setdefault(spelling_key(text), text)
            if text in levels:
                continue
            if text == main and earlier:
                main = earlier.get(meaning_key(text), text)
            if text != main and (column is not columns[0] or _is_variant(text, rows, levels[main])):
                merged.append(f"'{text}' as '{main}'")
            else:
                levels[text] = rows
    examples = ", ".join(list(dict.fromkeys(merged))[:5])
    notes = [f"In '{columns[0].name}', read {examples}."] if merged else []
    return in_order(levels), notes


def encode_levels(column: Column, levels: Sequence[str]) -> np.ndarray:
    """Each row's position in `levels`, or MISSING, or UNSEEN."""
    texts, cells = column.typed
    exact = {level: position for position, level in enumerate(levels)}
    alike = {spelling_key(level): position for level, position in exact.items()}
    codes = [exact[t] if t in exact else alike.get(spelling_key(t), UNSEEN) for t in texts]
    if UNSEEN in codes:
        meant = {key: exact[level] for key, level in _by_meaning(levels).items()}
        codes = [
            meant.get(meaning_key(text), UNSEEN) if code == UNSEEN else code
            for text, code in zip(texts, codes, strict=True)
        ]
    # A frame may have declared `NA` a level, which a file of new rows then spells as a blank.
    is_blank = column.is_blank() & np.array([text not in exact for text in texts], bool)[cells]
    return np.where(is_blank, np.int32(MISSING), np.array(codes, np.int32)[cells])
