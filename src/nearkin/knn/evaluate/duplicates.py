"""Held-out rows that are copies of a training row, and so flatter the score."""

import numpy as np

from nearkin.data.copies import fingerprints
from nearkin.data.dataset import Features
from nearkin.knn.split.splits import UNUSED, Splits


def copies_training_row(features: Features, splits: Splits) -> np.ndarray:
    """A mask over the held-out rows."""
    kind = np.unique(fingerprints(features), return_inverse=True)[1]
    held, kinds = splits.held, kind.max() + 1
    partition = splits.partition[held.split]
    taking_part = np.array([np.bincount(kind[f != UNUSED], minlength=kinds) for f in splits.folds])
    _, cell, held_together = np.unique(
        held.split * kinds + kind[held.rows], return_inverse=True, return_counts=True
    )
    return np.asarray(taking_part[partition, kind[held.rows]] > held_together[cell])
