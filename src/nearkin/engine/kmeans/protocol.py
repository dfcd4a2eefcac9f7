"""What k-means needs from its rows, whether they are dense or sparse."""

from typing import Any, NamedTuple, Protocol

import numpy as np


class Assignment(NamedTuple):
    labels: np.ndarray  # the nearest centroid; a tie goes to the lower one
    near: np.ndarray  # the squared distance to it
    far: np.ndarray  # the squared distance to the runner-up


class Descended(NamedTuple):
    centroids: np.ndarray
    history: list[float]  # the inertia before each iteration
    inertia: float | None = None  # after the last, to ten digits, if no cluster is then empty


class Points(Protocol):
    width: int
    filled: Any  # an index of the rows that can keep a cluster alive

    def __len__(self) -> int: ...

    def take(self, rows: np.ndarray) -> np.ndarray:
        """These rows, in the form of centroids."""

    def subset(self, rows: np.ndarray) -> "Points": ...

    def distances(self, centroids: np.ndarray, threads: int = 1) -> np.ndarray:
        """Squared distances, centroids × rows."""

    def distances_within(self) -> np.ndarray:
        """Squared distances, rows × rows."""

    def assign(self, centroids: np.ndarray, threads: int = 1) -> Assignment: ...

    def pull(self, centroids: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each cluster's mean, in which its centroid counts as `weights` rows."""

    def descend(
        self,
        centroids: np.ndarray,
        iterations: int,
        tolerance: float,
        threads: int = 1,
        and_cost: bool = False,
    ) -> Descended:
        """Lloyd's iterations. `and_cost` asks for the last inertia too, where that comes cheaply.

        They end early when no row moves, a cluster is empty, or the inertia falls by less than
        the share `tolerance`.
        """
