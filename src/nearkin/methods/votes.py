"""From neighbours to predictions, for every k in one pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nearkin.methods.neighbours import Neighbours

_ROUNDING = 1e-12  # votes this close are tied: 3 × 1/30 must equal 1/10
_ROWS_IN_CACHE = 256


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

    @cached_property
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
        return next(self.each_k(found, split, [weights], [k]))[2]

    def each_k(
        self, found: Neighbours, split: np.ndarray, weightings: Sequence[str], ks: Sequence[int]
    ) -> Iterator[tuple[str, int, Prediction]]:
        """Predictions for each weighting and rising k. Each is valid until the next is drawn."""
        targets, near = self._by_rank(found, split, weightings, ks[-1])
        for weights in weightings:
            add_up = self._elect if self.classes else _average
            running = add_up(targets, WEIGHTS[weights].weigh(near), ks)
            yield from ((weights, k, own) for k, own in zip(ks, running, strict=True))

    def weigh(self, found: Neighbours, split: np.ndarray, weights: str) -> np.ndarray:
        """The neighbours' weights, with a row for each rank."""
        return WEIGHTS[weights].weigh(self._by_rank(found, split, [weights], None)[1])

    def _by_rank(
        self, found: Neighbours, split: np.ndarray, weightings: Sequence[str], k: int | None
    ) -> tuple[np.ndarray, Near]:
        """A row for each rank, so that adding one neighbour touches contiguous memory."""
        distances, rows = (_turned(side[:, :k]) for side in (found.distances, found.rows))
        targets, sizes = self.target.take(rows), None
        if any(WEIGHTS[name].by_class for name in weightings) and self.class_sizes is not None:
            sizes = self.class_sizes[split, targets]
        return targets, Near(distances, self.temperature, sizes)

    def _elect(
        self, labels: np.ndarray, weight: np.ndarray, ks: Sequence[int]
    ) -> Iterator[Prediction]:
        votes, queries = np.zeros((self.classes, labels.shape[1])), np.arange(labels.shape[1])
        for begin, k in pairwise([0, *ks]):
            for rank in range(begin, k):
                np.add.at(
                    votes.ravel(), labels[rank] * np.intp(len(queries)) + queries, weight[rank]
                )
            yield Prediction(self._winners(votes, labels[:k]), votes.T)

    def _winners(self, votes: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """`votes` has a row for each class."""
        running, tallies = np.arange(self.classes, dtype=labels.dtype)[:, None], votes
        if self.classes > len(labels):  # only a neighbour's class can win
            running, tallies = labels, np.take_along_axis(votes, labels, axis=0)
        enough = tallies.max(axis=0) * (1 - _ROUNDING)
        is_top = tallies >= enough
        winners = np.where(is_top, running, self.classes).min(axis=0)
        if self.ties != "first":
            tied = np.flatnonzero((is_top & (running != winners)).any(axis=0))
            nearest = (votes[labels[:, tied], tied] >= enough[tied]).argmax(axis=0)
            winners[tied] = labels[nearest, tied]
        return np.asarray(winners)


def _turned(matrix: np.ndarray) -> np.ndarray:
    """The transpose, copied in blocks that stay in the cache."""
    turned = np.empty(matrix.shape[::-1], matrix.dtype)
    for start in range(0, len(matrix), _ROWS_IN_CACHE):
        turned[:, start : start + _ROWS_IN_CACHE] = matrix[start : start + _ROWS_IN_CACHE].T
    return turned


def _average(values: np.ndarray, weight: np.ndarray, ks: Sequence[int]) -> Iterator[Prediction]:
    total, total_weight = np.zeros((2, values.shape[1]))
    for begin, k in pairwise([0, *ks]):
        for rank in range(begin, k):
            total += weight[rank] * values[rank]
            total_weight += weight[rank]
        yield Prediction(total / total_weight)
