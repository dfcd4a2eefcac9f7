"""From columns with a role to the arrays of a `Dataset`."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from nearkin.load.column import Column
from nearkin.load.dates import find_day_first, read_dates
from nearkin.load.levels import encode_levels
from nearkin.load.table import Table
from nearkin.memory import require_memory

_EITHER_MARK = re.compile(r"\D*[1-9]\d{0,2},\d{3}\D*")
_CELLS_AT_ONCE = 250_000

NOT_A_NUMBER = (
    "is not a number. Correct it, add it to `missing:` under `data:`, or list the column "
    "under `categorical:` or `ignore:`."
)
INFINITE = "is infinite. Correct it, or set `missing: [inf, -inf]` under `data:`."


def checked_numbers(table: Table, column: Column, if_word: str = NOT_A_NUMBER) -> np.ndarray:
    """A column's values, unless a cell is a word, infinite, or open to two readings."""
    if (words := column.is_word()).any():
        raise table.fault(column, words, if_word)
    if column.texts and column.notation.decimal is None and "," in "".join(column.texts):
        unclear = np.array([bool(_EITHER_MARK.fullmatch(text)) for text in column.texts])
        if unclear.any():
            raise table.fault(
                column,
                unclear[column.cells],
                'may have a decimal comma or a thousands mark. Under `data:`, set `decimal: ","` '
                'or `thousands: ","`.',
            )
    numbers = column.numbers()
    if (infinite := np.isinf(numbers)).any():
        raise table.fault(column, infinite, INFINITE)
    return numbers


def encode_numbers(
    tables: Sequence[Table], names: Sequence[str], dates: Mapping[str, bool | None]
) -> np.ndarray:
    """The tables' rows in turn. `dates` names the date columns, and whether days came first."""
    rows = sum(map(len, tables))
    require_memory(16.0 * rows * len(names), tables[0].origin)
    matrix = np.empty((rows, len(names)))
    start, step = 0, max(256, _CELLS_AT_ONCE // max(1, len(names)))
    for table in tables if names else ():
        columns = [
            read_dates(table, column, find_day_first(table, column, dates[column.name]))
            if column.name in dates
            else checked_numbers(table, column)
            for column in table.select(names)
        ]
        part = matrix[start : start + len(table)]
        for first in range(0, len(table), step):  # in blocks that stay in the cache
            block = slice(first, first + step)
            part[block] = np.array([column[block] for column in columns]).T
        start += len(table)
    return matrix


def encode_categories(tables: Sequence[Table], levels: Mapping[str, list[str]]) -> np.ndarray:
    codes = np.empty((sum(map(len, tables)), len(levels)), np.int32)
    for position, (name, known) in enumerate(levels.items()):
        codes[:, position] = np.concatenate([encode_levels(t[name], known) for t in tables])
    return codes


def encode_ids(tables: Sequence[Table], name: str) -> np.ndarray:
    """The ids as typed; empty for the rows of a file without that column."""
    return np.concatenate(
        [_as_typed(t[name]) if name in t.names else np.full(len(t), "") for t in tables]
    )


def _as_typed(column: Column) -> np.ndarray:
    numbers = column.cells
    if column.texts is None and (np.abs(numbers) < 2**53).all() and not (numbers % 1).any():
        whole = numbers.astype(np.int64)  # millions of ids, without a Python string for each
        return whole.astype(f"U{max(len(str(whole.min())), len(str(whole.max())))}")
    texts, cells = column.typed
    return np.array(texts, str)[cells]
