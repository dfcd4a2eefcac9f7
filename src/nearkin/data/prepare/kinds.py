"""What a column holds, as a person would judge from its name and its cells."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

import numpy as np

from nearkin.data.read.column import UUIDS, Column
from nearkin.data.read.dates import holds_dates, holds_numbered_dates
from nearkin.data.read.table import Table


class Kind(Enum):
    NUMBER = auto()
    CATEGORY = auto()
    PROSE = auto()
    DATE = auto()
    COUNTER = auto()  # 1, 2, 3, …
    IDENTIFIER = auto()  # by its name or its form
    NAMES = auto()  # short texts that hardly repeat
    WITH_UNITS = auto()  # 12 kg
    EMPTY = auto()


@dataclass(frozen=True)
class Guess:
    kind: Kind
    reason: str
    numeric: bool = False
    identifies: bool = False  # whether it tells nearly all the rows apart


_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)|id .*|index|idx|row ?(names?|num)?|unnamed 0"
    r"|(sample|row|record|serial|s|sl|sr|case|customer|client|patient|account|order|invoice|phone"
    r"|employee|ticket)( code)? ?(id|number|no|num|nr)|(user|item|product|passenger|movie)id"
)
_WITH_UNIT = re.compile(r"[+-]?\d[\d.,]*( \D{1,8}|[a-zµ°]\D{0,4})")
_COUNTER_NAMES = ("no", "nr", "num", "number", "#", "n°", "№")
_KEY_WORDS = {"key", "pk", "seq", "sequence", "order", "row", "record", "serial", "rank", "n", "i"}
_TIME_WORDS = {"t", "ts", "time", "timestamp", "epoch", "unix", "datetime", "date", "at", "day"}
_TIME_WORDS |= {"hour", "minute", "second", "seconds", "week", "step", "tick", "elapsed", "created"}
_EPOCH_SECONDS = 6e8, 2.2e9  # from 1989 to 2039
_COUNTER_SPAN = 1.25
_FEW_LEVELS = 20
_ROWS_TO_TELL = 20  # fewer rows rise by one, or differ, by chance
_LEAST_FILLED = 0.05


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(" ".join(name_words(name))))


def is_counter_name(name: str) -> bool:
    """Whether the heading says that the column only numbers the rows."""
    plain = name.casefold().strip(". ")
    return plain in (*_COUNTER_NAMES, "column_1") or not _KEY_WORDS.isdisjoint(name_words(name))


def is_in_order(values: np.ndarray) -> bool:
    """Whether the values rise or fall through the file, but for a few out of place."""
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(rises + falls >= 5 and min(rises, falls) <= 0.02 * (rises + falls))


def _is_time(name: str, values: np.ndarray) -> bool:
    """Whether numbers are moments: two of a time's name, Unix time's range and the file's order."""
    low, high = _EPOCH_SECONDS
    is_named = not _TIME_WORDS.isdisjoint(name_words(name))
    is_epoch = any(low * u < values.min() and values.max() < high * u for u in (1, 1e3, 1e6, 1e9))
    if len(values) < _ROWS_TO_TELL or not (is_named or is_epoch):
        return False
    return (is_named and is_epoch) or (is_in_order(values) and len(np.unique(values)) > _FEW_LEVELS)


def is_meant_as_numbers(column: Column) -> bool:
    """Whether any words in the column are slips among numbers, rather than values like `3+`."""
    if column.literal:
        return False
    words = column.is_word()
    present = ~np.isnan(numbers := column.numbers())
    if not words.any() or not present.any():
        return bool(present.any())
    values = numbers[present]
    word_rows = np.unique(column.cells[words], return_counts=True)[1]
    distinct_numbers = len(np.unique(values))
    if distinct_numbers <= 10 and word_rows.min() > max(2, len(column) / 100):
        return False
    if distinct_numbers > 10 and len(word_rows) <= 2:
        return True
    if np.count_nonzero(values != np.floor(values)) > len(column) / 4:
        return True  # codes, such as tickets, mix words with whole numbers only
    return word_rows.sum() <= max(len(values) / 9, 1 if len(values) > 1 else 0)


def _dwarfs_the_rest(table: Table, column: Column, values: np.ndarray) -> bool:
    """Whether this leading column of a file without names is far larger than any measurement."""
    if table.named or column is not table.columns[0] or len(table.columns) < 4:
        return False
    others = (np.nanmax(np.abs(other.numbers()), initial=0) for other in table.columns[1:])
    return values.min() >= 10_000 and all(100 * top < np.median(values) for top in others)


