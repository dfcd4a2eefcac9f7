"""From columns with a role to the arrays of a `Dataset`."""

from collections.abc import Mapping, Sequence

import numpy as np

from nearkin.data.dataset import Features
from nearkin.data.prepare.levels import encode_levels
from nearkin.data.read.column import Column
from nearkin.data.read.matrices import is_sparse, stack
from nearkin.data.read.table import Table

_ROUNDING_STEPS = 8
_EXCERPT = 200  # bytes


def encode_categories(tables: Sequence[Table], levels: Mapping[str, list[str]]) -> np.ndarray:
    codes = np.empty((sum(map(len, tables)), len(levels)), np.int32)
    for position, (name, known) in enumerate(levels.items()):
        codes[:, position] = np.concatenate([encode_levels(t[name], known) for t in tables])
    return codes


def encode_ids(tables: Sequence[Table], name: str) -> np.ndarray:
    """The ids as typed; empty for the rows of a file without that column."""
    return np.concatenate(
        [_as_typed(t[name]) if name in t.names else np.full(len(t), "") for t in tables]
    )


def encode_excerpts(table: Table, names: Sequence[str]) -> np.ndarray:
    """How each row's longest text starts."""

    def start(text: str) -> bytes:
        whole = " ".join(text[: 2 * _EXCERPT].split()).encode(errors="replace")
        cut = whole[: _EXCERPT - len("…".encode())].decode(errors="ignore")
        return whole if len(whole) <= _EXCERPT else f"{cut}…".encode()

    typed = [table[name].typed for name in names]
    starts = np.array([np.array([*map(start, texts)], bytes)[cells] for texts, cells in typed])
    return np.asarray(starts[np.char.str_len(starts).argmax(axis=0), np.arange(len(table))])


def _as_typed(column: Column) -> np.ndarray:
    numbers = column.cells
    if column.texts is None and (np.abs(numbers) < 2**53).all() and not (numbers % 1).any():
        whole = numbers.astype(np.int64)  # millions of ids, without a Python string for each
        return whole.astype(f"U{max(len(str(whole.min())), len(str(whole.max())))}")
    texts, cells = column.typed
    return np.array(texts, str)[cells]


def matrix_features(tables: Sequence[Table]) -> Features:
    matrix = stack([table.matrix for table in tables], tables[0].origin)
    rows = matrix.shape[0]
    no_categories = np.empty((rows, 0), np.int32)
    if is_sparse(matrix):
        return Features(np.empty((rows, 0)), no_categories, matrix)
    return Features(matrix, no_categories)


def rounding_columns(numbers: np.ndarray) -> list[int]:
    """The columns whose values differ, but only in their last bits."""
    if numbers.dtype.kind != "f" or not numbers.size:
        return []
    error = _ROUNDING_STEPS * float(np.finfo(np.float32 if numbers.itemsize < 8 else float).eps)

    def is_steady(values: np.ndarray) -> np.ndarray:
        low, high = np.fmin.reduce(values).astype(float), np.fmax.reduce(values).astype(float)
        # What is left of 0.1 + 0.2 - 0.3 is tiny, and is a whole number of last bits.
        is_residue = (high - low < 1e-14) & (high * 2**64 % 1 == 0) & (low * 2**64 % 1 == 0)
        return np.asarray((high - low <= error * np.abs(high)) | is_residue)

    with np.errstate(over="ignore", invalid="ignore"):
        suspects = np.flatnonzero(is_steady(numbers[:: 1 + len(numbers) // 1000]))
        values = numbers[:, suspects]
        varies = np.fmin.reduce(values) < np.fmax.reduce(values)
        return list(suspects[is_steady(values) & varies].tolist())
