"""Wide rows that vary in few directions: a short projection bounds their inner products."""

import math
from dataclasses import dataclass

import numpy as np

from nearkin.engine.search.rounding import UNIT

SAMPLE_ROWS = 2048
_TRIAL_QUERIES = 64
_COST_OF_A_SURVIVOR = 14  # one full-width score, in full-width pairs of the scan


@dataclass(frozen=True)
class Projection:
    axes: np.ndarray  # (columns, directions): orthonormal, then rounded to float32

    @classmethod
    def fitted(cls, sample: np.ndarray) -> "Projection":
        """Nearly the principal axes. Poor axes would cost time, never exactness."""
        rows = sample / max(np.abs(sample).max(), 1)
        directions = rows.shape[1] // 8
        axes = rows[:: len(rows) // directions][:directions].T
        for _ in range(2):
            axes = np.linalg.qr((rows.T @ (rows @ axes)).astype(np.float64))[0].astype(np.float32)
        return cls(axes)

    @property
    def width(self) -> int:
        return int(self.axes.shape[1]) + 1

    def apply(self, rows: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """Each row's coordinates, then the length of what they leave out, rounded well up.

        By Cauchy-Schwarz, the inner product of two such rows is at least that of the originals.
        """
        columns, directions = self.axes.shape
        error = math.sqrt(directions) * (columns + 8) * UNIT
        coordinates = rows @ self.axes
        left_out = (1 + 5 * error) * squares - np.einsum("ij,ij->i", coordinates, coordinates)
        return np.column_stack([coordinates, np.sqrt(left_out + 2.0**-100).astype(np.float32)])

    def pays(self, queries: np.ndarray, sample: np.ndarray, is_product: bool, share: float) -> bool:
        """Try it on a sample: few enough rows must score below the nearest `share` of them."""
        queries = queries[:: max(1, len(queries) // _TRIAL_QUERIES)]
        query_squares, squares = (np.einsum("ij,ij->i", rows, rows) for rows in (queries, sample))
        starts = 0 if is_product else squares / 2
        scores = starts - queries @ sample.T
        bounds = starts - self.apply(queries, query_squares) @ self.apply(sample, squares).T
        rank = min(len(sample) - 1, 1 + int(share * len(sample)))
        survivors = np.mean(bounds <= np.partition(scores, rank, axis=1)[:, [rank]])
        return bool(self.width / len(self.axes) + _COST_OF_A_SURVIVOR * survivors < 0.8)

    def grouping(self, rows: np.ndarray, size: int) -> np.ndarray:
        """An order in which each run of `size` rows is alike, from cuts across the main axes."""
        coordinates = rows @ self.axes[:, :8]

        def ordered(members: np.ndarray) -> np.ndarray:
            if len(members) <= size:
                return members
            values = coordinates[members]
            members = members[np.argsort(values[:, np.ptp(values, axis=0).argmax()])]
            half = size * -(-len(members) // (2 * size))
            return np.concatenate([ordered(members[:half]), ordered(members[half:])])

        return ordered(np.arange(len(rows)))
