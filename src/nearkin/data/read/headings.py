"""The signs that a row of cells names the columns below it."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from nearkin.data.read.notation import is_no_number, is_number, read_number

Row = Sequence[str]

_COLUMNS_JUDGED = 24
_LONGEST_NAME = 80


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell.strip()]


def extent(row: Row) -> int:
    return max((position for position, cell in enumerate(row, 1) if cell.strip()), default=0)


def cell_at(row: Row, position: int) -> str:
    return row[position].strip() if position < len(row) else ""


def _value(cell: str) -> float:
    number = read_number(cell)
    number = read_number(cell, ",") if number is None else number
    return math.nan if number is None else number


def find_number_columns(body: Sequence[Row]) -> list[int]:
    width = max(map(len, body))
    ends = sorted({*range(width)[:_COLUMNS_JUDGED], *range(width)[-_COLUMNS_JUDGED:]})
    found = []
    for position in ends:
        cells = [cell for row in body if not is_no_number(cell := cell_at(row, position))]
        words = len(cells) - sum(map(is_number, cells))
        if words <= max(1, len(cells) / 5) and words < len(cells) / 2:
            found.append(position)
    return found


def words_over_numbers(row: Row, number_columns: Sequence[int]) -> bool:
    """Whether the row has names where the rows below have numbers."""
    cells = [
        cell for position in number_columns if not is_no_number(cell := cell_at(row, position))
    ]
    numbers = [_value(cell) for cell in cells if is_number(cell)]
    if len(numbers) == len(cells):
        return False
    # Names may be numbers, such as years or wavelengths, but then they are in order.
    return len(numbers) <= len(cells) / 2 or _is_ordered(numbers)


def counts_columns(row: Row, body: Sequence[Row], number_columns: Sequence[int]) -> bool:
    """Whether the row is 0, 1, 2, as pandas names columns, or a run of years."""
    cells = [cell for position in number_columns if (cell := cell_at(row, position))]
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    leading = list(map(int, cells[:_COLUMNS_JUDGED]))
    if any(b != a + 1 for a, b in pairwise(leading)):
        return False
    fractions = all(
        any(re.search(r"[.,]", cell_at(r, p)) for r in body) for p in number_columns[1:2]
    )
    if leading[0] == 0:
        return len(cells) > 4 or (fractions and len(body) >= 10)
    return 1900 <= leading[0] <= 2100 and (len(cells) > 2 or fractions)


def _is_ordered(numbers: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _is_evenly_spaced(numbers: Sequence[float]) -> bool:
    steps = [abs(b - a) for a, b in pairwise(numbers)]
    return _is_ordered(numbers) and max(steps) <= 1.1 * min(steps)


def _is_foreign(word: str, others: Collection[str]) -> bool:
    """Whether a word is none of a column's few values, or alone in having no digit."""
    is_unseen = word not in others and len(set(others)) <= len(others) / 2
    return is_unseen or (word.isalpha() and all(re.search(r"\d", other) for other in others))


def is_scale(row: Row, below: Sequence[Row], number_columns: Sequence[int]) -> bool:
    """Whether the row is numbers in order, such as years or wavelengths, unlike the rows below.

    The fewer the numbers, the more often a row of data is in order by chance, and the more else
    must set the row apart.
    """
    places = [position for position in number_columns if is_number(cell_at(row, position))]
    if len(places) < 3:
        return False
    numbers, *rows = ([_value(cell_at(r, p)) for p in places] for r in (row, *below))
    if not _is_ordered(numbers):
        return False
    words = [p for p, cell in enumerate(row) if not is_number(cell_at(row, p))]
    named = any(_is_foreign(cell_at(row, p), [cell_at(r, p) for r in below]) for p in words)
    if named and len(places) >= 5:
        return True
    if len(rows) < 5:
        return False
    columns = [[value for value in column if value == value] for column in zip(*rows, strict=True)]
    pairs = [(number, column) for number, column in zip(numbers, columns, strict=True) if column]
    far = sum(abs(2 * n - max(c) - min(c)) > 3 * (max(c) - min(c)) for n, c in pairs)
    whole = sum(n % 1 == 0 and sum(v % 1 > 0 for v in c) > 0.8 * len(c) for n, c in pairs)
    is_even = _is_evenly_spaced(numbers) and sum(map(_is_evenly_spaced, rows)) <= len(rows) / 20
    return (
        max(far, whole) > 0.9 * len(places)
        or (is_even and (named or len(places) >= 5))
        or (len(places) >= 8 and sum(map(_is_ordered, rows)) <= len(rows) / 20)
    )


def reads_like_names(row: Row, below: Sequence[Row]) -> bool:
    """With no numbers to go by: names are short, distinct, and do not recur in their column."""
    cells = filled(row)
    if len(set(cells)) < len(cells) or any(len(c) > _LONGEST_NAME or is_number(c) for c in cells):
        return False
    if len(cells) == 1 and len(cells[0].split()) > 2:
        return False
    return not any(
        cell.strip() and any(cell_at(other, position) == cell.strip() for other in below)
        for position, cell in enumerate(row)
    )


def heads_prose(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row has single words where the rows below have sentences."""
    sentences = sum(any(cell.count(" ") > 2 for cell in other) for other in body)
    return " " not in "".join(row).strip() and sentences > len(body) / 2


def repeats_names(row: Row, names: Collection[str]) -> bool:
    """Whether the row has the study's names, where those are numbers."""
    cells = [_value(cell.strip()) for cell in filled(row)]
    shared = set(cells) & {_value(name) for name in names if is_number(name)}
    return len(shared) >= max(2, len(cells) - 1, len(names) - 2)
