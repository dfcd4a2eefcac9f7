"""Two ways of doing a study's main computation, timed side by side."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nearkin.cluster.scaled import fit_cluster_scaler
from nearkin.common.tables import Columns, by_column
from nearkin.config.settings import ClusterScaleSettings, TimingSettings
from nearkin.data.dataset import Dataset
from nearkin.engine.kmeans.fit import kmeans
from nearkin.engine.kmeans.method import ALGORITHMS, Method
from nearkin.methods.scalers.scaler import fit_scaler
from nearkin.textbook import dist_loop, dist_vec

Record = dict[str, Any]

_LOOPED_ROWS = 1000
_LOOPED_CELLS = 2_000_000


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the least time of a few runs, since the first loads compiled code."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < 1 and len(times) < 10):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def time_distances(dataset: Dataset) -> list[Record]:
    """Euclidean distances between the halves of the first rows, by a Python loop and vectorised."""
    width = len(dataset.description.numeric) + dataset.description.count_columns
    rows = np.arange(
        min(len(dataset.features), _LOOPED_ROWS, max(2, _LOOPED_CELLS // max(1, width)))
    )
    matrix = fit_scaler("none", dataset, rows).apply(dataset.features.take(rows))
    halves = np.array_split(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), 2)
    runs = {
        name: _timed(partial(f, *halves))
        for name, f in (("loop", dist_loop), ("vectorised", dist_vec))
    }
    return [
        {
            "method": name,
            "seconds": seconds,
            "pairs": found.size,
            "largest_difference": np.abs(found - runs["loop"][0]).max(),
        }
        for name, (found, seconds) in runs.items()
    ]


def time_algorithms(
    dataset: Dataset, k: int, scale: ClusterScaleSettings, method: Method
) -> list[Record]:
    """Lloyd's and mini-batch k-means at the chosen k, with the study's other settings."""
    rows = fit_cluster_scaler(dataset, scale).apply(dataset.features)
    runs = {
        name: _timed(partial(kmeans, rows, k, **vars(replace(method, algorithm=name))))
        for name in ALGORITHMS
    }
    return [
        {"method": name, "seconds": seconds, "k": k, "cost": fit.cost}
        for name, (fit, seconds) in runs.items()
    ]


def time_methods(dataset: Dataset, k: int, settings: TimingSettings) -> Columns:
    if settings.scale and settings.sweep:
        return by_column(time_algorithms(dataset, k, settings.scale, settings.sweep.method))
    return by_column(time_distances(dataset))
