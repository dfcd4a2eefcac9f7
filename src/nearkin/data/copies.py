"""Recognising rows with equal features."""

import numpy as np

from nearkin.data.dataset import Dataset, Features

_CELLS_AT_ONCE = 50_000  # which stay in the cache
_ROWS_EXAMINED, _COLUMNS_EXAMINED = 5000, 200


def equal_means_copied(features: Features) -> bool:
    """Whether the features are so varied that two rows would not be equal by chance."""
    if features.counts is not None:
        return bool(features.counts.nnz >= 5 * len(features))
    some = features.take(slice(None, None, 1 + len(features) // _ROWS_EXAMINED))
    columns = [
        *some.numbers.T[:: 1 + some.numbers.shape[1] // _COLUMNS_EXAMINED],
        *some.categories.T,
    ]
    # Copies would make every column look less varied, so each distinct row counts once.
    distinct = np.unique(fingerprints(some), return_index=True)[1]
    chance = 1.0
    for column in columns:
        rows = np.unique(column[distinct], return_counts=True)[1]
        chance *= (rows * (rows - 1.0)).sum() / max(1, len(distinct) * (len(distinct) - 1))
    return bool(len(distinct) >= 20 and chance * len(features) < 0.01)


def equal_rows_agree(dataset: Dataset) -> bool:
    """Whether rows with equal features have the same target too, as true copies would."""
    assert dataset.target is not None
    _, first, kind = np.unique(
        fingerprints(dataset.features), return_index=True, return_inverse=True
    )
    differing = np.count_nonzero(dataset.target != dataset.target[first][kind])
    return bool(differing <= 0.02 * (len(kind) - len(first)))


def fingerprints(features: Features) -> np.ndarray:
    """64 bits for each row: equal for equal rows, and in practice for no others."""
    width = features.numbers.shape[1] + features.categories.shape[1]
    size = max(1, _CELLS_AT_ONCE // max(1, width))
    prints = np.empty(len(features), np.uint64)
    for start in range(0, len(features), size):
        block = slice(start, start + size)
        cells = np.hstack([features.numbers[block], features.categories[block]], dtype=np.float64)
        prints[block] = _mixed(cells, np.arange(width)).sum(axis=1)
    if (counts := features.counts) is not None:
        mixed = _mixed(counts.data.astype(np.float64), counts.indices + width) * (counts.data != 0)
        prints += np.diff(np.insert(mixed.cumsum(), 0, 0)[counts.indptr])
    return prints


def _mixed(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)  # one NaN, one zero
    bits += (columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(0xD6E8FEB86659FD93)
    return np.asarray(bits ^ (bits >> np.uint64(32)))
