"""Columns as numbers, or the reason why a cell is none."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column
from nearkin.data.read.dates import find_day_first, read_dates
from nearkin.data.read.table import Table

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
