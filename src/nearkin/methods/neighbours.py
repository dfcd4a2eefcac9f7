"""The result of a search, and its file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.files import write_arrays
from nearkin.common.progress import track

# Progress is reported between blocks of queries. A block may cost a pass over the references.
_LEAST_BLOCK, _REFERENCES_PER_QUERY = 10_000, 8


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


def search_in_blocks(
    nearest: Callable[[Any, int], Any], queries: Any, rows: np.ndarray, depth: int
) -> Neighbours:
    """`nearest` searches references that are the data set's `rows`."""
    found = Neighbours.blank(queries.shape[0], depth)
    size = max(_LEAST_BLOCK, len(rows) // _REFERENCES_PER_QUERY)
    for start in track(range(0, queries.shape[0], size), "blocks of queries"):
        block = slice(start, start + size)
        distances, positions = nearest(queries[block], depth)
        found.put(block, Neighbours(distances, rows[positions]))
    return found


def tie_order(rows: int, ties: str, seed: int) -> np.ndarray:
    """The order in which rows at equal distance are taken. More rows do not reorder these."""
    if ties == "first":
        return np.arange(rows)
    return np.argsort(np.random.default_rng([seed, 2]).random(rows))


@dataclass(frozen=True)
class Searches:
    """Several searches of the same queries, by name. Each is read or made when it is asked for."""

    names: Sequence[str]
    find: Callable[[str], Neighbours]

    def save(self, path: Path) -> None:
        parts = ((name, *part) for name in self.names for part in vars(self.find(name)).items())
        write_arrays(path, {f"{name}/{key}": array for name, key, array in parts})

    @classmethod
    def open(cls, shards: Sequence[Path]) -> Searches:
        def joined(key: str) -> np.ndarray:
            with ExitStack() as stack:
                return np.concatenate([stack.enter_context(np.load(p))[key] for p in shards])

        with np.load(shards[0]) as first:
            names = list(dict.fromkeys(key.partition("/")[0] for key in first))
        return cls(names, lambda n: Neighbours(joined(f"{n}/distances"), joined(f"{n}/rows")))
