"""Files that declare the types of their columns: Parquet, Feather, Stata and JSON Lines."""

import json
import struct
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather, parquet

from nearkin.common.errors import InputError
from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column
from nearkin.data.read.frames import frame_table
from nearkin.data.read.layout import Expectation
from nearkin.data.read.streams import DataFile, find_encoding, open_text
from nearkin.data.read.table import Source, Table
from nearkin.data.read.typed import distinctly_named, typed_columns


def _stored_columns(name: str, cells: pa.Array, noted: dict[str, Any]) -> list[Column]:
    """`noted` is what pandas wrote down about the column, where Arrow's type does not say it."""
    if (dtype := str(noted.get("numpy_type"))).startswith("period["):
        ordinals = getattr(cells, "storage", cells).fill_null(np.iinfo(np.int64).min).to_numpy()
        cells = pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=dtype[7:-1]).to_timestamp())
    if noted.get("pandas_type") == "categorical" and not isinstance(cells, pa.ExtensionArray):
        cells = cells.dictionary_encode()
    return [column.as_exported() for column in typed_columns(name, cells)]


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


def _pandas_table(file: DataFile, frame: pd.DataFrame) -> Table:
    table = frame_table(frame, str(file))
    return replace(table, columns=[column.as_exported() for column in table.columns])


def read_parquet(file: DataFile, source: Source, expected: Expectation) -> Table:
    try:
        parts = parquet.ParquetDataset(file.path)
        rows = sum(part.count_rows() for part in parts.fragments)
        require_memory(16.0 * rows * len(parts.schema), str(file))
        return _arrow_table(str(file), parts.read())
    except pa.ArrowException as error:
        raise InputError(f"{file} cannot be read as Parquet: {error}") from error


def read_feather(file: DataFile, source: Source, expected: Expectation) -> Table:
    require_memory(2.0 * file.size, str(file))
    try:
        return _arrow_table(str(file), feather.read_table(file.path))
    except pa.ArrowException as error:
        raise InputError(f"{file} cannot be read as Feather: {error}") from error


def read_stata(file: DataFile, source: Source, expected: Expectation) -> Table:
    require_memory(4.0 * file.size, str(file))
    try:
        frame = pd.read_stata(file.path)
    except (ValueError, struct.error) as error:
        raise InputError(
            f"{file} cannot be read as a Stata file: {' '.join(str(error).split())[:200]} Export "
            "it as CSV, or set `format:` under `data:`."
        ) from error
    return _pandas_table(file, frame)


def read_json_lines(file: DataFile, source: Source, expected: Expectation) -> Table:
    require_memory(10.0 * file.size, str(file))
    records = []
    with open_text(file, find_encoding(file, source)) as lines:
        for number, line in ((n, line) for n, line in enumerate(lines, 1) if line.strip()):
            try:
                records.append(json.loads(line))
                if not isinstance(records[-1], dict):
                    raise ValueError
            except ValueError:
                raise InputError(
                    f"{file}, line {number} cannot be read as JSON Lines. Each line must be one "
                    'whole record, such as {"x": 1.5, "kind": "a"}.'
                ) from None
    return _pandas_table(file, pd.DataFrame(records, dtype=object))


READERS = {
    "parquet": read_parquet,
    "feather": read_feather,
    "stata": read_stata,
    "json_lines": read_json_lines,
}
