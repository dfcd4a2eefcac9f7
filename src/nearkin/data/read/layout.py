"""Where the table is in a grid of cells: which rows are a title, the header and units."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from nearkin.common.errors import counted
from nearkin.data.read.notation import clean, is_no_number, is_number, read_number
from nearkin.data.read.table import distinct_names, name_key, position_names

Row = Sequence[str]

HEAD_ROWS = 500  # the rows from which the layout is judged
_MOST_TITLE_ROWS = 60
_COLUMNS_JUDGED = 24
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Expectation:
    """What is known of a file before it is read."""

    names: Collection[str] = ()  # a row that holds these is the header
    familiar: bool = False  # `names` are the study's columns, so other words are no header
    prose: bool = False  # the study needs one text only, so a file may hold just a text a line


@dataclass
class Layout:
    names: list[str]
    named: bool
    start: int  # the position of the first row of data
    notes: list[str] = field(default_factory=list)


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell.strip()]


def extent(row: Row) -> int:
    return max((position for position, cell in enumerate(row, 1) if cell.strip()), default=0)


def cell_at(row: Row, position: int) -> str:
    return row[position].strip() if position < len(row) else ""


def _number_columns(body: Sequence[Row]) -> list[int]:
    width = max(map(len, body))
    ends = sorted({*range(width)[:_COLUMNS_JUDGED], *range(width)[-_COLUMNS_JUDGED:]})
    found = []
    for position in ends:
        cells = [cell for row in body if not is_no_number(cell := cell_at(row, position))]
        words = len(cells) - sum(map(is_number, cells))
        if words <= max(1, len(cells) / 5) and words < len(cells) / 2:
            found.append(position)
    return found


def _words_over_numbers(row: Row, number_columns: Sequence[int]) -> bool:
    """Whether the row has names where the rows below have numbers."""
    cells = [
        cell for position in number_columns if not is_no_number(cell := cell_at(row, position))
    ]
    numbers = [read_number(cell) or 0 for cell in cells if is_number(cell)]
    if len(numbers) == len(cells):
        return False
    # Names may be numbers, such as years or wavelengths, but then they rise.
    return len(numbers) <= len(cells) / 2 or all(a < b for a, b in pairwise(numbers))


def _counts_columns(row: Row, body: Sequence[Row], number_columns: Sequence[int]) -> bool:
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


def _is_spectrum(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row is rising numbers, such as wavelengths, and a name over the labels."""
    numbers = [read_number(cell) or 0 for cell in row if is_number(cell)]
    if len(numbers) < 5 or any(a >= b for a, b in pairwise(numbers)):
        return False
    words = [position for position, cell in enumerate(row) if not is_number(cell)]
    columns = ({cell_at(other, position) for other in below} for position in words)
    return any(
        len(values) <= len(below) / 2 and cell_at(row, position) not in values
        for position, values in zip(words, columns, strict=True)
    )


def _reads_like_names(row: Row, below: Sequence[Row]) -> bool:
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


