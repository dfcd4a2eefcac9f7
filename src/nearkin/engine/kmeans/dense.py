"""Dense rows for k-means. The result depends neither on the number of threads nor on the CPU."""

import threading
from typing import Any

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import aligned, as_rows, checked_magnitude, read_only, spans
from nearkin.engine.kernels import kmeans_dense as kernels
from nearkin.engine.kernels.tiles import Stored
from nearkin.engine.kmeans.descent import ROW_MULTIPLE, Descent, empty_pulls
from nearkin.engine.kmeans.protocol import Assignment, Descended
from nearkin.engine.tiles import NO_LENGTHS, READ_IN_PLACE, empty_tile

LARGEST = 1e140  # sums of squares overflow not far above this
_BLOCK_VALUES, _BLOCK_TERMS = 2**19, 2**27  # that are read, and measured, at a time
_SEARCHED_FROM = 2**15  # values of centroids, from which the search finds the nearest two sooner


def _readable(block: Any) -> np.ndarray:
    block = np.asarray(block)
    dtype = block.dtype if block.dtype in READ_IN_PLACE else np.float64
    return read_only(np.require(block, dtype, ["C", "A"]))


class DensePoints:
    """`features` is an array, or when streamed anything with a shape that yields rows by index."""

    filled: Any = slice(None)

    def __init__(self, features: Any, streamed: bool = False, largest: float | None = None) -> None:
        """`largest` is a magnitude that no value is above, if one is known."""
        self.rows, self.width = features.shape
        self.features = features if streamed else _readable(features)
        self._largest, self._padded = largest, self.rows + -self.rows % ROW_MULTIPLE
        self._descent: Descent | None = None
        self._lock = threading.Lock()

    @classmethod
    def checked(cls, features: Any, streamed: bool, threads: int | None) -> "DensePoints":
        if not (streamed and hasattr(features, "shape") and not hasattr(features, "__array__")):
            features = as_rows(features, "features")
        return cls(features, streamed, checked_magnitude(features, "features", LARGEST, threads))

    def __len__(self) -> int:
        return self.rows

    def take(self, rows: np.ndarray) -> np.ndarray:
        return np.array(self.features[rows], np.float64, order="C")

    def subset(self, rows: np.ndarray) -> "DensePoints":
        return DensePoints(self.features[rows])

    def _blocks(self, centroids: int) -> list[slice]:
        values = min(_BLOCK_VALUES, _BLOCK_TERMS // centroids)
        return spans(self.rows, values // self.width, ROW_MULTIPLE)

    def _tiled(self, block: slice) -> tuple[Stored, Any]:
        return Stored(_readable(self.features[block]), NO_LENGTHS), empty_tile(self.width)

    def distances(self, centroids: np.ndarray, threads: int = 1) -> np.ndarray:
        distances = aligned((len(centroids), self._padded), np.float64, np.empty)
        points = read_only(np.ascontiguousarray(centroids))
        map_in_threads(
            lambda block: kernels.measure(*self._tiled(block), points, distances, block.start),
            self._blocks(len(centroids)),
            threads,
        )
        return distances[:, : self.rows]

    def distances_within(self) -> np.ndarray:
        return self.distances(self.take(np.arange(self.rows)))

    def assign(self, centroids: np.ndarray, threads: int = 1) -> Assignment:
        points = read_only(np.ascontiguousarray(centroids))
        if centroids.size >= _SEARCHED_FROM and len(centroids) >= 256:
            return self._assign_by_search(points, threads)
        found = [np.empty(self._padded, kind) for kind in (np.int32, float, float)]
        map_in_threads(
            lambda block: kernels.nearest_two(
                *self._tiled(block), points, *(array[block.start :] for array in found)
            ),
            self._blocks(len(centroids)),
            threads,
        )
        return Assignment(*(array[: self.rows] for array in found))

    def _assign_by_search(self, centroids: np.ndarray, threads: int) -> Assignment:
        from nearkin.engine.search.nearest import nearest_squares  # few fits need its imports

        blocks = spans(self.rows, 16 * _BLOCK_VALUES // self.width)
        found = [nearest_squares(self.features[block], centroids, 2, threads) for block in blocks]
        sums, indices = map(np.vstack, zip(*found, strict=True))
        return Assignment(indices[:, 0].astype(np.int32), *sums.T.copy())

    def pull(self, centroids: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        pulls, centroids = empty_pulls(*centroids.shape), centroids.copy()

        def add(block: slice) -> None:
            kernels.add_rows(_readable(self.features[block]), centroids, labels[block], pulls)

        map_in_threads(add, self._blocks(1), threads=1)
        sums, sizes = pulls[:-1, : self.width], pulls[:-1, self.width]
        return centroids + sums / np.maximum(sizes + weights, 1)[:, None]

    def descend(
        self,
        centroids: np.ndarray,
        iterations: int,
        tolerance: float,
        threads: int = 1,
        and_cost: bool = False,
    ) -> Descended:
        with self._lock:  # runs in several threads share the rounded rows
            if self._descent is None:
                self._descent = Descent(_readable(self.features[:]), self._largest, threads)
        return self._descent.run(centroids, iterations, tolerance, threads, and_cost)
