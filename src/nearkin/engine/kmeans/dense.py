"""Dense rows, laid out for the kernels. The result never depends on the number of threads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import aligned, as_rows, checked_magnitude, read_only
from nearkin.engine.kernels import kmeans_dense as kernels
from nearkin.engine.kernels.kmeans_lanes import LANES
from nearkin.engine.kmeans.protocol import Assignment

WIDE = 48  # columns from which skipping rows by bounds beats keeping a tiled copy of them
_BLOCK = 2**18  # values that are read and tiled at a time
_PART = 2**22  # values that are worth a thread of their own
_MOST_PARTS = 16
LARGEST = 1e140  # sums of squares overflow not far above this
_READ_IN_PLACE = (np.float64, np.float32, np.uint8)


def _whole_tiles(rows: int) -> int:
    return -(-rows // LANES) * LANES


def _slices(rows: int, size: int) -> list[slice]:
    size = _whole_tiles(max(size, 1))
    return [slice(start, start + size) for start in range(0, rows, size)]


def _empty_tiles(rows: int, width: int) -> np.ndarray:
    return aligned((_whole_tiles(rows) // LANES, width, LANES), np.float64, np.empty)


def _for_kernels(block: Any) -> np.ndarray:
    block = np.asarray(block)
    dtype = block.dtype if block.dtype in _READ_IN_PLACE else np.float64
    return read_only(np.ascontiguousarray(block, dtype))


def _tiled(block: Any) -> np.ndarray:
    tiles = _empty_tiles(*block.shape)
    kernels.fill_tiles(_for_kernels(block), tiles, np.empty(LANES, np.intp))
    return tiles


class DensePoints:
    """`features` is an array, or when streamed anything with a shape that yields rows by index."""

    filled: Any = slice(None)

    def __init__(self, features: Any, streamed: bool = False) -> None:
        self.rows, self.width = features.shape
        self.features = features if streamed else _for_kernels(features)
        self.tiles = None if streamed or self.width >= WIDE else _tiled(self.features)
        values = self.rows * self.width
        self.parts = _slices(self.rows, -(-self.rows // min(1 + values // _PART, _MOST_PARTS)))
        self.blocks = _slices(self.rows, _BLOCK // self.width) if self.tiles is None else self.parts

    @classmethod
    def checked(cls, features: Any, streamed: bool) -> "DensePoints":
        if not (streamed and hasattr(features, "shape") and not hasattr(features, "__array__")):
            features = as_rows(features, "features")
        checked_magnitude(features, "features", LARGEST)
        return cls(features, streamed)

    def __len__(self) -> int:
        return self.rows

    def take(self, rows: np.ndarray) -> np.ndarray:
        return np.array(self.features[rows], np.float64, order="C")

    def subset(self, rows: np.ndarray) -> "DensePoints":
        return DensePoints(self.features[rows])

    def _tiles_of(self, block: slice) -> np.ndarray:
        if self.tiles is None:
            return _tiled(self.features[block])
        return self.tiles[block.start // LANES : block.stop // LANES]

    def distances(self, centroids: np.ndarray, threads: int = 1) -> np.ndarray:
        distances = np.empty((len(centroids), _whole_tiles(self.rows)))
        map_in_threads(
            lambda block: kernels.measure(self._tiles_of(block), centroids, distances, block.start),
            self.blocks,
            threads,
        )
        return distances[:, : self.rows]

    def distances_within(self) -> np.ndarray:
        return self.distances(self.take(np.arange(self.rows)))

    def assign(self, centroids: np.ndarray, threads: int = 1) -> Assignment:
        found = [np.empty(_whole_tiles(self.rows), kind) for kind in (np.int32, float, float)]
        map_in_threads(
            lambda block: kernels.nearest_two(
                self._tiles_of(block), centroids, *(array[block] for array in found)
            ),
            self.blocks,
            threads,
        )
        return Assignment(*(array[: self.rows] for array in found))

    def pull(self, centroids: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        pulls = np.zeros((len(centroids), self.width + 1))
        for block in self.blocks:
            kernels.add_rows(self._tiles_of(block), centroids, labels[block], pulls)
        return centroids + pulls[:, :-1] / np.maximum(pulls[:, -1] + weights, 1)[:, None]

    def descend(
        self, centroids: np.ndarray, iterations: int, tolerance: float, threads: int = 1
    ) -> tuple[np.ndarray, list[float]]:
        centroids, history = centroids.copy(), np.zeros(iterations + 1)
        pulls = np.zeros((len(centroids), self.width + 1))
        if self.tiles is not None and len(self.parts) == 1:
            labels, found = (
                np.full(_whole_tiles(self.rows), -1, np.int32),
                np.empty(LANES, np.int32),
            )
            done = kernels.descend(
                self.tiles, self.rows, centroids, labels, pulls, found, history, tolerance
            )
            return centroids, history[:done].tolist()

        shifts = np.zeros(len(centroids))
        passes = [self._pass_over(part, centroids, shifts) for part in self.parts]
        done = 0
        while done < iterations:
            moved, falls, changes = zip(
                *map_in_threads(lambda run: run(), passes, threads), strict=True
            )
            if not any(moved):
                break
            pulls += sum(changes)
            before = centroids.copy()
            going = kernels.move(centroids, pulls, history, done, sum(falls), tolerance)
            done += 1
            if not going:
                break
            shifts[:] = _margins_lost(np.linalg.norm(centroids - before, axis=1))
        return centroids, history[:done].tolist()

    def _pass_over(
        self, part: slice, centroids: np.ndarray, shifts: np.ndarray
    ) -> Callable[[], tuple[int, float, np.ndarray]]:
        """A function that reassigns one part's rows to the centroids as they then stand."""
        features = self.features[part]
        labels = np.full(_whole_tiles(len(features)), -1, np.int32)
        margins = np.zeros(len(features) if self.tiles is None else 0)

        def run() -> tuple[int, float, np.ndarray]:
            pulls = np.zeros((len(centroids), self.width + 1))
            if self.tiles is None:
                room = _empty_tiles(1, self.width), np.zeros(LANES, np.intp), np.empty((3, LANES))
                moved, fall = kernels.reassign_doubtful(
                    features, centroids, shifts, labels, margins, pulls, *room
                )
            else:
                tiles, found = self._tiles_of(part), np.empty(LANES, np.int32)
                moved, fall = kernels.reassign(
                    tiles, len(features), centroids, labels, pulls, found
                )
            return moved, fall, pulls

        return run


def _margins_lost(steps: np.ndarray) -> np.ndarray:
    """A row's own centroid may have stepped away from it, and any other toward it."""
    second, longest = np.sort(np.append(steps, 0))[-2:]
    return steps + np.where(steps == longest, second, longest)
