"""Files that declare the types of their columns: Parquet."""

import json
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from nearkin.common.errors import InputError
from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column
from nearkin.data.read.notation import is_number
from nearkin.data.read.table import Table
from nearkin.data.read.typed import distinctly_named, typed_columns

_TEXTS_JUDGED = 200


def _as_in_a_file(column: Column) -> Column:
    """Exports often store every column as text, so texts that are mostly numbers are numbers."""
    sample = list(islice(filter(None, column.texts or ()), _TEXTS_JUDGED))
    are_numbers = column.literal and sum(map(is_number, sample)) > len(sample) / 2
    return replace(column, literal=False) if are_numbers else column


def _stored_columns(name: str, cells: pa.Array, noted: dict[str, Any]) -> list[Column]:
    """`noted` is what pandas wrote down about the column, where Arrow's type does not say it."""
    if (dtype := str(noted.get("numpy_type"))).startswith("period["):
        import pandas as pd

        ordinals = getattr(cells, "storage", cells).fill_null(np.iinfo(np.int64).min).to_numpy()
        cells = pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=dtype[7:-1]).to_timestamp())
    if noted.get("pandas_type") == "categorical" and not isinstance(cells, pa.ExtensionArray):
        cells = cells.dictionary_encode()
    return [_as_in_a_file(column) for column in typed_columns(name, cells)]


def _arrow_table(origin: str, content: pa.Table) -> Table:
    about = json.loads((content.schema.metadata or {}).get(b"pandas", "{}"))
    noted = {entry.get("field_name"): entry for entry in about.get("columns", ())}
    stored = about.get("index_columns", ())
    index = [  # pandas stores a plain range as its ends only
        Column(str(level["name"]), np.arange(level["start"], level["stop"], level["step"]))
        for level in stored
        if isinstance(level, dict) and level["name"] is not None
    ]
    index = [column for column in index if len(column) == content.num_rows]
    own: list[Column] = []
    for name, cells in zip(content.column_names, content.columns, strict=True):
        entry = noted.get(name, {})
        heading = "" if name.startswith("__index_level_") else name
        # pandas stores the index last, where `target: -1` would find it.
        part = index if name in stored else own
        part += _stored_columns(heading, cells.combine_chunks(), entry)
    columns = distinctly_named(index + own)
    names = [column.name for column in columns[: len(index)]]
    return Table(origin, columns, settled={"usual_decimal": "."}, index=names)


def read_parquet(path: Path) -> Table:
    from pyarrow import parquet

    try:
        if path.is_file():
            about = parquet.read_metadata(path)
            require_memory(16.0 * about.num_rows * about.num_columns, str(path))
        return _arrow_table(str(path), parquet.read_table(path))
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error
