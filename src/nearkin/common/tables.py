"""Result tables as CSV. Jobs that only write or plot a table are spared the import of pandas."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from nearkin.common.files import writing

Columns = dict[str, Any]  # a table, as equally long arrays or lists by name

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_ROWS_AT_ONCE = 100_000


def escape(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and escape(text[1:]) == text else text


def _cells(column: Any) -> Iterable[Any]:
    if isinstance(column, np.ndarray):
        if column.dtype.kind in "iu" or (column.dtype.kind == "f" and not np.isnan(column).any()):
            return column.tolist()
        column = column.tolist()
    return (
        escape(cell) if isinstance(cell, str) else cell if cell == cell else "" for cell in column
    )


def write_table(path: Path, columns: Mapping[str, Any]) -> None:
    """Write equally long arrays or lists. None and NaN become empty cells."""
    with writing(path, "w") as stream:
        write_rows(stream, columns, header=True)


def write_rows(stream: IO[str], columns: Mapping[str, Any], header: bool) -> None:
    writer = csv.writer(stream)
    if header:
        writer.writerow(map(escape, columns))
    for start in range(0, max(map(len, columns.values()), default=0), _ROWS_AT_ONCE):
        block = (_cells(column[start : start + _ROWS_AT_ONCE]) for column in columns.values())
        writer.writerows(zip(*block, strict=True))


def write_tables(folder: Path, tables: Mapping[str, Columns]) -> None:
    for stem, table in tables.items():
        write_table(folder / f"{stem}.csv", table)


def by_column(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Rows given as dictionaries, turned into the columns that `write_table` takes."""
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def _read_cells(path: Path, most: int | None = None) -> tuple[list[str], list[list[str]]]:
    with path.open(encoding="utf-8", newline="") as stream:
        header, *rows = islice(csv.reader(stream), None if most is None else most + 1)
    return list(map(unescape, header)), rows


def read_table(path: Path, text: Collection[str] = ()) -> Columns:
    """Read a table back: the `text` columns as typed, every other as numbers if it holds them."""
    header, rows = _read_cells(path)
    table = {}
    for position, name in enumerate(header):
        cells = [row[position] for row in rows]
        if name not in text:
            with suppress(ValueError):
                table[name] = np.array([cell or "nan" for cell in cells], dtype=float)
                continue
        table[name] = np.array([unescape(cell) for cell in cells], dtype=object)
    return table


def read_records(path: Path, most: int | None = None) -> list[dict[str, str]]:
    """The first rows of a table, to show them: every cell as it was written."""
    header, rows = _read_cells(path, most)
    return [dict(zip(header, map(unescape, row), strict=True)) for row in rows]
