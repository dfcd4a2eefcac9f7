"""From a source, with its paths and reader options, to one table."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from nearkin.common.errors import InputError, counted, suggestion
from nearkin.data.read.align import align
from nearkin.data.read.arff import read_arff
from nearkin.data.read.arrays import read_matrix_market, read_numpy
from nearkin.data.read.column import Column, join_columns
from nearkin.data.read.delimited import read_delimited
from nearkin.data.read.folders import read_folder
from nearkin.data.read.formats import find_format
from nearkin.data.read.grid import grid_table
from nearkin.data.read.layout import Expectation
from nearkin.data.read.libsvm import read_libsvm, widen
from nearkin.data.read.markers import apply_notation, settle_missing
from nearkin.data.read.matrices import fit_matrix, is_sparse, stack
from nearkin.data.read.notation import Notation, evident_decimal
from nearkin.data.read.streams import DataFile, unpacked
from nearkin.data.read.table import LABELS, Source, Table, distinct_names
from nearkin.data.read.workbooks import read_excel

_READERS = {
    "delimited": read_delimited,
    "excel": read_excel,
    "arff": read_arff,
    "libsvm": read_libsvm,
    "numpy": read_numpy,
    "matrix_market": read_matrix_market,
    "folder": read_folder,
}
_OWN_TO_A_FILE = ("path", "labels", "image")


def _read_format(file: DataFile, source: Source, expected: Expectation) -> Table:
    kind = source.get("format") or find_format(file)
    if source.get("transpose") and kind in ("libsvm", "folder"):
        raise InputError(f"{file} has a sample on each line or in each file. Remove `transpose:`.")
    if kind in _READERS:
        table = _READERS[kind](file, source, expected)
    else:
        from nearkin.data.read import columnar  # here, so that other formats skip pandas

        table = columnar.READERS[kind](file, source, expected)
    if source.get("transpose") and table.matrix is None and kind not in ("delimited", "excel"):
        typed = (column.typed for column in table.columns)
        cells = (np.array(texts, object)[codes] for texts, codes in typed)
        grid = [*[table.names] * table.named, *zip(*cells, strict=True)]
        table = replace(grid_table(str(file), grid, source, expected), settled=table.settled)
    return table


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be read: {error}. Check that it is whole.") from error


def _read_file(given: str, source: Source, expected: Expectation) -> Table:
    path = Path(given).expanduser()
    if not path.exists():
        if re.match(r"[a-zA-Z][\w+]+://", str(given)):
            raise InputError(f"{given} is a URL. Download the file, and give its path.")
        beside = [other.name for other in path.parent.glob("*")]
        hint = suggestion(path.name, beside)
        raise InputError(
            f"{path} does not exist. "
            + (hint if hint.startswith("Did") else f"Paths are relative to {Path.cwd()}.")
        )
    with reading(path), unpacked(path) as file:
        if file.path.is_file() and not file.size:
            raise InputError(f"{path} is empty.")
        table = _read_format(file, source, expected)
    if not len(table):
        raise InputError(f"{path} has {'a header but ' if table.named else ''}no rows of data.")
    table.notes = [f"{table.title}: {note}" for note in table.notes]
    return table


def _joined(parts: Sequence[Table]) -> Table:
    first, *rest = parts
    if not rest:
        return first
    origin = " + ".join(part.origin for part in parts)
    matrix = None
    if first.matrix is None:
        rest = [align(part, first.names, first.named, first.names, None) for part in rest]
    else:
        width = max(part.matrix.shape[1] for part in parts if part.matrix is not None)
        fitted = [fit_matrix(widen(part, width), width, is_sparse(first.matrix)) for part in parts]
        matrix = stack([part.matrix for part in fitted], origin)
        if any(part.names != first.names for part in rest):
            raise InputError(f"{origin}: only some of these files have labels.")
    columns = zip(*(part.columns for part in (first, *rest)), strict=True)
    return replace(
        first,
        origin=origin,
        columns=[join_columns(pieces) for pieces in columns],
        matrix=matrix,
        notes=[note for part in parts for note in part.notes],
        cautions=[caution for part in parts for caution in part.cautions],
    )


def _read_labels(path: str, rows: int, source: Source) -> Column:
    """A file of one label a row. Its length tells whether it has a header."""
    options = {key: source[key] for key in ("allow_pickle", "encoding") if key in source}
    table = _read_file(path, options | {"header": False}, Expectation())
    if table.matrix is None and len(table) == rows + 1:
        table = _read_file(path, options | {"header": True}, Expectation())
    if len(table) != rows:
        raise InputError(f"{path} has {counted(len(table), 'label')} for {counted(rows, 'row')}.")
    if table.matrix is not None and table.matrix.shape[1] == 1:
        return Column(LABELS, table.matrix[:, 0])
    if table.matrix is None and len(table.columns) <= 2:  # perhaps after an index
        return table.columns[-1]
    raise InputError(f"{path} has several columns. `labels` needs one label for each row.")


def _attach_labels(table: Table, source: Source) -> None:
    column = _read_labels(source["labels"], len(table), source)
    table.labels = distinct_names([*table.names, LABELS])[-1]
    notation = Notation.from_options(source)
    notation = replace(notation, decimal=evident_decimal(column.texts or ()))
    table.columns.append(replace(column, name=table.labels, notation=notation))


def inheritance(source: Source, table: Table) -> Source:
    """The reader options that test files, and files to predict, take from the study's data."""
    if "generate" in source:
        return {}
    given = {key: value for key, value in source.items() if key not in _OWN_TO_A_FILE}
    if "missing" in table.settled:  # by the columns' names, since positions may differ
        given["missing"] = table.settled["missing"]
    return table.settled | given


def read_source(source: Source, expected: Expectation, seed: int = 0) -> Table:
    if "generate" in source:
        from nearkin.data.read.generators import generate  # files need no random numbers

        return generate(source, seed)
    paths = source["path"] if isinstance(source["path"], list) else [source["path"]]
    parts: list[Table] = []
    is_further = expected.familiar
    for path in paths:
        options = parts[0].settled | source if parts else source
        part = _read_file(path, options, expected)
        parts.append(apply_notation(part, options))
        expected = Expectation(parts[0].names if parts[0].named else (), True, expected.prose)
    table = _joined(parts)
    if "labels" in source and table.labels is None:
        _attach_labels(table, source)
    return settle_missing(table) if table.missing and not is_further else table
