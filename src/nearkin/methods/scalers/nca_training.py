"""Training one map, so that a softmax vote of a row's neighbours predicts its target.

This is neighbourhood components analysis (Goldberger and others, 2004) on batches of rows, with a
hidden layer beside the linear map and a gate on each input column. All of it is float32.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

AXES, _HIDDEN = 16, 48
_MANY_ROWS, _BATCH, _LARGE_BATCH = 8000, 256, 512
_RATE, _GATE_RATE = 0.005, 0.03  # Adam's
_PRIOR = 1.0  # the weights' penalty, against the loss summed over the rows
_MOST_HELD, _MOST_VOTERS = 600, 1024
_CLOSEST, _FARTHEST = 0.01, 3600  # squared distances; beyond them a gradient or a vote blows up


class Map(NamedTuple):
    weights: np.ndarray  # inputs × (the axes, then the hidden units)
    gates: np.ndarray  # one for each input column
    biases: np.ndarray
    mixing: np.ndarray  # hidden units × axes

    def gated(self, owners: np.ndarray) -> np.ndarray:
        return np.asarray(self.weights * self.gates[owners, None])


def place(
    sums: np.ndarray, biases: np.ndarray, mixing: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rows' places and their hidden units, from their inputs times the gated weights."""
    hidden = np.maximum(sums[:, AXES:] + biases, 0)
    return sums[:, :AXES] + hidden @ mixing, hidden


def _with_ones(rows: np.ndarray) -> np.ndarray:
    return np.hstack([rows, np.ones_like(rows[:, :1])])


def _closeness(queries: np.ndarray, voters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distances between places, and exp(−distance)."""
    own, others = (np.square(side).sum(axis=1, keepdims=True) for side in (queries, voters))
    left = _with_ones(np.hstack([-2 * queries, own + _CLOSEST]))
    distances = left @ np.hstack([_with_ones(voters), others]).T
    np.sqrt(np.clip(distances, _CLOSEST, _FARTHEST, out=distances), out=distances)
    closeness = np.negative(distances)
    return distances, np.exp(closeness, out=closeness)


@dataclass(frozen=True)
class Examples:
    inputs: np.ndarray  # centred
    owners: np.ndarray  # the input column of each
    is_ramp: np.ndarray
    targets: np.ndarray  # an indicator for each class, or one standardised amount
    are_classes: bool

    def gradient(self, now: Map, batch: np.ndarray) -> Map:
        """Of the mean loss, when each row of the batch is predicted by the others."""
        inputs, targets = self.inputs[batch], self.targets[batch]
        places, hidden = place(inputs @ now.gated(self.owners), now.biases, now.mixing)
        distances, pulls = _closeness(places, places)
        np.fill_diagonal(pulls, 0)
        votes = pulls @ (targets_and_ones := _with_ones(targets))
        totals, answers = votes[:, -1:], votes[:, :-1] / votes[:, -1:]
        by_answer = -targets / (answers + 0.003) if self.are_classes else 2 * (answers - targets)
        by_vote = np.hstack([-by_answer, (by_answer * answers).sum(axis=1, keepdims=True)])
        pulls *= (by_vote / (totals * len(batch))) @ targets_and_ones.T
        pulls /= distances
        sums = pulls @ (extended := _with_ones(places)) + pulls.T @ extended
        by_place = sums[:, -1:] * places - sums[:, :-1]
        by_hidden = (by_place @ now.mixing.T) * (hidden > 0)
        by_gated = inputs.T @ np.hstack([by_place, by_hidden])
        by_gate = np.bincount(self.owners, np.einsum("ij,ij->i", by_gated, now.weights))
        return Map(
            by_gated * now.gates[self.owners, None],
            by_gate.astype(inputs.dtype),
            by_hidden.sum(axis=0),
            hidden.T @ by_place,
        )

    def loss(self, now: Map, held: np.ndarray, voters: np.ndarray) -> float:
        sums = self.inputs[np.append(held, voters)] @ now.gated(self.owners)
        places = np.vsplit(place(sums, now.biases, now.mixing)[0], [len(held)])
        votes = _closeness(*places)[1] @ _with_ones(self.targets[voters])
        answers, targets = votes[:, :-1] / votes[:, -1:], self.targets[held]
        if self.are_classes:
            return float(-np.log((answers * targets).sum(axis=1) + 0.01).mean())
        return float(np.square(answers - targets).mean())

    def first_map(self, rows: np.ndarray, rng: np.random.Generator) -> Map:
        """Random and nearly linear, with each column's gate as open as it follows the target."""
        inputs, targets = self.inputs[rows], self.targets[rows] - self.targets[rows].mean(axis=0)
        follows = np.square(inputs.T @ targets).sum(axis=1) / (np.square(inputs).sum(axis=0) + 1e-9)
        gates = np.full(self.owners.max() + 1, 1e-12)
        np.maximum.at(gates, self.owners, follows)
        sizes = np.where(self.is_ramp, 0.2, 1.2) / np.sqrt(len(gates))
        weights = rng.normal(size=(len(sizes), AXES + _HIDDEN)) * sizes[:, None]
        weights[:, :AXES] /= np.sqrt(AXES)
        mixing = rng.normal(size=(_HIDDEN, AXES)) * 0.3 / np.sqrt(_HIDDEN * AXES)
        parts = weights, np.sqrt(gates / gates.mean()), np.zeros(_HIDDEN), mixing
        return Map(*(part.astype(self.inputs.dtype) for part in parts))


def train(examples: Examples, most_steps: int, rng: np.random.Generator) -> tuple[Map, int]:
    """The map that did best on a sixth of the rows, which it never saw; and the steps made."""
    count = len(examples.inputs)
    held, rows = np.split(rng.permutation(count), [min(max(1, count // 6), _MOST_HELD)])
    size = min(len(rows), _BATCH if count < _MANY_ROWS else _LARGE_BATCH)
    now = examples.first_map(rows, rng)
    means, squares, average = (Map(*map(np.zeros_like, now)) for _ in range(3))
    rates = _RATE * (100 / len(now.weights)) ** 0.5, _GATE_RATE, _RATE, _RATE
    best, best_loss, best_step, waiting = now, np.inf, 0, rows[:0]
    for step in range(1, most_steps + 1):
        waiting = waiting if len(waiting) >= size else rng.permutation(rows)
        gradient, waiting = examples.gradient(now, waiting[:size]), waiting[size:]
        unbiased = (1 - 0.98**step) ** 0.5 / (1 - 0.9**step)
        for rate, value, slope, mean, square, recent in zip(
            rates, now, gradient, means, squares, average, strict=True
        ):
            slope += _PRIOR / count * value
            mean += 0.1 * (slope - mean)
            sizes = slope * slope
            if value is now.weights:  # one step size for each input, so that no axis is special
                sizes = sizes.mean(axis=1, keepdims=True)
            square += 0.02 * (sizes - square)
            value -= rate * unbiased * mean / (np.sqrt(square) + 1e-8)
            recent += max(0.05, 4 / (step + 3)) * (value - recent)  # steadier than the last value
        if step % (10 if step < 100 else 25) == 0:
            loss = examples.loss(average, held, rows[:_MOST_VOTERS])
            if loss < best_loss:
                best, best_loss, best_step = Map(*map(np.copy, average)), loss, step
            elif step > 1.4 * best_step + 20:
                break
    return best, step
