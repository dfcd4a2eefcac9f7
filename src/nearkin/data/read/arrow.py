"""Large delimited files, read by Arrow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from nearkin.common.threads import map_in_threads
from nearkin.data.read.column import Column
from nearkin.data.read.grid import join_blocks
from nearkin.data.read.layout import Layout, Row, filled
from nearkin.data.read.streams import open_bytes
from nearkin.data.read.table import Table
from nearkin.data.read.typed import text_column

if TYPE_CHECKING:
    from nearkin.data.read.delimited import Dialect

_BLOCK_BYTES = 16 * 2**20
_USUAL_GAPS = ["", "NA", "N/A", "?", "NULL", "null"]


def _piece(name: str, cells: pa.Array, decimal: str | None) -> Column:
    """Numbers if the column is a measured one, with this `decimal` mark, and they all parse."""
    if decimal is not None:
        plain = cells if decimal == "." else compute.replace_substring(cells, ",", ".")
        if decimal == "." or not compute.any(compute.match_substring(cells, ".")).as_py():
            with suppress(pa.ArrowInvalid):
                return Column(name, _floats(plain))
    return text_column(name, cells)


def _floats(cells: pa.Array) -> np.ndarray:
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        cells = compute.ascii_trim_whitespace(cells)
        gaps = compute.is_in(cells, pa.array(_USUAL_GAPS))
        numbers = compute.if_else(gaps, "nan", cells).cast(pa.float64())
    return numbers.to_numpy()


def read_regular_text(
    path: Path, dialect: Dialect, head: Sequence[Row], layout: Layout, measured: Mapping[int, str]
) -> Table | None:
    """A large file at Arrow's speed, block by block; None if its rows are not all regular."""
    body = [row for row in head[layout.start :] if filled(row)]
    if not body:
        return None
    names = layout.names[: len(body[0])]
    above = sum(1 + "".join(row).count("\n") for row in head[: layout.start])
    multiline = any("\n" in cell for row in body for cell in row)
    reading = csv.ReadOptions(
        column_names=names,
        skip_rows=dialect.skipped + above,
        block_size=_BLOCK_BYTES,
        encoding=dialect.encoding,
    )
    parsing = csv.ParseOptions(
        delimiter=dialect.delimiter,
        quote_char='"' if dialect.quoted else False,
        newlines_in_values=multiline,
    )
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))

    def convert(numbered: tuple[int, pa.Array]) -> Column:
        position, cells = numbered
        return _piece(names[position], cells, measured.get(position))

    try:
        with open_bytes(path) as stream:
            batches = csv.open_csv(stream, reading, parsing, as_text)
            blocks = [map_in_threads(convert, list(enumerate(b.columns))) for b in batches]
    except (pa.ArrowInvalid, UnicodeError):
        return None
    pieces = [list(parts) for parts in zip(*blocks, strict=True)]
    del blocks
    columns: list[Column] = []
    while pieces:  # each column's pieces are freed as it is joined
        columns.append(join_blocks(pieces.pop(0), measured.get(len(columns))))
        pa.default_memory_pool().release_unused()
    # Arrow is lenient about quotes: an unclosed one joins lines, and one after a space is kept.
    for text in (text for column in columns for text in column.texts or ()):
        if ("\n" in text and not multiline) or (dialect.quoted and text[:1] == '"' == text[-1:]):
            return None
    return Table(str(path), columns, named=layout.named, notes=list(layout.notes))
