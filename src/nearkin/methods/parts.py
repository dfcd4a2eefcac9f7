"""Many sets of rows that are scored at once: folds and repeats, or weighted draws.

Both kinds take `values` and `cell` for every row of an outcome, and use those of their own rows.
"""

from dataclasses import dataclass, field, replace

import numpy as np


@dataclass(frozen=True)
class Parts:
    """Row `rows[i]` belongs to part `part[i]`."""

    part: np.ndarray
    count: int
    rows: np.ndarray | slice = field(default_factory=lambda: slice(None))

    @property
    def are_single_rows(self) -> bool:
        return self.count == len(self.part)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self._mean(values[self.rows])

    def variance(self, values: np.ndarray) -> np.ndarray:
        return self._mean(np.square(values[self.rows] - self.mean(values)[self.part]))

    def _mean(self, own: np.ndarray) -> np.ndarray:
        if self.count == 1:  # quicker, and NumPy's pairwise sum rounds less
            return np.array([own.sum() / len(own)])
        sums, sizes = (np.bincount(self.part, weights, self.count) for weights in (own, None))
        return np.asarray(sums / sizes)

    def tally(self, cell: np.ndarray, cells: int) -> np.ndarray:
        """The size of each cell within each part."""
        sizes = np.bincount(self.part * cells + cell[self.rows], minlength=self.count * cells)
        return sizes.reshape(-1, cells)


@dataclass(frozen=True)
class Draws:
    """Row `rows[j]` counts `weights[i, j]` times in draw i, and an added row `added_weights[i]`."""

    rows: np.ndarray
    weights: np.ndarray
    added: int = 0
    added_weights: np.ndarray | float = 0.0
    # Several scores need the same tallies, and so do these draws with another row added.
    _tallies: dict[tuple[int, bytes], np.ndarray] = field(default_factory=dict)

    are_single_rows = False

    @property
    def count(self) -> int:
        return len(self.weights)

    def joined_by(self, row: int, weights: np.ndarray) -> "Draws":
        return replace(self, added=row, added_weights=weights)

    def mean(self, values: np.ndarray) -> np.ndarray:
        # Unlike a BLAS product, einsum rounds alike on any number of threads.
        sums = np.einsum("ij,j->i", self.weights, values[self.rows].astype(float))
        sizes = self.weights.sum(axis=1) + self.added_weights
        return np.asarray((sums + self.added_weights * values[self.added]) / sizes)

    def variance(self, values: np.ndarray) -> np.ndarray:
        centred = values - values[self.rows].mean()
        return np.asarray(self.mean(np.square(centred)) - np.square(self.mean(centred)))

    def tally(self, cell: np.ndarray, cells: int) -> np.ndarray:
        """The weight of each cell within each draw."""
        own = cell[self.rows]
        if (key := (cells, own.tobytes())) not in self._tallies:
            places = np.add.outer(np.arange(self.count) * cells, own).ravel()
            self._tallies[key] = np.bincount(places, self.weights.ravel(), self.count * cells)
        sizes = self._tallies[key].reshape(-1, cells).copy()
        sizes[:, cell[self.added]] += self.added_weights
        return sizes


Sets = Parts | Draws
