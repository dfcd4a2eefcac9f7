"""Columns that come through Arrow: Parquet, data frames, and large delimited files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from nearkin.common.errors import InputError
from nearkin.common.threads import map_in_threads
from nearkin.data.read.arrays import cell_text
from nearkin.data.read.column import Column
from nearkin.data.read.grid import join_blocks
from nearkin.data.read.layout import Layout, Row, filled
from nearkin.data.read.streams import open_bytes
from nearkin.data.read.table import Table, distinct_names

if TYPE_CHECKING:
    from nearkin.data.read.delimited import Dialect

_BLOCK_BYTES = 16 * 2**20
_USUAL_GAPS = ["", "NA", "N/A", "?", "NULL", "null"]


def _text_column(name: str, cells: pa.Array) -> Column:
    coded = compute.dictionary_encode(cells, null_encoding="encode")
    texts = map(cell_text, coded.dictionary.to_pylist())
    return Column.from_texts(name, texts, coded.indices.to_numpy())


def _typed_columns(origin: str, name: str, cells: pa.Array) -> list[Column]:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return [replace(_text_column(name, cells.dictionary_decode()), nominal=True)]
    if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not cells.null_count):
        return [Column(name, cells.to_numpy(zero_copy_only=False))]
    if pa.types.is_duration(kind):
        return [Column(name, cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))]
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        items = cells.flatten()
        if pa.types.is_floating(items.type):  # an embedding in each row
            if cells.null_count or len(compute.unique(compute.list_value_length(cells))) > 1:
                raise InputError(f"{origin}: the lists in '{name}' must all be equally long.")
            matrix = items.to_numpy(zero_copy_only=False).reshape(len(cells), -1)
            return [Column(f"{name}_{place}", part) for place, part in enumerate(matrix.T, 1)]
    if pa.types.is_nested(kind) or pa.types.is_null(kind):
        return [Column.from_texts(name, map(cell_text, cells.to_pylist()))]
    return [_text_column(name, cells)]


def arrow_table(origin: str, content: pa.Table) -> Table:
    # pandas saves an unnamed index as the last column, where -1 would find it.
    places = sorted(
        range(content.num_columns), key=lambda p: content.column_names[p] != "__index_level_0__"
    )
    names = distinct_names(content.column_names[p].replace("__index_level_0__", "") for p in places)
    columns = [
        column
        for name, place in zip(names, places if content.num_rows else (), strict=False)
        for column in _typed_columns(origin, name, content.column(place).combine_chunks())
    ]
    stored = (content.schema.pandas_metadata or {}).get("index_columns", [])
    index = [
        name for name, p in zip(names, places, strict=True) if content.column_names[p] in stored
    ]
    return Table(origin, columns, settled={"usual_decimal": "."}, index=index)


def _piece(name: str, cells: pa.Array, decimal: str | None) -> Column:
    """Numbers if the column is a measured one, with this `decimal` mark, and they all parse."""
    if decimal is not None:
        plain = cells if decimal == "." else compute.replace_substring(cells, ",", ".")
        if decimal == "." or not compute.any(compute.match_substring(cells, ".")).as_py():
            with suppress(pa.ArrowInvalid):
                return Column(name, _floats(plain))
    return _text_column(name, cells)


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
