"""Rows to predict, read the way that a study's data was."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.data.dataset import FROM_DATA, MISSING, Dataset, Features
from nearkin.data.description import Description
from nearkin.data.prepare.encode import encode_categories, encode_ids, matrix_features
from nearkin.data.prepare.given import memory_table, with_options
from nearkin.data.prepare.levels import TRUTH_VALUES
from nearkin.data.prepare.words import count_words
from nearkin.data.read.align import align
from nearkin.data.read.column import Column
from nearkin.data.read.dates import find_day_first
from nearkin.data.read.layout import Expectation
from nearkin.data.read.libsvm import widen
from nearkin.data.read.matrices import fit_matrix, has_blanks
from nearkin.data.read.numbers import encode_numbers
from nearkin.data.read.pieces import in_pieces
from nearkin.data.read.sources import read_source
from nearkin.data.read.table import Source, Table, match_name

_IN_MEMORY = "the rows given"


def _is_source(given: Any, description: Description) -> bool:
    """A column may be called `path` too."""
    if not isinstance(given, Mapping):
        return False
    names = description.features if isinstance(description.features, list) else []
    return any(key in given and key not in names for key in ("path", "generate"))


def as_rows(given: Any, description: Description) -> Any:
    """A dict or a Series that holds one row, or a dict of columns, as a data frame."""
    features = description.features
    if isinstance(given, Mapping) and not _is_source(given, description):
        import pandas as pd

        has_columns = len(given) and all(np.ndim(cells) == 1 for cells in given.values())
        return pd.DataFrame(given if has_columns else [given])
    has_one_input = features in (1, description.numeric[:1], description.text[:1])
    if hasattr(given, "to_frame") and hasattr(given, "iloc"):
        labels = list(map(str, given.index[:10_000]))
        if has_one_input and not (isinstance(features, list) and match_name(features[0], labels)):
            return given.to_frame(features[0] if isinstance(features, list) else 0)
        return given.to_frame().T.infer_objects()
    is_flat = isinstance(given, list | tuple | np.ndarray) and len(given) and np.isscalar(given[0])
    if is_flat and not has_one_input and not isinstance(given[0], np.void):
        raise InputError("The rows given are a flat list. Write a single row as [[…]].")
    return given


def _as_studied(given: Mapping[str, Any], description: Description) -> tuple[Source, Expectation]:
    """A source with the study's reader options, and what is known of its columns."""
    names = description.reading["names"] if description.reading["named"] else ()
    source = given if "generate" in given else description.reading["options"] | given
    prose = len(description.text) == 1 and description.features == description.text
    return dict(source), Expectation(names, familiar=True, prose=prose)


def _read(given: Any, description: Description) -> Table:
    options = description.reading["options"]
    if isinstance(given, str | os.PathLike):
        given = {"path": [os.fspath(given)]}
    if isinstance(given, Mapping):
        return read_source(*_as_studied(given, description))
    table = with_options(memory_table(given, _IN_MEMORY), options)
    # 0, 1, 2 are what pandas calls columns without names, unless the data's header was that too.
    table.named = table.named or (table.names[:1] == ["0"] and "0" in description.reading["names"])
    if not (table.named and description.reading["named"]):  # positions count the frame's own
        table.columns = [column for column in table.columns if column.name not in table.index]
    return table


def _truths_as_numbers(column: Column) -> Column:
    if column.texts is None or len(column.texts) > 5:
        return column
    return replace(column, texts=[TRUTH_VALUES.get(text.lower(), text) for text in column.texts])


def _encode(table: Table, description: Description, vocabulary: np.ndarray | None) -> Features:
    # The categories of a clustering study may only describe its clusters, and then be absent.
    absent = [name for name in description.levels if name not in table.names]
    blanks = [Column(name, np.full(len(table), np.nan)) for name in absent]
    numeric = set(description.numeric)
    columns = [_truths_as_numbers(c) if c.name in numeric else c for c in table.columns]
    table = replace(table, columns=columns + blanks)
    numbers = encode_numbers([table], description.numeric, description.reading["dates"])
    categories = encode_categories([table], description.levels)
    if not description.text:
        return Features(numbers, categories)
    counts, _ = count_words(table.select(description.text), vocabulary=vocabulary)
    return Features(numbers, categories, counts)


def load_new_rows(
    source_or_rows: Any, description: Description, vocabulary: np.ndarray | None
) -> Dataset:
    """Read a source, a path, a DataFrame, a 2-D array, a sparse matrix or a list of texts.

    The result's description is the study's, with the size and the notes of the new rows.
    """
    table = _read(as_rows(source_or_rows, description), description)
    return _as_dataset(table, description, vocabulary)


@contextmanager
def new_rows_in_pieces(
    source: Source, description: Description, vocabulary: np.ndarray | None
) -> Iterator[Callable[[], Iterator[Dataset]]]:
    """The rows that `load_new_rows` gives for a file, in pieces that can be read again."""
    with in_pieces(*_as_studied(source, description)) as pieces:
        if description.reading.get("dates"):
            dates = _day_first(pieces(), description)
            description = replace(description, reading=description.reading | {"dates": dates})
        yield lambda: (_as_dataset(table, description, vocabulary) for table in pieces())


def _day_first(pieces: Iterator[Table], description: Description) -> dict[str, bool | None]:
    """Whether each column of dates has the day first. One piece may have no day past the 12th."""
    found = dict(description.reading["dates"])
    for table in (_aligned(piece, description) for piece in pieces):
        for name in found.keys() & table.names:
            with suppress(InputError):  # a later piece may tell
                found[name] = find_day_first(table, table[name], found[name])
    return found


def _aligned(table: Table, description: Description) -> Table:
    assert isinstance(description.features, list)
    names, named = description.reading["names"], description.reading["named"]
    return align(table, names, named, description.features, description.target)


def _as_dataset(table: Table, description: Description, vocabulary: np.ndarray | None) -> Dataset:
    if isinstance(description.features, list):
        table = _aligned(table, description)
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