def _guess_numbers(table: Table, column: Column, values: np.ndarray) -> Guess:
    if holds_numbered_dates(column.name, values):
        return Guess(Kind.DATE, "dates, written as numbers", numeric=True)
    if _is_time(column.name, values) and not _is_id_name(column.name):
        return Guess(Kind.DATE, "times, written as numbers", numeric=True)
    measurement = Guess(Kind.NUMBER, "numbers", numeric=True)
    if not all((part == np.floor(part)).all() for part in (values[:100], values)):
        return measurement
    named = _is_id_name(column.name)
    unheaded = table.named and column.name == "column_1" and "column_2" not in table.names[:2]
    padded = any(re.fullmatch(r"0\d{3,}", text) for text in islice(column.texts or (), 1000))
    enough = len(values) >= _ROWS_TO_TELL
    # A counter is still one after its rows are shuffled, or some are deleted.
    is_dense = len(values) <= values.max() - values.min() + 1 <= _COUNTER_SPAN * len(values)
    consecutive = enough and (is_dense or column.name.casefold().strip(". ") in _COUNTER_NAMES)
    if enough and not named and is_in_order(values) and np.diff(values).all():
        return Guess(Kind.COUNTER, "a row counter, since it follows the file's order", True, True)
    if not (named or unheaded or padded or consecutive or _dwarfs_the_rest(table, column, values)):
        return measurement
    distinct = len(np.unique(values))
    identifies = distinct >= 0.9 * len(column)
    if named and (identifies or distinct > _FEW_LEVELS):
        return Guess(Kind.IDENTIFIER, "an identifier, by its name", True, identifies)
    if distinct == len(values) and (unheaded or consecutive):
        return Guess(Kind.COUNTER, "a row counter", True, True)
    if identifies and enough and not consecutive:
        return Guess(Kind.IDENTIFIER, "long whole numbers that hardly repeat", True, True)
    if named or (padded and len(set(map(len, column.counts()))) == 1):
        return Guess(Kind.CATEGORY, f"codes, {distinct:,} distinct", numeric=True)
    return measurement


def _guess_texts(column: Column) -> Guess:
    counts = column.counts()
    distinct, rows = len(counts), sum(counts.values())
    if holds_dates(column, counts):
        return Guess(Kind.DATE, "dates or times")
    identifies = distinct >= 0.9 * len(column)
    if _is_id_name(column.name) and (identifies or distinct > _FEW_LEVELS):
        return Guess(Kind.IDENTIFIER, "an identifier, by its name", identifies=identifies)
    sample = list(islice(counts, 1000))
    words = np.mean([max(len(text.split()), len(text) / 10) for text in sample])
    varied = distinct > rows / 2 and (distinct > _FEW_LEVELS or distinct == rows > 4)
    remarks = rows < len(column) / 2
    if words >= 4 and (varied or remarks or distinct > 5 * _FEW_LEVELS):
        return Guess(Kind.PROSE, "free text")
    if distinct > _FEW_LEVELS and np.mean([bool(_WITH_UNIT.fullmatch(t)) for t in sample]) > 0.9:
        return Guess(Kind.WITH_UNITS, "numbers mixed with their units")
    if varied:
        reason = f"{distinct:,} different values in {rows:,} rows"
        return Guess(Kind.NAMES, reason, identifies=distinct == len(column))
    if distinct == 1 and rows == len(column):
        return Guess(Kind.EMPTY, "the same in every row")
    return Guess(Kind.CATEGORY, f"{distinct:,} {'category' if distinct == 1 else 'categories'}")


def guess_kind(table: Table, column: Column) -> Guess:
    guess = _guess_from_cells(table, column)
    if column.name in table.index and guess.kind is not Kind.DATE:
        identifies = len(np.unique(column.cells)) >= 0.9 * len(column)
        return Guess(Kind.IDENTIFIER, "a data frame's index", guess.numeric, identifies)
    return guess


def _guess_from_cells(table: Table, column: Column) -> Guess:
    if table.documents and column.name == "file":
        return Guess(Kind.IDENTIFIER, "the file's name", identifies=True)
    if table.documents and column.name == "text":
        return Guess(Kind.PROSE, "free text")
    if column.opaque == UUIDS:
        return Guess(Kind.IDENTIFIER, UUIDS, identifies=len(column.counts()) >= 0.9 * len(column))
    if column.opaque:
        return Guess(Kind.EMPTY, column.opaque)
    numeric = not column.nominal and is_meant_as_numbers(column)
    numbers = column.numbers()
    present = ~np.isnan(numbers) if numeric else ~column.is_blank()
    rows = int(present.sum())
    if rows <= _LEAST_FILLED * len(column):
        reason = f"only {rows:,} of {len(column):,} rows are filled" if rows else "empty"
        return Guess(Kind.EMPTY, reason, numeric)
    if numeric:
        return _guess_numbers(table, column, numbers if rows == len(column) else numbers[present])
    guess = _guess_texts(column)
    is_key = guess.kind is Kind.IDENTIFIER or guess.identifies
    if column.nominal and not (is_key and len(column.counts()) > _FEW_LEVELS):
        return Guess(Kind.CATEGORY, "declared as categories")
    return guess
