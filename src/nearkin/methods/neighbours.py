"""The result of a search, and its file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nearkin.common.files import write_arrays


@dataclass(frozen=True)
class Neighbours:
    """For each query, the nearest rows of the data set, nearest first."""

    distances: np.ndarray
    rows: np.ndarray

    @classmethod
    def blank(cls, queries: int, depth: int) -> Neighbours:
        return cls(np.empty((queries, depth)), np.empty((queries, depth), np.int32))

    def take(self, queries: np.ndarray | slice) -> Neighbours:
        return Neighbours(self.distances[queries], self.rows[queries])

    def put(self, queries: np.ndarray | slice, found: Neighbours) -> None:
        self.distances[queries], self.rows[queries] = found.distances, found.rows

    def without(self, own_rows: np.ndarray) -> Neighbours:
        """One neighbour fewer: each query's own row, or the farthest if duplicates crowd it out."""
        is_own = self.rows == own_rows[:, None]
        is_own[:, -1] |= ~is_own.any(axis=1)
        shape = (len(own_rows), self.rows.shape[1] - 1)
        return Neighbours(self.distances[~is_own].reshape(shape), self.rows[~is_own].reshape(shape))


def tie_order(rows: int, ties: str, seed: int) -> np.ndarray:
    """The order in which rows at equal distance are taken. More rows do not reorder these."""
    if ties == "first":
        return np.arange(rows)
    return np.argsort(np.random.default_rng([seed, 2]).random(rows))


def save_neighbours(path: Path, searches: Mapping[str, Neighbours]) -> None:
    write_arrays(
        path,
        {
            f"{name}/{part}": array
            for name, found in searches.items()
            for part, array in vars(found).items()
        },
    )


def open_neighbours(shards: Sequence[Path], name: str) -> Neighbours:
    """One search, joined from its shards."""
    distances, rows = [], []
    for path in shards:
        with np.load(path) as archive:
            distances.append(archive[f"{name}/distances"])
            rows.append(archive[f"{name}/rows"])
    return Neighbours(np.concatenate(distances), np.concatenate(rows))
