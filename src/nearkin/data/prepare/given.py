"""Rows that come from Python, and stand in for a file."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.data.read.arrays import array_table
from nearkin.data.read.layout import Expectation
from nearkin.data.read.markers import apply_notation
from nearkin.data.read.matrices import is_sparse
from nearkin.data.read.sources import read_source
from nearkin.data.read.table import Source, Table

Frames = Mapping[str, Table]  # by the name that stands for each in the settings
NO_FRAMES: Frames = MappingProxyType({})


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "columns") and hasattr(rows, "iloc")


def memory_table(rows: Any, origin: str) -> Table:
    """A data frame, a matrix, a list of rows or of records, or one column as a list or a Series."""
    if hasattr(rows, "to_pandas"):  # Arrow and Polars
        rows = rows.to_pandas()
    if isinstance(rows, list | tuple) and rows and isinstance(rows[0], Mapping):
        import pandas as pd

        rows = pd.DataFrame(list(rows))
    is_series = hasattr(rows, "to_frame")
    if is_series or is_frame(rows):
        from nearkin.data.read.frames import frame_table  # here, so that files need no pandas

        return frame_table(rows.to_frame() if is_series else rows, origin)
    if not is_sparse(rows) and not isinstance(rows, np.ndarray):
        rows = np.array(list(rows), object)  # as objects, since NumPy pads texts to the longest
    if rows.dtype == object and any(np.ndim(item) for item in rows.ravel()[:1]):
        raise InputError("Rows must be equally long lists, a DataFrame or a 2-D array.")
    return array_table(origin, rows)


def with_options(table: Table, options: Source) -> Table:
    """A copy of a table from Python, under the reader options that still apply to it."""
    if not len(table):
        raise InputError("No rows were given.")
    shared = {key: options[key] for key in ("missing", "date_format") if key in options}
    copy = replace(table, notes=[], cautions=[], settled=dict(table.settled))
    return apply_notation(copy, shared | {"usual_decimal": "."})


def read_given(source: Source, frames: Frames, expected: Expectation, seed: int) -> Table:
    name = source.get("path", [None])[0]
    if name in frames:
        return with_options(frames[name], source)
    return read_source(source, expected, seed)
