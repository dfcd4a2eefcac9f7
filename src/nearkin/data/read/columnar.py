"""Files that declare the types of their columns: Parquet, Feather, Stata and JSON Lines."""

import json
import math
import struct
from collections.abc import Callable, Iterator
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


def _arrow_table(origin: str, content: pa.Table, first: int = 0, rows: int | None = None) -> Table:
    """`content` may be a piece, which starts at the row `first` of a file with `rows`."""
    about = json.loads((content.schema.metadata or {}).get(b"pandas", "{}"))
    noted = {entry.get("field_name"): entry for entry in about.get("columns", ())}
    stored = about.get("index_columns", ())
    ranges = {  # pandas stores a plain range as its ends only
        str(level["name"]): range(level["start"], level["stop"], level["step"])
        for level in stored
        if isinstance(level, dict) and level["name"] is not None
    }
    index = [
        Column(name, np.arange(run.start, run.stop, run.step))
        for name, whole in ranges.items()
        if len(whole) == (rows or content.num_rows)
        and (run := whole[first : first + content.num_rows])
    ]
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


def parquet_pieces(file: DataFile, source: Source, size: int) -> Iterator[Table]:
    try:
        parts, first = parquet.ParquetDataset(file.path), 0
        rows = sum(part.count_rows() for part in parts.fragments)
        one_by_one = {"batch_readahead": 0, "use_threads": False, "schema": parts.schema}
        at_once = max(100, size // (8 * len(parts.schema) or 1))
        for group in (group for part in parts.fragments for group in part.split_by_row_group()):
            for batch in group.to_batches(batch_size=at_once, **one_by_one):
                piece = pa.Table.from_batches([batch], parts.schema)
                yield _arrow_table(str(file), piece, first, rows)
                first += len(piece)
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
    return next(json_lines_pieces(file, source, math.inf))


def json_lines_pieces(file: DataFile, source: Source, size: float) -> Iterator[Table]:
    records: list[Any] = []
    characters = 0
    with open_text(file, find_encoding(file, source)) as lines:
        for number, line in ((n, line) for n, line in enumerate(lines, 1) if line.strip()):
            if characters > size:
                yield _pandas_table(file, pd.DataFrame(records, dtype=object))
                records, characters = [], 0
            characters += len(line)
            try:
                records.append(json.loads(line))
                if not isinstance(records[-1], dict):
                    raise ValueError
            except ValueError:
                raise InputError(
                    f"{file}, line {number} cannot be read as JSON Lines. Each line must be one "
                    'whole record, such as {"x": 1.5, "kind": "a"}.'
                ) from None
    yield _pandas_table(file, pd.DataFrame(records, dtype=object))


READERS = {
    "parquet": read_parquet,
    "feather": read_feather,
    "stata": read_stata,
    "json_lines": read_json_lines,
}
PIECES: dict[str, Callable[[DataFile, Source, int], Iterator[Table]]] = {
    "parquet": parquet_pieces,
    "json_lines": json_lines_pieces,
}
