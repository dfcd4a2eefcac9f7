"""Held-out rows that are copies of a training row, and so flatter the score."""

import numpy as np

from nearkin.data.dataset import Features
from nearkin.knn.split.splits import UNUSED, Splits

_CELLS_AT_ONCE = 1_000_000


def copies_training_row(features: Features, splits: Splits) -> np.ndarray:
    """A mask over the held-out rows."""
    kind = np.unique(_fingerprints(features), return_inverse=True)[1]
    held, kinds = splits.held, kind.max() + 1
    partition = splits.partition[held.split]
    taking_part = np.array([np.bincount(kind[f != UNUSED], minlength=kinds) for f in splits.folds])
    _, cell, held_together = np.unique(
        held.split * kinds + kind[held.rows], return_inverse=True, return_counts=True
    )
    return np.asarray(taking_part[partition, kind[held.rows]] > held_together[cell])


def _fingerprints(features: Features) -> np.ndarray:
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