def _heads_prose(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row has single words where the rows below have sentences."""
    sentences = sum(any(cell.count(" ") > 2 for cell in other) for other in body)
    return " " not in "".join(row).strip() and sentences > len(body) / 2


def _title_length(rows: Sequence[Row], body: Sequence[Row], known: Collection[str]) -> int:
    """How many of the first rows are too sparse to be the header or data."""
    usual = Counter(len(filled(row)) for row in body).most_common(1)[0][0]
    for position, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]):
        cells = filled(row)
        sparse = len(cells) < usual and (len(cells) == 1 or len(cells) <= usual / 2)
        cut_short = len(row) < usual - 1 or (row[0].startswith(("#", "%")) and len(cells) < usual)
        lacks_corner = not row[0].strip() and len(cells) == usual - 1  # as pandas heads an index
        is_known = len(cells) > 1 and _known_share(row, known) == 1
        if not (sparse or cut_short) or lacks_corner or is_known:
            return position
    return 0


def _known_share(row: Row, known: Collection[str]) -> float:
    cells = filled(row)
    return sum(name_key(cell) in known for cell in cells if len(cell) < 500) / len(cells)


def _find_header(rows: Sequence[Row], expected: Expectation) -> tuple[int | None, int]:
    """The position of the header, if there is one, and of the first row of data."""
    body = rows[len(rows) // 2 :][-40:]
    number_columns = _number_columns(body)
    known = {name_key(name) for name in expected.names if not is_number(name)}
    first = _title_length(rows, body, known)
    start = first
    while start < min(len(rows) - 1, first + 4) and _words_over_numbers(
        rows[start], number_columns
    ):
        start += 1
    if start > first:  # of a row of groups, the names and a row of units, the names vary most
        header = max(
            range(first, start),
            key=lambda p: (_known_share(rows[p], known), len(set(filled(rows[p])))),
        )
        return header, header + 1 + _is_units(rows[header + 1 :], number_columns)
    row, below = rows[first], rows[first + 1 :]
    may_be_new_names = not expected.familiar or (bool(known) and _heads_prose(row, body))
    if (
        _known_share(row, known) > 0
        or _counts_columns(row, below[:40], number_columns)
        or (not expected.familiar and _is_spectrum(row, below))
        or (may_be_new_names and not number_columns and _reads_like_names(row, below))
    ):
        return first, first + 1
    while first and _could_be_data(rows[first - 1], rows[first], number_columns):
        first -= 1
    return None, first


def _could_be_data(row: Row, following: Row, number_columns: Sequence[int]) -> bool:
    """Whether a sparse row above a table without a header is a row with many blanks."""
    has_names = any(
        not is_number(cell := cell_at(row, position)) and not is_no_number(cell)
        for position in number_columns
    )
    return len(row) == len(following) and not has_names


def _is_units(rows: Sequence[Row], number_columns: Sequence[int]) -> bool:
    """Whether the row under the header has units, and no number, over the numbers."""
    cells = [cell for position in number_columns if (cell := cell_at(rows[0], position))]
    words = sum(not is_no_number(cell) for cell in cells)
    if len(rows) > 1 and re.fullmatch(r"[-–—=+: ]{2,}", "".join(rows[0])):
        return True  # a rule, or a dash for each unit
    bracketed = any(re.fullmatch(r"\[.*\]|\(.*\)", cell) for cell in cells)
    alone = len(filled(rows[0])) == len(cells)  # one word beside other cells is a slip
    return len(rows) > 1 and not any(map(is_number, cells)) and words >= 2 - (bracketed or alone)


def find_layout(head: Sequence[Row], header: bool | None, expected: Expectation) -> Layout:
    """`head` is the first rows, at least one of them not empty; `header` the user's word."""
    places = [position for position, row in enumerate(head) if filled(row)]
    rows = [head[position] for position in places]
    at, start = (None, 0) if header is False else _find_header(rows, expected)
    if header and at is None:
        at, start = start, start + 1
    notes = []
    if above := start if at is None else at:
        notes.append(f"Skipped {counted(above, 'row')} above the table.")
    body = rows[start:]
    if at is None:
        width = Counter(map(len, body)).most_common(1)[0][0]
        if header is None:
            notes.append("Found no header, so columns are named by position.")
        return Layout(position_names(width), False, places[start], notes)
    if header is None and expected.familiar and not expected.names:
        notes.append("Took the first row for a header, although the study's data has none.")
    if start > at + 1:
        notes.append("Skipped a row of units under the header.")
    cells = [clean(cell) for cell in rows[at]]
    cells[0] = cells[0].removeprefix("# ")  # as NumPy writes a header
    if _has_row_names(body, len(cells)):
        cells.insert(0, "")
    return Layout(distinct_names(cells), True, places[start - 1] + 1, notes)


def _has_row_names(body: Sequence[Row], headings: int) -> bool:
    """Whether each row starts with a name that has no heading, as R writes them."""
    if len(body) < 2 or any(extent(row) != headings + 1 for row in body):
        return False
    if all(len(filled(row)) == headings for row in body):
        return False  # a doubled separator
    names = [row[0] for row in body]
    if all(name.isdecimal() for name in names):  # or else an unquoted comma split a number
        return all(int(a) < int(b) for a, b in pairwise(names))
    return len(set(names)) == len(names)
