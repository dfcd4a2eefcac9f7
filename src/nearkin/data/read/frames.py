"""A pandas data frame as a table: a row for each of its rows, typed as its dtypes declare."""

from collections.abc import Hashable
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa

from nearkin.data.read.column import UUIDS, Column, cell_text
from nearkin.data.read.table import Table
from nearkin.data.read.typed import coded_column, distinctly_named, opaque_column, typed_columns

_SEQUENCES = (list, tuple, np.ndarray)


def _heading(label: Hashable) -> str:
    """A column's label as text. The levels of a MultiIndex are joined."""
    if isinstance(label, tuple):
        return "_".join(filter(None, map(cell_text, label)))
    return cell_text(label)


def _object_columns(name: str, values: np.ndarray) -> list[Column]:
    """Python objects declare their types one by one."""
    cells = np.where(pd.isna(values), np.array(None), values).tolist()
    kinds = set(map(type, cells)) - {type(None)}

    def all_are(*wanted: type) -> bool:
        return all(issubclass(kind, wanted) for kind in kinds)

    def texts(**declared: Any) -> list[Column]:
        return [Column.from_texts(name, map(cell_text, cells), **declared)]

    if not kinds:
        return [Column(name, np.full(len(cells), np.nan))]
    if all_are(str):
        return texts(literal=True)
    if all_are(bool, np.bool_):
        return texts(nominal=True)
    if all_are(timedelta, np.timedelta64):
        return [Column(name, pd.to_timedelta(cells).total_seconds().to_numpy())]
    if all_are(Real, Decimal):
        numbers = np.array(cells, np.float64)
        is_rounded = all_are(int, np.integer) and (np.abs(numbers) >= 2**53).any()
        return texts() if is_rounded else [Column(name, numbers)]  # long ids keep every digit
    if all_are(UUID):
        return texts(literal=True, opaque=UUIDS)
    if all_are(bytes):
        return typed_columns(name, pa.array(cells))
    if all_are(*_SEQUENCES):
        flat = [cell.ravel() if isinstance(cell, np.ndarray) else cell for cell in cells]
        try:
            return typed_columns(name, pa.array(flat))
        except pa.ArrowException:
            return [opaque_column(name, len(cells), "lists of mixed types")]
    if any(issubclass(kind, (dict, set, *_SEQUENCES)) for kind in kinds):
        return [opaque_column(name, len(cells), "nested records")]
    return texts()  # dates, or numbers among words: judged by their spelling, as in a file


def series_columns(name: str, series: pd.Series | pd.Index) -> list[Column]:
    """One column, or several if each cell is an array."""
    kind = series.dtype
    if isinstance(kind, pd.PeriodDtype):
        return series_columns(name, pd.PeriodIndex(series).to_timestamp())
    if isinstance(kind, pd.IntervalDtype):
        return series_columns(name, series.astype("category"))
    values = series.to_numpy() if isinstance(kind, np.dtype | pd.SparseDtype) else series.array
    if isinstance(values, pd.Categorical):
        return [coded_column(name, values.categories, values.codes, nominal=True)]
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "iuf":
            return [Column(name, values)]
        if values.dtype.kind == "c":
            return [opaque_column(name, len(values), "complex numbers")]
        if values.dtype.kind == "O":
            return _object_columns(name, values)
    try:
        cells = pa.array(values)
    except pa.ArrowException:  # another library's own dtype
        return [opaque_column(name, len(series), f"values of the type {kind}")]
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return typed_columns(name, cells)


def _index_columns(index: pd.Index) -> list[Column]:
    """The levels that mean something: those with a name, and dates."""
    levels = (index.get_level_values(level) for level in range(index.nlevels))
    return [
        column
        for level in levels
        if level.name is not None or isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
        for column in series_columns(_heading(level.name) or "index", level)
    ]


def frame_table(frame: pd.DataFrame, origin: str) -> Table:
    """Every row and column of the frame, in order, after the columns of a meaningful index."""
    labels, own = [], []
    for label, series in frame.items():
        labels.append(label)
        own += series_columns(_heading(label), series)
    # Where a name is taken twice, the frame's own column keeps it.
    columns = distinctly_named(own + _index_columns(frame.index))
    own, index = columns[: len(own)], columns[len(own) :]
    is_numbered = all(
        isinstance(label, int | np.integer) and label == place for place, label in enumerate(labels)
    )
    return Table(
        origin,
        index + own,
        named=not is_numbered,
        settled={"usual_decimal": "."},
        index=[column.name for column in index],
    )
