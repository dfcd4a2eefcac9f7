"""Arrays, in memory or saved by NumPy and SciPy."""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, listing
from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column, cell_text
from nearkin.data.read.layout import Expectation
from nearkin.data.read.matrices import is_sparse, tidy_sparse
from nearkin.data.read.streams import DataFile, require_small_archive
from nearkin.data.read.table import LABELS, Source, Table, distinct_names, position_names

_FEATURE_KEYS = ("x", "features", "data", "embeddings", "images")
_LABEL_KEYS = ("y", "labels", "label", "target", "targets")


def array_column(name: str, values: np.ndarray) -> Column:
    if values.dtype.kind in "iuf":
        return Column(name, values)
    if values.dtype.kind == "M":
        values = np.where(np.isnat(values), "", np.datetime_as_string(values))
    return Column.from_texts(name, map(cell_text, values.tolist()))


def array_table(origin: str, array: Any) -> Table:
    """Numbers stay one matrix, uncopied; records and texts become columns."""
    if array.dtype.kind == "c" or not array.ndim or 0 in array.shape[1:]:
        raise InputError(f"{origin} holds {array.dtype} of shape {array.shape}, not rows of data.")
    if is_sparse(array):
        return Table(origin, [], tidy_sparse(array), named=False)
    if fields := array.dtype.names:
        names = zip(distinct_names(fields), fields, strict=True)
        return Table(origin, [array_column(name, array[field]) for name, field in names])
    image = list(array.shape[1:3]) if array.shape[3:] in ((), (1,)) and array.ndim > 2 else None
    array = array.reshape(len(array), int(np.prod(array.shape[1:])))
    if array.dtype.kind not in "biuf":
        columns = map(array_column, position_names(array.shape[1]), array.T)
        return Table(origin, list(columns), named=False)
    if array.dtype.kind == "b":
        array = array.view(np.uint8)
    elif not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    return Table(origin, [], array, named=False, image=image)


def _oriented(table: Table, source: Source) -> Table:
    """The matrix with its samples in rows. Its labels can be checked only after this."""
    if not source.get("transpose") or table.matrix is None:
        return table
    if is_sparse(table.matrix):
        return replace(table, matrix=tidy_sparse(table.matrix.T))
    require_memory(table.matrix.nbytes, table.origin)
    return replace(table, matrix=np.ascontiguousarray(table.matrix.T), image=None)


def _with_labels(table: Table, labels: np.ndarray) -> Table:
    if labels.size != len(table):
        raise InputError(
            f"{table.origin} has labels of shape {labels.shape} for {len(table):,} rows. "
            "Each row needs one label."
        )
    columns = [*table.columns, array_column(LABELS, labels.ravel())]
    return replace(table, columns=columns, labels=LABELS)


def _unpickled(origin: str, array: np.ndarray, source: Source) -> Table:
    """A pickled matrix, alone or followed by labels, class names and a vocabulary."""
    items = array.ravel().tolist()
    if not items or len(getattr(items[0], "shape", ())) != 2 or len(items) > 4:
        is_list_of_rows = items and isinstance(items[0], list | np.ndarray)
        return _oriented(array_table(origin, np.array(items) if is_list_of_rows else array), source)
    table = array_table(origin, items[0] if is_sparse(items[0]) else np.asarray(items[0]))
    table = _oriented(table, source)
    labels, class_names, vocabulary = [*map(np.ravel, items[1:]), None, None, None][:3]
    if labels is not None and class_names is not None and labels.dtype.kind in "iuf":
        positions = labels.astype(int)
        labels = class_names[positions - (positions.max() == len(class_names))]  # from 0, or 1
    if vocabulary is not None and len(vocabulary) == table.matrix.shape[1]:
        table.matrix = tidy_sparse(table.matrix)
        table.vocabulary = np.array([cell_text(word) for word in vocabulary.tolist()])
    return table if labels is None else _with_labels(table, labels)


def _read_archive(file: DataFile, archive: Any, source: Source) -> Table:
    keys = list(archive.files)
    by_lower_case = {key.lower(): key for key in keys}
    label_key = source.get("labels") or next(
        (by_lower_case[key] for key in _LABEL_KEYS if key in by_lower_case), None
    )
    if label_key is not None and label_key not in keys and not Path(label_key).exists():
        raise InputError(f"`labels: {label_key}` is no file, and {file} holds: {listing(keys)}.")
    if {"format", "shape", "data"} <= set(keys):
        from scipy.sparse import load_npz

        table = _any_array(str(file), load_npz(file.path), source)
    else:
        others = [key for key in keys if key != label_key]
        usual = [by_lower_case[key] for key in _FEATURE_KEYS if key in by_lower_case]
        key = source.get("key") or next(iter(others if len(others) == 1 else usual), None)
        if key not in keys:
            raise InputError(
                f"{file} holds the arrays {listing(keys)}. Under `data:`, name the features "
                "with `key:` and the labels with `labels:`."
            )
        table = _any_array(str(file), archive[key], source)
    return _with_labels(table, archive[label_key]) if label_key in keys else table


def _any_array(origin: str, array: Any, source: Source) -> Table:
    if array.dtype == object:
        return _unpickled(origin, array, source)
    return _oriented(array_table(origin, array), source)


def _holds_objects(path: Path) -> bool:
    with path.open("rb") as stream:
        return b"'|O'" in stream.readline(2**16)  # the header ends at the first line end


def read_numpy(file: DataFile, source: Source, expected: Expectation) -> Table:
    allow_pickle = source.get("allow_pickle", False)
    require_small_archive(file)
    try:
        content = np.load(file.path, None if _holds_objects(file.path) else "r", allow_pickle)
        if isinstance(content, np.ndarray):
            return _any_array(str(file), content, source)
        with content:
            require_memory(sum(member.file_size for member in content.zip.infolist()), str(file))
            return _read_archive(file, content, source)
    except InputError:
        raise
    except (ValueError, pickle.UnpicklingError, ImportError) as error:
        if "Object arrays cannot be loaded" in str(error):
            raise InputError(
                f"{file} holds pickled Python objects, and loading those can run any code. "
                "If you trust the file, set `allow_pickle: true` under `data:`."
            ) from error
        raise InputError(f"{file} cannot be read as a .npy or an .npz: {error}") from error


def read_matrix_market(file: DataFile, source: Source, expected: Expectation) -> Table:
    from scipy.io import mminfo, mmread

    try:
        # By path, because SciPy aborts the process when `mminfo` leaves an open file half read.
        rows, _, entries, *_ = mminfo(file.path)
        require_memory(32.0 * entries + 8.0 * rows, str(file))
        matrix = mmread(file.path, spmatrix=False)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{file} cannot be read as Matrix Market: {error}") from error
    return replace(_any_array(str(file), matrix, source), may_be_dense=True)
