"""A block of a large text file at Arrow's speed, when each of its lines is one full row."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from nearkin.common.threads import map_in_threads, thread_count
from nearkin.data.read.column import Column
from nearkin.data.read.dialect import Dialect
from nearkin.data.read.typed import text_column

_USUAL_GAPS = ["", "NA", "N/A", "?", "NULL", "null"]


def _floats(cells: pa.ChunkedArray) -> np.ndarray:
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        cells = compute.ascii_trim_whitespace(cells)
        gaps = compute.is_in(cells, pa.array(_USUAL_GAPS))
        numbers = compute.if_else(gaps, "nan", cells).cast(pa.float64())
    return numbers.combine_chunks().to_numpy()


def _column(name: str, cells: pa.ChunkedArray, decimal: str | None) -> Column:
    """Numbers if the column is a measured one, with this `decimal` mark, and they all parse."""
    if decimal is not None:
        plain = cells if decimal == "." else compute.replace_substring(cells, ",", ".")
        if decimal == "." or not compute.any(compute.match_substring(cells, ".")).as_py():
            with suppress(pa.ArrowInvalid):
                return Column(name, _floats(plain))
    return text_column(name, cells.combine_chunks())


def even_columns(
    block: str, dialect: Dialect, names: Sequence[str], measured: Mapping[int, str]
) -> list[Column] | None:
    """The block's columns; None if it has a line that needs a closer look."""
    data = block.encode()
    threaded = thread_count() > 1
    try:
        content = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, block_size=2**22, use_threads=threaded),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = map_in_threads(
        lambda p: _column(names[p], content.column(p), measured.get(p)), range(len(names))
    )
    if dialect.quote and dialect.quote in block:
        # Arrow is lenient: an unclosed quote joins lines, and one after a space is kept.
        lines = np.count_nonzero(np.frombuffer(data, np.uint8) == 10) + (block[-1] != "\n")
        last = block[block.rfind("\n", 0, -1) + 1 :]
        texts = (text for column in columns for text in column.texts or ())
        is_kept = any(text[:1] == dialect.quote == text[-1:] for text in texts)
        if lines != content.num_rows or last.count(dialect.quote) % 2 or is_kept:
            return None
    return columns


def release() -> None:
    """Hand back the memory of blocks that have been joined, which Arrow would otherwise keep."""
    pa.default_memory_pool().release_unused()
