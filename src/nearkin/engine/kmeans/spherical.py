"""Sparse rows, clustered by direction: rows and centroids all have length 1."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from nearkin.engine.arrays import as_rows, checked_magnitude, steps
from nearkin.engine.kernels.kmeans_sparse import transfer_rows
from nearkin.engine.kmeans.protocol import Assignment, Descended

_SAME_DIRECTION = 1e-12  # a squared distance below this is rounding


class SphericalPoints:
    """A row of zeros has no direction. It costs nothing anywhere, so it joins the first cluster."""

    def __init__(self, unit_rows: csr_array) -> None:
        self.matrix, self.width = unit_rows, unit_rows.shape[1]
        self.filled = np.diff(unit_rows.indptr) > 0

    @classmethod
    def checked(cls, features: Any) -> "SphericalPoints":
        matrix = as_rows(features, "features").astype(np.float64)
        checked_magnitude(matrix, "features")
        matrix.eliminate_zeros()
        owner = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        largest = np.zeros(matrix.shape[0])
        np.maximum.at(largest, owner, np.abs(matrix.data))
        matrix.data /= largest[owner]  # so that no square overflows
        matrix.data /= np.sqrt(np.bincount(owner, matrix.data**2))[owner]
        return cls(matrix)

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def take(self, rows: np.ndarray) -> np.ndarray:
        return self.matrix[rows].toarray()

    def subset(self, rows: np.ndarray) -> "SphericalPoints":
        return SphericalPoints(self.matrix[rows])

    def distances(self, centroids: np.ndarray, threads: int = 1) -> np.ndarray:
        distances, columns = (
            np.empty((len(centroids), len(self))),
            np.ascontiguousarray(centroids.T),
        )
        terms = 8 * len(centroids) * (1 + self.matrix.nnz / max(1, len(self)))
        for begin, end in steps(0, len(self), terms):
            rows = self.matrix if end - begin == len(self) else self.matrix[begin:end]
            distances[:, begin:end] = 2 - 2 * (rows @ columns).T
        distances *= (distances > _SAME_DIRECTION) & self.filled
        return distances

    def distances_within(self) -> np.ndarray:
        distances = 2 - 2 * (self.matrix @ self.matrix.T).toarray()
        np.fill_diagonal(distances, 0)
        return distances * (distances > _SAME_DIRECTION)

    def assign(self, centroids: np.ndarray, threads: int = 1) -> Assignment:
        distances, rows = self.distances(centroids), np.arange(len(self))
        labels = distances.argmin(axis=0)
        near = distances[labels, rows]
        distances[labels, rows] = np.inf
        return Assignment(labels.astype(np.int32), near, distances.min(axis=0))

    def _transfer(self, old: np.ndarray, new: np.ndarray, sums: np.ndarray) -> None:
        transfer_rows(self.matrix.indptr, self.matrix.indices, self.matrix.data, old, new, sums)

    def pull(self, centroids: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        sums = centroids * weights[:, None]
        self._transfer(np.full_like(labels, -1), labels, sums)
        return _directions(sums, centroids)

    def descend(
        self,
        centroids: np.ndarray,
        iterations: int,
        tolerance: float,
        threads: int = 1,
        and_cost: bool = False,
    ) -> Descended:
        labels, sums = np.full(len(self), -1, np.int32), np.zeros_like(centroids)
        history: list[float] = []
        while len(history) < iterations:
            nearest, near, _ = self.assign(centroids)
            if np.array_equal(nearest, labels):
                break
            self._transfer(labels, nearest, sums)
            labels, centroids = nearest, _directions(sums, centroids)
            history.append(float(near.sum()))
            slow = len(history) > 1 and history[-2] - history[-1] < tolerance * history[-1]
            if slow or not np.bincount(labels, minlength=len(centroids)).all():
                break
        return Descended(centroids, history)


def _directions(sums: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", sums, sums))
    pointless = lengths < 1e-9  # no rows, or rows that cancel
    directions = sums / np.where(pointless, 1, lengths)[:, None]
    directions[pointless] = otherwise[pointless]
    return directions
