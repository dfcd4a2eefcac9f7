"""Where the table is in a grid of cells: which rows are a title, the header and units."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from nearkin.common.errors import counted
from nearkin.data.read.headings import (
    Row,
    cell_at,
    counts_columns,
    extent,
    filled,
    find_number_columns,
    heads_prose,
    is_scale,
    reads_like_names,
    repeats_names,
    words_over_numbers,
)
from nearkin.data.read.notation import clean, is_no_number, is_number
from nearkin.data.read.table import distinct_names, name_key, position_names

HEAD_ROWS = 500  # the rows from which the layout is judged
_MOST_TITLE_ROWS = 60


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
    number_columns = find_number_columns(body)
    known = {name_key(name) for name in expected.names if not is_number(name)}
    first = _title_length(rows, body, known)
    start = first
    while start < min(len(rows) - 1, first + 4) and words_over_numbers(rows[start], number_columns):
        start += 1
    if start > first:  # of a row of groups, the names and a row of units, the names vary most
        header = max(
            range(first, start),
            key=lambda p: (_known_share(rows[p], known), len(set(filled(rows[p])))),
        )
        return header, header + 1 + _is_units(rows[header + 1 :], number_columns)
    row, below = rows[first], rows[first + 1 :]
    may_be_new_names = not expected.familiar or (bool(known) and heads_prose(row, body))
    if (
        _known_share(row, known) > 0
        or counts_columns(row, below[:40], number_columns)
        or (not expected.familiar and is_scale(row, below[:100], number_columns))
        or (expected.familiar and repeats_names(row, expected.names))
        or (may_be_new_names and not number_columns and reads_like_names(row, below))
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


def _commented(rows: Sequence[Row], start: int) -> list[str] | None:
    """The names in a comment just above the data, as NumPy writes them, however separated."""
    comment, width = rows[start - 1], len(rows[start])
    if len(comment) > 1 or not comment[0].startswith("#"):
        return None
    splits = (re.split(mark, comment[0].lstrip("#").strip()) for mark in (r"[,;\t]", r"\s+"))
    return next((names for names in splits if len(names) == width), None)


def transposed(rows: Sequence[Row]) -> list[Row]:
    """The columns of a grid as rows, without its title and comments."""
    rows = [row for row in rows if filled(row)]
    head = rows[:HEAD_ROWS]
    first, *rest = rows[_title_length(head, head[len(head) // 2 :][-40:], ()) :]
    rest = [row for row in rest if len(filled(row)) > 1 or len(filled(first)) == 1]
    if _has_row_names(rest[:HEAD_ROWS], len(first)):
        first = ["", *first]
    return list(zip_longest(first, *rest, fillvalue=""))


def find_layout(head: Sequence[Row], header: bool | None, expected: Expectation) -> Layout:
    """`head` is the first rows, at least one of them not empty; `header` the user's word."""
    places = [position for position, row in enumerate(head) if filled(row)]
    rows = [head[position] for position in places]
    at, start = (None, 0) if header is False else _find_header(rows, expected)
    if at is None and start and header is not False and (names := _commented(rows, start)):
        at, rows[start - 1] = start - 1, names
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
    cells[0] = re.sub(r"^# (?!of )", "", cells[0])  # as NumPy writes a header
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
