"""From rows of cells to a table of columns, without the rows that are no data."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from nearkin.common.errors import InputError, counted
from nearkin.data.read.column import Column, join_columns
from nearkin.data.read.headings import Row, cell_at, extent, filled
from nearkin.data.read.layout import HEAD_ROWS, Expectation, Layout, find_layout, transposed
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


class TableBuilder:
    """Gathers a table's columns block by block. `strict` refuses short rows instead of padding."""

    def __init__(
        self, origin: str, layout: Layout, measured: Mapping[int, str], strict: bool = False
    ) -> None:
        self.origin, self.layout, self.measured, self.strict = origin, layout, measured, strict
        self.pieces: list[list[Column]] = [[] for _ in layout.names]
        self.release: Callable[[], None] = lambda: None
        self.rows = 0
        self.short: list[int] = []

    def add_rows(self, rows: Iterable[Row]) -> None:
        fitted = self._fitted(rows)
        while block := list(islice(fitted, max(100, _CELLS_AT_ONCE // len(self.pieces)))):
            for position, cells in enumerate(zip(*block, strict=True)):
                name, mark = self.layout.names[position], self.measured.get(position)
                numbers = plain_numbers(cells, mark) if mark else None
                piece = Column.from_texts(name, cells) if numbers is None else Column(name, numbers)
                self.pieces[position].append(piece)

    def add_columns(self, columns: Sequence[Column], release: Callable[[], None]) -> None:
        """A block that is already split. `release` frees its memory once it has been copied."""
        self.release = release
        self.rows += len(columns[0])
        for pieces, column in zip(self.pieces, columns, strict=True):
            pieces.append(column)

    def table(self, source: Source, expected: Expectation, is_last: bool = True) -> Table:
        """The rows added since the last call. Only the file's last rows can be a footer."""
        table = Table(self.origin, [], named=self.layout.named, notes=list(self.layout.notes))
        for position, pieces in enumerate(filter(None, self.pieces)):
            if self.measured.get(position) == ",":
                pieces[:] = [replace(piece, notation=Notation(decimal=",")) for piece in pieces]
            table.columns.append(join_columns(pieces))
            pieces.clear()  # so that the table is never in memory twice
            self.release()
        if 0 < len(self.short) < self.rows:
            table.cautions.append(
                f"{table.title} has {counted(len(self.short), 'short row')}, first row "
                f"{self.short[0]}; the last cells there count as blank."
            )
        return _trimmed(table, source, expected, is_last)

    def _fitted(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows, each with a cell for every column."""
        width = len(self.pieces)
        for row in rows:
            if 0 < len(row) < width and row[0].startswith(("# ", "\x1a")):
                continue  # a comment, or the mark that ends a DOS file
            if len(row) != width or not row[0]:
                if not filled(row):
                    if len(row) > 1 or width == 1:
                        yield [""] * width  # counted when it is dropped
                    continue
                is_short = len(row) < width and len(filled(row)) > 1
                if extent(row) > width or (self.strict and is_short):
                    raise InputError(
                        f"{self.origin}, row {self.rows + 1}: {extent(row)} cells, where the table "
                        f"has {width}. Quote cells that contain the separator, or set "
                        "`delimiter:`, `header:` or `skip_rows:` under `data:`."
                    )
                self.short += [self.rows + 1] * is_short
                row = [*row[:width], *[""] * (width - len(row))]
            self.rows += 1
            yield row


def grid_table(origin: str, rows: Sequence[Row], source: Source, expected: Expectation) -> Table:
    """The table in a grid of cells that is in memory whole."""
    if source.get("transpose"):
        rows = transposed(rows)
    layout = find_layout(rows[:HEAD_ROWS], source.get("header"), expected)
    builder = TableBuilder(origin, layout, {})
    builder.add_rows(rows[layout.start :])
    return builder.table(source, expected)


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


def _trimmed(table: Table, source: Source, expected: Expectation, is_last: bool) -> Table:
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
    while (
        is_last
        and keep.any()
        and _is_footer(table, last := len(keep) - 1 - int(keep[::-1].argmax()))
    ):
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
