"""A study's rows as k-means sees them."""

from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.inputs import Inputs
from nearkin.config.settings import ClusterScaleSettings
from nearkin.data.dataset import Dataset, Features
from nearkin.methods.scalers.scaler import Scaler, fit_scaler
from nearkin.methods.scalers.store import open_scalers, save_scalers


class ScaledRows:
    """Scales rows as they are asked for, so that a memory-mapped matrix is never copied whole."""

    def __init__(self, features: Features, scaler: Scaler) -> None:
        self.features, self.scaler = features, scaler
        self.shape = len(features), features.numbers.shape[1] + scaler.encoder.indicators

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return np.asarray(self.scaler.apply(self.features.take(rows)))


def category_columns(scaler: Scaler, numeric: int) -> list[np.ndarray]:
    """The indicator columns of each category that shapes the clusters."""
    used = (np.unique(codes[codes >= 0]) for codes in scaler.encoder.indicator)
    return [numeric + columns for columns in used if len(columns)]


def fit_cluster_scaler(dataset: Dataset, settings: ClusterScaleSettings) -> Scaler:
    rows = np.arange(len(dataset.features))
    return fit_scaler(settings.scaler, dataset, rows, settings.min_count, for_new_rows=True)


def save_scaler(scaler: Scaler, folder: Path) -> None:
    save_scalers(folder / "scaler.npz", {scaler.name: [scaler]})


def open_scaler(inputs: Inputs) -> Scaler:
    ((scaler,),) = open_scalers(inputs.file("scaler.npz")).values()
    return scaler


def scaled_rows(dataset: Dataset, scaler: Scaler, streamed: bool) -> Any:
    features = dataset.features
    if streamed and features.counts is None:
        return ScaledRows(features, scaler)
    return scaler.apply(features)
