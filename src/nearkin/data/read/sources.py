"""From a source, with its paths and reader options, to one table."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nearkin.common.errors import InputError, counted, suggestion
from nearkin.data.read.align import align
from nearkin.data.read.arrays import read_matrix_market, read_numpy
from nearkin.data.read.column import Column, join_columns
from nearkin.data.read.delimited import read_delimited
from nearkin.data.read.formats import read_arff, read_excel, read_folder, read_parquet
from nearkin.data.read.generators import generate
from nearkin.data.read.layout import Expectation
from nearkin.data.read.libsvm import read_libsvm, widen
from nearkin.data.read.matrices import fit_matrix, is_sparse, stack
from nearkin.data.read.notation import Notation, evident_decimal
from nearkin.data.read.streams import first_bytes, inner_suffix
from nearkin.data.read.table import LABELS, Source, Table, distinct_names

_READERS = {
    "delimited": read_delimited,
    "excel": read_excel,
    "parquet": read_parquet,
    "arff": read_arff,
    "libsvm": read_libsvm,
    "numpy": read_numpy,
    "matrix_market": read_matrix_market,
    "folder": read_folder,
}
_BY_SUFFIX = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".ods"), "excel"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm"),
    ".arff": "arff",
    ".npz": "numpy",
}
_BY_FIRST_BYTES = {
    rb"\x93NUMPY": "numpy",
    rb"PAR1": "parquet",
    rb"\xd0\xcf\x11\xe0|PK\x03\x04": "excel",
    rb"(?i)%%MatrixMarket": "matrix_market",
    rb"(?i)(\xef\xbb\xbf)?(\s|%.*\n)*@relation": "arff",
    # After any comments and bare labels, a line of a label and index:value pairs, perhaps cut off.
    rb"(\xef\xbb\xbf)?(#.*\n|[-+\d. \r]*\n)*[+-]?[\w.]+( +qid:\d+)?([ \t]+\d+:[-+.\deE]+)+"
    rb"[ \t\r]*(#|\n|\S*\Z)": "libsvm",
}
_NOT_READ = {".json", ".jsonl", ".ndjson", ".xml", ".html", ".pdf", ".docx", ".pkl", ".pickle"}
_NOT_READ |= {".h5", ".mat", ".sav", ".dta", ".rds", ".feather", ".sqlite", ".tar", ".numbers"}
_OWN_TO_A_FILE = ("path", "labels", "image")


def _find_format(path: Path) -> str:
    if path.is_dir():
        return "parquet" if any(path.glob("*.parquet")) else "folder"
    suffix = inner_suffix(path)
    if suffix in _NOT_READ:
        raise InputError(f"{path}: {suffix} files are not read. Save the table as CSV or Parquet.")
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    start = first_bytes(path, 2**16)
    start = start[: start.rfind(b"\n") + 1] or start
    return next(
        (kind for sign, kind in _BY_FIRST_BYTES.items() if re.match(sign, start)), "delimited"
    )


def apply_notation(table: Table, source: Source) -> Table:
    """Tell each column how to read its cells. A column without evidence follows the others."""
    notation = Notation.from_options(source)
    marks = [
        notation.decimal or column.notation.decimal or evident_decimal(column.texts or ())
        for column in table.columns
    ]
    evident, usual = set(marks) - {None}, (source | table.settled).get("usual_decimal")
    common = evident.pop() if len(evident) == 1 else None if evident else usual
    table.columns = [
        replace(column, notation=replace(notation, decimal=mark or common))
        for column, mark in zip(table.columns, marks, strict=True)
    ]
    if common:
        table.settled["usual_decimal"] = common
    if "," in marks and not notation.decimal:
        table.notes.append(f"{table.title}: Numbers have a decimal comma.")
    if table.matrix is not None and not is_sparse(table.matrix):
        table.matrix = notation.without_markers(table.matrix)
    return table


def _read_file(path: Path, source: Source, expected: Expectation) -> Table:
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*")]
        hint = suggestion(path.name, beside)
        raise InputError(
            f"{path} does not exist. "
            + (hint if hint.startswith("Did") else f"Paths are relative to {Path.cwd()}.")
        )
    try:
        if path.is_file() and not path.stat().st_size:
            raise InputError(f"{path} is empty.")
        table = _READERS[source.get("format") or _find_format(path)](path, source, expected)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be read: {error}. Check that it is whole.") from error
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


def _read_labels(path: Path, rows: int, source: Source) -> Column:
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
    column = _read_labels(Path(source["labels"]), len(table), source)
    table.labels = distinct_names([*table.names, LABELS])[-1]
    notation = Notation.from_options(source)
    notation = replace(notation, decimal=evident_decimal(column.texts or ()))
    table.columns.append(replace(column, name=table.labels, notation=notation))


def inheritance(source: Source, table: Table) -> Source:
    """The reader options that test files, and files to predict, take from the study's data."""
    if "generate" in source:
        return {}
    return table.settled | {k: value for k, value in source.items() if k not in _OWN_TO_A_FILE}


def read_source(source: Source, expected: Expectation, seed: int = 0) -> Table:
    if "generate" in source:
        return generate(source, seed)
    paths = source["path"] if isinstance(source["path"], list) else [source["path"]]
    parts: list[Table] = []
    for path in paths:
        options = parts[0].settled | source if parts else source
        part = _read_file(Path(path).expanduser(), options, expected)
        parts.append(apply_notation(part, options))
        expected = Expectation(parts[0].names if parts[0].named else (), True, expected.prose)
    table = _joined(parts)
    if "labels" in source and table.labels is None:
        _attach_labels(table, source)
    return table
