"""A study's rows as k-means sees them."""

from pathlib import Path
from typing import Any

import numpy as np

from nearkin.data.dataset import Dataset, Features
from nearkin.methods.scalers.scaler import Scaler
from nearkin.methods.scalers.store import open_scalers


class ScaledRows:
    """Scales rows as they are asked for, so that a memory-mapped matrix is never copied whole."""

    def __init__(self, features: Features, scaler: Scaler) -> None:
        self.features, self.scaler, self.shape = features, scaler, features.numbers.shape

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return np.asarray(self.scaler.apply(self.features.take(rows)))


def open_scaler(path: Path) -> Scaler:
    ((scaler,),) = open_scalers(path).values()
    return scaler


def scaled_rows(dataset: Dataset, scaler: Scaler, streamed: bool) -> Any:
    features = dataset.features
    if streamed and features.counts is None:
        return ScaledRows(features, scaler)
    return scaler.apply(features)
