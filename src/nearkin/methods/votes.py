"""From neighbours to predictions, for every k in one pass."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nearkin.methods.neighbours import Neighbours

_ROUNDING = 1e-12  # votes this close are tied: 3 × 1/30 must equal 1/10


class Near(NamedTuple):
    """What a weighting may look at. The arrays have a row for each rank."""

    distances: np.ndarray
    temperature: float
    class_sizes: Any  # the training rows of each neighbour's class, if it asks for them


@dataclass(frozen=True)
class Weighting:
    name: str
    title: str  # follows "the nearest rows"
    weigh: Callable[[Near], np.ndarray]
    by_class: bool = False


# Weights are taken relative to the nearest row's, so they cannot overflow or all vanish.
def _inverse(near: Near) -> np.ndarray:
    """Rows at distance 0 get 1, and then all others get 0."""
    distances = near.distances
    return np.divide(distances[0], distances, out=np.ones_like(distances), where=distances > 0)


def _softmax(near: Near) -> np.ndarray:
    return np.exp((near.distances[0] - near.distances) / near.temperature)


WEIGHTS = {
    weighting.name: weighting
    for weighting in (
        Weighting("uniform", "with equal weight", lambda near: np.ones_like(near.distances)),
        Weighting("inverse", "weighted by 1/distance", _inverse),
        Weighting("inverse_square", "weighted by 1/distance²", lambda near: _inverse(near) ** 2),
        Weighting(
            "balanced", "weighted by 1/class size", lambda near: 1 / near.class_sizes, by_class=True
        ),
        Weighting("softmax", "weighted by a softmax of distance", _softmax),
    )
}


@dataclass(frozen=True)
class Prediction:
    predicted: np.ndarray
    votes: np.ndarray | None = None  # queries × classes

    @property
    def shares(self) -> np.ndarray:
        assert self.votes is not None
        return np.asarray(self.votes / self.votes.sum(axis=1, keepdims=True))

    def columns(self, classes: list[str]) -> dict[str, np.ndarray]:
        """As table columns, with classes written as they were typed."""
        if not classes:
            return {"predicted": self.predicted}
        shares = {f"share_{name}": s for name, s in zip(classes, self.shares.T, strict=True)}
        return {"predicted": np.array(classes, object)[self.predicted], **shares}

    def take(self, rows: np.ndarray) -> Prediction:
        return Prediction(self.predicted[rows], None if self.votes is None else self.votes[rows])


@dataclass(frozen=True)
class Voter:
    target: np.ndarray
    classes: int  # 0 for regression
    ties: str
    temperature: float
    class_sizes: np.ndarray | None = None  # splits × classes, for balanced weights

    def predict(self, found: Neighbours, split: np.ndarray, weights: str, k: int) -> Prediction:
        return next(self.each_k(found, split, weights, [k]))[1]

    def each_k(
        self, found: Neighbours, split: np.ndarray, weights: str, ks: Collection[int]
    ) -> Iterator[tuple[int, Prediction]]:
        """Predictions for rising k. Each is valid until the next is drawn."""
        targets, weight = self.weigh(found, split, weights, max(ks))
        running = self._elect(targets, weight) if self.classes else _average(targets, weight)
        return ((k, prediction) for k, prediction in enumerate(running, 1) if k in ks)

    def weigh(
        self, found: Neighbours, split: np.ndarray, weights: str, k: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The targets and the weights of the k nearest."""
        # A row for each rank, so that adding one neighbour touches contiguous memory.
        distances = np.ascontiguousarray(found.distances[:, :k].T)
        targets = np.ascontiguousarray(self.target[found.rows[:, :k].T])
        sizes = None
        if WEIGHTS[weights].by_class and self.class_sizes is not None:
            sizes = self.class_sizes[split, targets]
        weight = WEIGHTS[weights].weigh(Near(distances, self.temperature, sizes))
        return targets, weight

    def _elect(self, labels: np.ndarray, weight: np.ndarray) -> Iterator[Prediction]:
        """Votes only grow, so each neighbour's class need only be compared with the leader."""
        queries = labels.shape[1]
        cells = labels + np.arange(queries) * self.classes
        precedence = labels if self.ties == "first" else _first_ranks(cells, queries * self.classes)
        votes = np.zeros(queries * self.classes)
        leader, leader_precedence, most = labels[0].copy(), precedence[0].copy(), np.zeros(queries)
        for rank, cell in enumerate(cells):
            votes[cell] = tally = votes[cell] + weight[rank]
            wins_ties = precedence[rank] < leader_precedence
            overtakes = np.flatnonzero(tally > most * (1 + _ROUNDING - 2 * _ROUNDING * wins_ties))
            leader[overtakes] = labels[rank, overtakes]
            leader_precedence[overtakes] = precedence[rank, overtakes]
            np.maximum(most, tally, out=most)
            yield Prediction(leader, votes.reshape(queries, self.classes))


def _first_ranks(cells: np.ndarray, cell_count: int) -> np.ndarray:
    """For each neighbour, the rank of the nearest neighbour of its class."""
    first = np.empty(cell_count, np.int16)
    for rank in reversed(range(len(cells))):
        first[cells[rank]] = rank
    return np.asarray(first[cells])


def _average(values: np.ndarray, weight: np.ndarray) -> Iterator[Prediction]:
    total, total_weight = np.zeros((2, values.shape[1]))
    for value, share in zip(values, weight, strict=True):
        total += share * value
        total_weight += share
        yield Prediction(total / total_weight)
