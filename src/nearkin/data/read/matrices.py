"""Features that come as one matrix, dense or sparse, and are used whole."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.common.memory import require_memory
from nearkin.data.read.column import Column
from nearkin.data.read.numbers import INFINITE, encode_numbers
from nearkin.data.read.table import Table, position_names

_CELLS_AT_ONCE = 4_000_000


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _dense(table: Table) -> np.ndarray:
    if not is_sparse(table.matrix):
        return table.matrix
    require_memory(8.0 * len(table) * table.matrix.shape[1], f"A dense copy of {table.origin}")
    return table.matrix.toarray()


def as_columns(table: Table) -> Table:
    """A matrix as separate columns, followed by its labels, so that settings can name them."""
    if table.matrix is None:
        return table
    names = position_names(table.matrix.shape[1])
    columns = [Column(name, cells) for name, cells in zip(names, _dense(table).T, strict=True)]
    return replace(table, columns=columns + table.columns, matrix=None, named=False)


def fit_matrix(table: Table, width: int, sparse: bool) -> Table:
    """The table as a matrix of the width and the kind of the study's data."""
    if table.matrix is None:
        names = [name for name in table.names if name != table.labels]
        labels = table.select([table.labels] if table.labels else [])
        table = replace(table, matrix=encode_numbers([table], names, {}), columns=labels)
    if table.matrix.shape[1] != width:
        raise InputError(
            f"{table.origin} has {table.matrix.shape[1]:,} columns, and the study's data has "
            f"{width:,}. Give the same features, in the same order."
        )
    return replace(table, matrix=tidy_sparse(table.matrix) if sparse else _dense(table))


def stack(matrices: Sequence[Any], origin: str) -> Any:
    if len(matrices) == 1:
        return matrices[0]
    if is_sparse(matrices[0]):
        from scipy.sparse import vstack

        return tidy_sparse(vstack(matrices))
    require_memory(sum(matrix.nbytes for matrix in matrices), origin)
    return np.concatenate(matrices)


def _fault(table: Table, row: int, column: int, problem: str) -> InputError:
    place = f"row {table.row_numbers()[row]}, column {column + 1}"
    return InputError(f"{table.origin}, {place}: the value {problem}")


def has_blanks(table: Table) -> bool:
    """Whether the matrix holds NaN. An infinity is an error, and so is NaN in sparse data."""
    matrix = table.matrix
    if is_sparse(matrix):
        if len(wrong := np.flatnonzero(~np.isfinite(matrix.data))):
            row = int(np.searchsorted(matrix.indptr, wrong[0], "right")) - 1
            problem = f"is {matrix.data[wrong[0]]}, and sparse data must be finite. Correct it."
            raise _fault(table, row, matrix.indices[wrong[0]], problem)
        return False
    found = False
    step = max(1, _CELLS_AT_ONCE // matrix.shape[1])
    for start in range(0, len(matrix) if matrix.dtype.kind == "f" else 0, step):
        block = matrix[start : start + step]
        if not np.isfinite(block).all():
            if len(infinite := np.argwhere(np.isinf(block))):
                raise _fault(table, start + infinite[0, 0], infinite[0, 1], INFINITE)
            found = True
    return found


def tidy_sparse(matrix: object) -> Any:
    """The one form of sparse data: CSR of float64, sorted, with no duplicate and no stored zero."""
    from scipy.sparse import csr_array

    tidy = csr_array(matrix).astype(np.float64)
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    if max(tidy.nnz, *tidy.shape) < 2**31:
        tidy.indices = tidy.indices.astype(np.int32, copy=False)
        tidy.indptr = tidy.indptr.astype(np.int32, copy=False)
    return tidy
