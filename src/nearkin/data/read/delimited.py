"""Text with a row on each line, read in one pass: the first rows for the layout, then blocks."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from io import StringIO
from itertools import chain, islice
from typing import TextIO

from nearkin.common.errors import InputError
from nearkin.common.memory import require_memory
from nearkin.data.read.dialect import DELIMITERS, SPACES, Dialect, find_dialect, split_at_spaces
from nearkin.data.read.grid import TableBuilder, grid_table, measured_columns
from nearkin.data.read.headings import Row
from nearkin.data.read.layout import HEAD_ROWS, Expectation, find_layout
from nearkin.data.read.notation import Notation
from nearkin.data.read.streams import DataFile, open_text
from nearkin.data.read.table import Source, Table

LARGE_BYTES = 8 * 2**20  # below this, importing Arrow takes about as long as it saves
BLOCK_CHARACTERS = 16 * 2**20

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


class _StrayQuote(InputError):
    pass


class _Splitter:
    """Cuts lines into cells, and counts the lines for its messages."""

    def __init__(self, file: DataFile, dialect: Dialect) -> None:
        self.file, self.dialect, self.line = file, dialect, dialect.skipped

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        delimiter, quote = self.dialect.delimiter, self.dialect.quote
        # Files that were pasted together have a byte-order mark in the middle.
        lines = (line.removeprefix("\ufeff") for line in lines)
        if delimiter == SPACES:
            for line in lines:
                self.line += 1
                yield split_at_spaces(line, quote)
            return
        reader = csv.reader(
            (line.rstrip(" \n") + "\n" if line.endswith(" \n") else line for line in lines),
            delimiter=delimiter,
            quotechar=quote,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,  # or one unclosed quote would swallow the rows after it
        )
        start = self.line
        try:
            for row in reader:
                self.line = start + reader.line_num
                yield row
        except csv.Error:
            raise _StrayQuote(
                f"{self.file}, line {self.line + 1}: a quoted cell does not end at a "
                'separator. Close the quote, and write a quote inside a cell as "".'
            ) from None

    def block_rows(self, block: str, rest: TextIO) -> Iterator[Row]:
        """The rows that start in `block`. A quoted cell in the last may go on in `rest`."""
        end = self.line + block.count("\n") + (block[-1] != "\n")
        for row in self.rows(chain(StringIO(block), rest)):
            yield row
            if self.line >= end:
                return


def _read(
    file: DataFile, dialect: Dialect, source: Source, expected: Expectation, piece: int = 0
) -> Iterator[Table]:
    """The whole table, or else a table for about every `piece` characters."""
    splitter = _Splitter(file, dialect)
    with open_text(file, dialect.encoding) as text:
        rows = splitter.rows(islice(text, dialect.skipped, None))
        if source.get("transpose"):
            require_memory(12.0 * file.size, str(file))
            yield grid_table(str(file), list(rows), source, expected)
            return
        require_memory(piece or file.size, str(file))
        head = list(islice(rows, HEAD_ROWS))
        layout = find_layout(head, source.get("header"), expected)
        body, is_large = head[layout.start :], file.size >= LARGE_BYTES
        decimal = Notation.from_options(source).decimal
        measured = measured_columns(body, len(layout.names), decimal) if is_large else {}
        builder = TableBuilder(str(file), layout, measured, strict=dialect.delimiter == SPACES)
        builder.add_rows(body)
        while block := text.read(piece or BLOCK_CHARACTERS) + text.readline():
            if piece and len(block) >= piece:  # a short last block stays with the one before it
                yield builder.table(source, expected, is_last=False)
            if is_large and dialect.delimiter != SPACES:
                from nearkin.data.read.bulk import even_columns, release

                if columns := even_columns(block, dialect, layout.names, measured):
                    builder.add_columns(columns, release)
                    splitter.line += len(columns[0])
                    continue
            builder.add_rows(splitter.block_rows(block, text))
    yield builder.table(source, expected)


def _laxer(dialect: Dialect) -> Dialect | None:
    """Apostrophes, and any quotes in tab-separated text, are often just punctuation."""
    if dialect.quote == "'" or (dialect.quote and dialect.delimiter == "\t"):
        return replace(dialect, quote='"' if dialect.quote == "'" else None)
    return None


def delimited_pieces(
    file: DataFile, source: Source, expected: Expectation, size: int
) -> Callable[[], Iterator[Table]]:
    dialect = find_dialect(file, source, expected)
    while laxer := _laxer(dialect):
        try:
            deque(_read(file, dialect, source, expected, size), maxlen=0)
            break
        except _StrayQuote:
            dialect = laxer
    return partial(_read, file, dialect, source, expected, size)


def read_delimited(file: DataFile, source: Source, expected: Expectation) -> Table:
    dialect = find_dialect(file, source, expected)
    while True:
        try:
            [table] = _read(file, dialect, source, expected)
            break
        except _StrayQuote:
            if not (laxer := _laxer(dialect)):
                raise
            dialect = laxer
    between = DELIMITERS.get(dialect.delimiter, repr(dialect.delimiter))
    shape = f"separated by {between}" if len(table.columns) > 1 else "in one column"
    table.notes.insert(0, f"Read as {dialect.encoding} text, {shape}.")
    if not table.named:
        table.settled["usual_delimiter"] = dialect.delimiter
    return table
