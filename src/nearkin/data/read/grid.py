"""From rows of cells to a table of columns, without the rows that are no data."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from nearkin.common.errors import InputError, counted
from nearkin.data.read.column import Column, join_columns
from nearkin.data.read.layout import Expectation, Layout, Row, cell_at, extent, filled
from nearkin.data.read.notation import (
    Notation,
    evident_decimal,
    is_no_number,
    is_number,
    plain_numbers,
)
from nearkin.data.read.table import Source, Table, position_names

_CELLS_AT_ONCE = 1_000_000
_CELLS_JUDGED = 50_000
_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,14}")
_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt|合计|合計):?", re.IGNORECASE)


def measured_columns(body: Sequence[Row], width: int, decimal: str | None) -> dict[int, str]:
    """The decimal mark of each column of ever-changing numbers, whose text need not be kept."""
    body = body[: max(30, _CELLS_JUDGED // width)]
    mark = decimal or evident_decimal(cell for row in body for cell in row) or "."
    found = {}
    for position in range(width):
        cells = [cell for row in body if not is_no_number(cell := cell_at(row, position))]
        numbers = plain_numbers(cells, mark)
        if numbers is None or len(set(cells)) <= len(cells) / 2:
            continue
        # Whole numbers may be ids, which must be written back as typed.
        if (numbers != np.floor(numbers)).any() or all(map(_PLAIN_INTEGER.fullmatch, cells)):
            found[position] = mark
    return found


def join_blocks(blocks: Sequence[Column], mark: str | None) -> Column:
    """A column read block by block. `mark` is its decimal mark if it is a measured one."""
    if mark == ",":
        blocks = [replace(block, notation=Notation(decimal=mark)) for block in blocks]
    return join_columns(blocks)


def _fitted(rows: Iterable[Row], table: Table, width: int, strict: bool) -> Iterator[Row]:
    """The rows, each with a cell for every column."""
    number, short = 0, []
    for row in rows:
        if 0 < len(row) < width and row[0].startswith(("# ", "\x1a")):
            continue  # a comment, or the mark that ends a DOS file
        if len(row) != width or not row[0]:
            if not filled(row):
                if len(row) > 1 or width == 1:
                    yield [""] * width  # counted when it is dropped
                continue
            is_short = len(row) < width and len(filled(row)) > 1
            if extent(row) > width or (strict and is_short):
                raise InputError(
                    f"{table.origin}, row {number + 1}: {extent(row)} cells, where the table has "
                    f"{width}. Quote cells that contain the separator, or set `delimiter:`, "
                    "`header:` or `skip_rows:` under `data:`."
                )
            short += [number + 1] * is_short
            row = [*row[:width], *[""] * (width - len(row))]
        number += 1
        yield row
    if 0 < len(short) < number:
        table.cautions.append(
            f"{table.title} has {counted(len(short), 'short row')}, first row {short[0]}; "
            "the last cells there count as blank."
        )


def build_table(
    origin: str,
    layout: Layout,
    rows: Iterable[Row],
    measured: Mapping[int, str] | None = None,
    strict: bool = False,
) -> Table:
    """Gather the rows of data into columns. `strict` refuses short rows instead of padding."""
    table = Table(origin, [], named=layout.named, notes=list(layout.notes))
    width, marks = len(layout.names), measured or {}
    pieces: list[list[Column]] = [[] for _ in range(width)]
    fitted = _fitted(rows, table, width, strict)
    while block := list(islice(fitted, max(100, _CELLS_AT_ONCE // width))):
        for position, cells in enumerate(zip(*block, strict=True)):
            name = layout.names[position]
            mark = marks.get(position)
            numbers = plain_numbers(cells, mark) if mark else None
            piece = Column.from_texts(name, cells) if numbers is None else Column(name, numbers)
            pieces[position].append(piece)
    table.columns = [join_blocks(parts, marks.get(p)) for p, parts in enumerate(pieces) if parts]
    return table


def _holds(column: Column, text: str) -> np.ndarray:
    if column.texts is None:
        return np.isnan(column.cells) if not text else np.zeros(len(column), bool)
    return column.cells == (column.texts.index(text) if text in column.texts else -1)


def _is_footer(table: Table, row: int) -> bool:
    """Whether a last row is a total or a remark: one word of its own, and otherwise numbers."""
    cells = [(column, text) for column in table.columns if (text := column.text_at(row))]
    words = [(column, text) for column, text in cells if not is_number(text)]
    if len(words) != 1 or len(table.columns) < 2 or _holds(*words[0]).sum() > 1:
        return False
    text = words[0][1]
    is_remark = len(cells) == 1 and re.match(r"```|\w+: |[#*(©]", text)
    return bool(is_remark or _TOTAL.fullmatch(text))


def _drop_empty_end(table: Table, source: Source, expected: Expectation) -> None:
    """Drop the unnamed, empty columns that separators at the ends of lines make."""
    if expected.familiar and not table.named and not source.get("ends_in_separator"):
        return  # these columns are matched by position, and the last may just be blank
    unnamed = position_names(len(table.columns))
    while len(table.columns) > 1 and table.columns[-1].name == unnamed.pop():
        if not _holds(table.columns[-1], "").all():
            break
        table.columns.pop()
        table.settled["ends_in_separator"] = True


def trim(table: Table, source: Source, expected: Expectation) -> Table:
    """Drop what is no data: empty rows and columns, repeats of the header, and totals."""
    if not len(table):
        return table
    _drop_empty_end(table, source, expected)
    empty = np.ones(len(table), bool)
    repeat = np.full(len(table), table.named and len(table.columns) > 1)
    for column, unnamed in zip(table.columns, position_names(len(table.columns)), strict=True):
        if empty.any():
            empty &= _holds(column, "")
        if repeat.any():
            repeat &= _holds(column, "" if column.name == unnamed else column.name)
    keep = ~(empty | repeat)
    while keep.any() and _is_footer(table, last := len(keep) - 1 - int(keep[::-1].argmax())):
        keep[last] = False
    skipped = {
        "empty row": empty,
        "repeated header": repeat & ~empty,
        "closing total or remark": ~(keep | empty | repeat),
    }
    for what, rows in skipped.items():
        if rows.any():
            table.notes.append(f"Skipped {counted(int(rows.sum()), what)}.")
    return replace(table.take(keep), kept=None)  # rows are numbered as if these were not there
