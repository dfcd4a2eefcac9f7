"""Rows to predict, read the way that a study's data was."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, counted
from nearkin.data.description import Description
from nearkin.data.dataset import FROM_DATA, MISSING, UNSEEN, Dataset, Features
from nearkin.data.prepare.encode import encode_categories, encode_ids, matrix_features
from nearkin.data.prepare.words import count_words
from nearkin.data.read.align import align
from nearkin.data.read.arrays import array_column, array_table
from nearkin.data.read.column import Column
from nearkin.data.read.layout import Expectation
from nearkin.data.read.libsvm import widen
from nearkin.data.read.matrices import fit_matrix, has_blanks, is_sparse
from nearkin.data.read.notation import Notation
from nearkin.data.read.numbers import encode_numbers
from nearkin.data.read.sources import apply_notation, read_source
from nearkin.data.read.table import Table, distinct_names

_IN_MEMORY = "the rows given"


def _frame_table(frame: Any, description: Description) -> Table:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    columns = []
    for name, (_, series) in zip(distinct_names(map(str, frame)), frame.items(), strict=True):
        is_plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf"
        cells = series if is_plain else series.astype(object).where(series.notna(), None)
        columns.append(array_column(name, cells.to_numpy()))
    # 0, 1, 2 are what pandas calls columns without names, unless the data's header was that too.
    is_numbered = list(frame) == list(range(len(columns)))
    named = not is_numbered or "0" in description.reading["names"]
    return Table(_IN_MEMORY, columns, named=named)


def _memory_table(rows: Any, description: Description) -> Table:
    if hasattr(rows, "to_frame"):  # a pandas Series is one column
        rows = rows.to_numpy()
    if hasattr(rows, "columns") and hasattr(rows, "index"):
        return _frame_table(rows, description)
    if not is_sparse(rows) and not isinstance(rows, np.ndarray):
        rows = np.array(list(rows), object)  # as objects, since NumPy pads texts to the longest
    one_feature = description.features in (1, description.numeric[:1], description.text[:1])
    if rows.ndim == 1 and rows.dtype.names is None:
        if any(isinstance(item, list | tuple | dict | np.ndarray) for item in rows[:1]):
            raise InputError("Rows must be equally long lists, a DataFrame or a 2-D array.")
        if not one_feature and len(rows):
            raise InputError("The rows given are a flat list. Write a single row as [[…]].")
    return array_table(_IN_MEMORY, rows)


def _read(given: Any, description: Description) -> Table:
    options = description.reading["options"]
    if isinstance(given, str | os.PathLike):
        given = {"path": [os.fspath(given)]}
    if isinstance(given, dict) and ("path" in given or "generate" in given):
        names = description.reading["names"] if description.reading["named"] else ()
        source = given if "generate" in given else options | given
        prose = len(description.text) == 1 and description.features == description.text
        return read_source(source, Expectation(names, familiar=True, prose=prose))
    if isinstance(given, dict):
        raise InputError("A source needs a `path`. To give columns by name, pass a DataFrame.")
    table = _memory_table(given, description)
    if not len(table):
        raise InputError("No rows were given.")
    shared = {key: options[key] for key in ("missing", "date_format") if key in options}
    return apply_notation(table, shared | {"usual_decimal": "."})


def _encode(table: Table, description: Description, vocabulary: np.ndarray | None) -> Features:
    # The categories of a clustering study only describe its clusters, so they may be absent.
    absent = [name for name in description.levels if name not in table.names]
    blanks = [Column(name, np.full(len(table), np.nan), None, Notation()) for name in absent]
    table = replace(table, columns=table.columns + blanks)
    numbers = encode_numbers([table], description.numeric, description.reading["dates"])
    categories = encode_categories([table], description.levels)
    for name, codes in zip(description.levels, categories.T, strict=True):
        if unseen := int((codes == UNSEEN).sum()):
            table.notes.append(
                f"'{name}' has a value new to the study in {counted(unseen, 'row')}."
            )
    if not description.text:
        return Features(numbers, categories)
    counts, _ = count_words(table.select(description.text), vocabulary=vocabulary)
    if wordless := int((np.diff(counts.indptr) == 0).sum()):
        table.cautions.append(f"The study knows no word of {counted(wordless, 'row')}.")
    return Features(numbers, categories, counts)


def load_new_rows(
    source_or_rows: Any, description: Description, vocabulary: np.ndarray | None
) -> Dataset:
    """Read a source, a path, a DataFrame, a 2-D array, a sparse matrix or a list of texts.

    The result's description is the study's, with the size and the notes of the new rows.
    """
    table = _read(source_or_rows, description)
    if isinstance(description.features, list):
        names, named = description.reading["names"], description.reading["named"]
        table = align(table, names, named, description.features, description.target)
        features = _encode(table, description, vocabulary)
        blank = np.isnan(features.numbers).any() or (features.categories == MISSING).any()
    else:
        width = description.features
        table = fit_matrix(widen(table, width), width, sparse=description.count_columns > 0)
        features, blank = matrix_features([table]), has_blanks(table)
    id_name = description.id if description.id in table.names else None
    description = replace(
        description,
        rows=len(table),
        total_rows=len(table),
        stored_counts=0 if features.counts is None else features.counts.nnz,
        has_missing=bool(blank),
        id=id_name,
        notes=table.notes,
        cautions=table.cautions,
    )
    return Dataset(
        description,
        features,
        row=table.row_numbers(),
        source=np.full(len(table), FROM_DATA, np.int8),
        ids=None if id_name is None else encode_ids([table], id_name),
        vocabulary=vocabulary,
    )
