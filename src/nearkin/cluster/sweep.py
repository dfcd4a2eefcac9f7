"""Fit and measure each k of a range. No k's result depends on which others are tried."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nearkin.cluster import criteria
from nearkin.cluster.lookalikes import Lookalikes
from nearkin.cluster.prepared import Strays
from nearkin.cluster.scaled import category_columns, scaled_rows
from nearkin.cluster.trial import Trial
from nearkin.cluster.valleys import dithered, find_valleys, without_repeats
from nearkin.common.memory import require_memory
from nearkin.common.progress import track
from nearkin.common.threads import map_in_threads, thread_count
from nearkin.config.settings import SweepSettings
from nearkin.data.dataset import Dataset, Features
from nearkin.engine.kmeans.fit import Fit, Method, fit_points
from nearkin.engine.kmeans.lloyd import cluster_sizes
from nearkin.engine.kmeans.points import as_points, is_sparse
from nearkin.methods.scalers.scaler import Scaler

_SAMPLE_ROWS, _SAMPLE_VALUES = 50_000, 4_000_000  # the most that the valleys are tested on
_SMALL = 10_000_000  # values; up to here each k takes a thread, and beyond they share one k
_FINER = 4  # how many times past the range to look for groups that it misses
_FINER_K, _FINER_ROWS, _FINER_VALUES = 100, 10_000, 200_000
_MOSTLY = 0.9  # in a very wide table, many rows may have a stray value somewhere
_MEASURING = 2**32 - 3  # a random stream beside those of the fits

Source = tuple[Features, Scaler]  # the table that scaled rows came from, and how


def _evidence(sample: np.ndarray, read: Features, scaler: Scaler) -> np.ndarray:
    """The rows that count. Clipping piles rows up, and so does filling those that are all blank."""
    is_filled = np.isnan(read.numbers).any(axis=1)
    filled = np.flatnonzero(is_filled)
    firsts = filled[np.unique(sample[filled], axis=0, return_index=True)[1]]
    rows = np.union1d(np.flatnonzero(~is_filled), firsts)
    whole = np.setdiff1d(rows, Strays.of(read, scaler).rows)
    return whole if len(whole) >= _MOSTLY * len(rows) else rows


class _Sweep:
    def __init__(self, features: Any, method: Method, source: Source | None, threads: int) -> None:
        self.method, self.points = method, as_points(features, method.algorithm == "minibatch")
        values = features.nnz if is_sparse(features) else len(self.points) * self.points.width
        self.is_small = values <= _SMALL
        self.total = fit_points(self.points, 1, method, threads).inertia
        # The evidence is sampled alike whatever the seed, which only starts the fits.
        rng, dense = np.random.default_rng(_MEASURING), not is_sparse(features)
        self.categories: list[np.ndarray] = []
        most = min(
            _SAMPLE_ROWS, max(5000, _SAMPLE_VALUES // self.points.width) if dense else np.inf
        )
        self.rows = rng.choice(len(self.points), min(len(self.points), int(most)), replace=False)
        self.extents = None  # even noise in a box is no reference for directions
        if dense:
            sample = self.points.take(self.rows)
            self.extents = criteria.principal_extents(sample)
            if source:
                read, scaler = source
                self.categories = category_columns(scaler, read.numbers.shape[1])
                counted = _evidence(sample, read.take(self.rows), scaler)
                self.rows, sample = self.rows[counted], sample[counted]
            counted = without_repeats(sample)
            self.rows, sample = self.rows[counted], sample[counted]
            self.lookalikes = Lookalikes(sample, self.categories, rng)
            numbers = sample[:, : sample.shape[1] - sum(map(len, self.categories))]
            numbers[:] = dithered(numbers, rng)
            self.sample = as_points(sample)
        else:
            self.sample = self.points.subset(self.rows)

    def trial(self, asked: int, look_finer: bool, threads: int) -> Trial:
        fit = fit_points(self.points, asked, self.method, threads)
        k, rows = len(fit.centroids), len(self.points)
        rng, sizes = self.method.stream(k, _MEASURING), cluster_sizes(fit.labels, k)
        values, clusters = self._silhouettes(fit, rng)
        tested = self._fit_to_test(fit, asked, threads)
        gap = gain = (np.nan, np.nan)
        if self.extents is not None:
            gap = criteria.gap(fit.cost, k, rows, self.extents, rng)
            gain = self.lookalikes.gain(k)
        return Trial(
            asked,
            fit.centroids,
            sizes,
            fit.inertia,
            self.total,
            fit.restart_costs,
            fit.history,
            fit.iterations,
            criteria.mean_silhouette(values, clusters, sizes) if k > 1 else np.nan,
            values,
            clusters,
            *gap,
            *gain,
            bool(self.categories),
            find_valleys(self.sample, tested.labels[self.rows], tested.centroids, self.categories),
            tested.inertia,
            self._finer_groups(k) if look_finer and self.extents is not None else 0,
        )

    def _fit_to_test(self, fit: Fit, asked: int, threads: int) -> Fit:
        """Equally good fits can differ in a valley, so the default seed's is the one tested."""
        if self.method.seed == Method.seed or not self.is_small:
            return fit
        return fit_points(self.points, asked, replace(self.method, seed=Method.seed), threads)

    def _silhouettes(self, fit: Fit, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        if len(fit.centroids) == 1:
            return np.empty(0), np.empty(0, np.int32)
        rows = criteria.sample_clusters(fit.labels, len(fit.centroids), rng)
        return criteria.silhouettes(self.points.subset(rows), fit.labels[rows]), fit.labels[rows]

    def _finer_groups(self, k: int) -> int:
        """Fifty clusters seen through k ≤ 12 look like noise, so one quick fit looks further."""
        count = min(len(self.rows), _FINER_ROWS, max(2000, _FINER_VALUES // self.points.width))
        finer = min(_FINER * k, _FINER_K, count // 30)
        if finer <= k:
            return 0
        points = self.points.subset(self.rows[:count])
        fit = fit_points(points, finer, Method(restarts=1, iterations=30), 1)
        sample = self.sample.subset(np.arange(count))
        return find_valleys(sample, fit.labels, fit.centroids, self.categories).groups


def sweep(
    features: Any,
    ks: Sequence[int],
    method: Method,
    last_k: int | None = None,
    threads: int | None = None,
    source: Source | None = None,
) -> list[Trial]:
    """`last_k` is the end of the whole range, of which `ks` may be a share."""
    threads = thread_count(threads)
    work = _Sweep(features, method, source, threads)
    if not work.is_small or len(ks) < 2 * threads:
        return [work.trial(k, k == last_k, threads) for k in track(ks, "values of k")]
    slowest_first = sorted(ks, reverse=True)
    return map_in_threads(lambda k: work.trial(k, k == last_k, 1), slowest_first, threads)[::-1]


def fit_kmeans(
    dataset: Dataset, scaler: Scaler, settings: SweepSettings, shard: tuple[int, int] = (1, 1)
) -> list[Trial]:
    """The range is dealt out in turn, so that each shard gets small and large values of k."""
    ks, streamed = settings.k, settings.method.algorithm == "minibatch"
    if not streamed:
        cells = dataset.features.numbers.size + len(dataset.features) * scaler.encoder.indicators
        needed = 16 * cells  # the scaled rows, and their tiled copy
        require_memory(needed, "Lloyd's algorithm", "Set `algorithm: minibatch`.")
    rows = scaled_rows(dataset, scaler, streamed)
    share, last_k = ks[shard[0] - 1 :: shard[1]], ks[-1] if ks[1:] else None
    return sweep(rows, share, settings.method, last_k, source=(dataset.features, scaler))
