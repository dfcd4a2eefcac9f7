"""Columns whose type is declared, as in Parquet and in data frames."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
from pyarrow import compute, types

from nearkin.data.read.column import UUIDS, Column, cell_text
from nearkin.data.read.table import distinct_names

_EXACT_IN_A_FLOAT = 2**53


def coded_column(name: str, values: Any, codes: np.ndarray, **declared: Any) -> Column:
    """The `values` that `codes` picks, where -1 is a blank. Values that no row has are dropped."""
    used = np.flatnonzero(np.bincount(shifted := codes.astype(np.intp) + 1))
    places = np.zeros(len(values) + 1, np.int32)
    places[used] = np.arange(len(used))
    picked = values.take(used[used > 0] - 1).tolist()
    texts = [""] * (len(used) - len(picked)) + [cell_text(value) for value in picked]
    return Column.from_texts(name, texts, places[shifted], **declared)


def text_column(name: str, cells: pa.Array, **declared: Any) -> Column:
    coded = compute.dictionary_encode(cells, null_encoding="encode")
    texts = map(cell_text, coded.dictionary.to_pylist())
    return Column.from_texts(name, texts, coded.indices.to_numpy(), **declared)


def opaque_column(name: str, rows: int, holds: str) -> Column:
    return Column(name, np.zeros(rows, np.int32), [""], opaque=holds)


def _is_list(kind: pa.DataType) -> bool:
    return types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)


def _is_text(kind: pa.DataType) -> bool:
    return types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind)


def _list_columns(name: str, cells: pa.Array) -> list[Column]:
    """Equally long lists of numbers, such as embeddings or pictures, are that many columns."""
    if _is_text(cells.type.value_type):  # tags, or a text that is already split into words
        texts = (" ".join(filter(None, words or ())) for words in cells.to_pylist())
        return [Column.from_texts(name, texts, literal=True)]
    items, is_even = cells.drop_null(), True
    while _is_list(items.type):
        is_even &= len(compute.unique(compute.list_value_length(items))) == 1
        items = items.flatten()
    if types.is_boolean(items.type):
        items = items.cast(pa.uint8())
    if not (is_even and len(items)):
        return [opaque_column(name, len(cells), "lists of different lengths")]
    if not (types.is_integer(items.type) or types.is_floating(items.type)):
        return [opaque_column(name, len(cells), "lists of other things than numbers")]
    matrix = items.to_numpy(zero_copy_only=False).reshape(len(cells) - cells.null_count, -1)
    if cells.null_count:
        present, matrix = matrix, np.full((len(cells), matrix.shape[1]), np.nan)
        matrix[cells.is_valid().to_numpy(zero_copy_only=False)] = present
    return [Column(f"{name}_{place}", part) for place, part in enumerate(matrix.T, 1)]


def _number_column(name: str, cells: pa.Array) -> Column:
    if types.is_decimal(cells.type):  # through text, which is the cast that rounds correctly
        numbers = cells.cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
    else:
        numbers = cells.to_numpy(zero_copy_only=False)
    is_rounded = numbers.dtype.kind == "f" and not types.is_floating(cells.type)
    if is_rounded and (np.abs(numbers) >= _EXACT_IN_A_FLOAT).any():
        return text_column(name, cells)  # long ids keep every digit
    return Column(name, numbers)


def _binary_column(name: str, cells: pa.Array) -> Column:
    """Left out unless a setting names it, since old writers store texts as bytes too."""
    try:
        return text_column(name, cells.cast(pa.large_string()), opaque="binary data")
    except pa.ArrowException:
        return opaque_column(name, len(cells), "binary data")


def typed_columns(name: str, cells: pa.Array) -> list[Column]:
    """One column, or several if each cell is a list of numbers."""
    kind = cells.type
    if _is_text(kind):
        return [text_column(name, cells, literal=True)]
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        return [_number_column(name, cells)]
    if types.is_boolean(kind):
        return [text_column(name, cells, nominal=True)]
    if types.is_dictionary(kind):
        codes = cells.indices.cast(pa.int64()).fill_null(-1).to_numpy()
        return [coded_column(name, cells.dictionary, codes, nominal=True)]
    if types.is_duration(kind):
        return [Column(name, cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))]
    if types.is_timestamp(kind):
        with suppress(pa.ArrowInvalid):  # whole seconds are written without a fraction
            cells = cells.cast(pa.timestamp("s", kind.tz))
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_time(kind):
        return [text_column(name, cells.cast(pa.string()), literal=True)]
    if types.is_null(kind):
        return [Column(name, np.full(len(cells), np.nan))]
    if _is_list(kind):
        return _list_columns(name, cells)
    if isinstance(kind, pa.FixedShapeTensorType):
        return _list_columns(name, cells.storage)
    if isinstance(kind, pa.UuidType):
        texts = (str(UUID(bytes=cell)) if cell else "" for cell in cells.storage.to_pylist())
        return [Column.from_texts(name, texts, literal=True, opaque=UUIDS)]
    if "binary" in str(kind) and not types.is_nested(kind):
        return [_binary_column(name, cells)]
    holds = "nested records" if types.is_nested(kind) else f"values of the type {kind}"
    return [opaque_column(name, len(cells), holds)]


def distinctly_named(columns: Iterable[Column]) -> list[Column]:
    columns = list(columns)
    names = distinct_names(column.name for column in columns)
    return [c if c.name == n else replace(c, name=n) for c, n in zip(columns, names, strict=True)]
