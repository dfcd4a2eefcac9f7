"""Training one map, so that a softmax vote of a row's neighbours predicts its target.

This is neighbourhood components analysis (Goldberger and others, 2004) on batches of rows, with a
hidden layer beside the linear map and a gate on each input column. The kernels make the steps.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from nearkin.common.threads import stop_if_abandoned
from nearkin.engine.arrays import aligned
from nearkin.engine.kernels.block import LANES
from nearkin.engine.kernels.nca_map import AXES, HIDDEN, UNITS, Inputs, Layers, Map, place_rows
from nearkin.engine.kernels.nca_steps import Adam, Examples, Votes, descend, vote

_MANY_ROWS, _BATCH, _LARGE_BATCH = 8000, 256, 512
_MOST_HELD, _MOST_VOTERS = 600, 1024


def empty_layers(inputs: Inputs, rows: int) -> Layers:
    count, numeric = len(inputs.centre), inputs.scores.shape[1]
    shapes = (count, UNITS), (count, UNITS), (rows, numeric), (rows, UNITS), (rows, AXES)
    return Layers(*(aligned(shape, np.float32, np.empty) for shape in shapes))


def empty_votes(rows: int, asked: int, voters: int) -> Votes:
    panels = -(-rows // LANES)
    by_row = [(panels * LANES,)] * 3
    shapes = (panels, AXES, LANES), (-(-asked // LANES), voters, LANES), (AXES + 1, LANES)
    return Votes(*(aligned(shape, np.float32) for shape in (*by_row, *shapes, (rows, UNITS))))


def first_map(
    follows: np.ndarray, owners: np.ndarray, is_ramp: np.ndarray, rng: np.random.Generator
) -> Map:
    """Random and nearly linear, with each gate as open as its column `follows` the target."""
    gates = np.full(owners.max() + 1, 1e-12)
    np.maximum.at(gates, owners, follows)
    sizes = np.where(is_ramp, 0.2, 1.2) / np.sqrt(len(gates))
    weights = rng.normal(size=(len(sizes), UNITS)) * sizes[:, None]
    weights[:, :AXES] /= np.sqrt(AXES)
    mixing = rng.normal(size=HIDDEN * AXES) * 0.3 / np.sqrt(HIDDEN * AXES)
    parts = weights, np.sqrt(gates / gates.mean()), np.zeros(HIDDEN), mixing
    return Map(*(part.astype(np.float32) for part in parts))


def set_aside(count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The rows that say when to stop, a sixth of them, and those that are trained on."""
    return np.split(rng.permutation(count), [min(max(1, count // 6), _MOST_HELD)])


def _batches(rows: np.ndarray, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        yield from rng.permutation(rows)[: len(rows) // size * size].reshape(-1, size)


class _Loss:
    """How badly the training rows answer those that were set aside."""

    def __init__(self, examples: Examples, held: np.ndarray, rows: np.ndarray) -> None:
        self.examples, self.held, self.rows = examples, held, np.append(held, rows[:_MOST_VOTERS])
        self.layers = empty_layers(examples.inputs, len(self.rows))
        self.votes = empty_votes(len(self.rows), len(held), len(self.rows) - len(held))

    def __call__(self, now: Map) -> float:
        examples, asked = self.examples, len(self.held)
        place_rows(examples.inputs, self.rows, now, examples.owners, self.layers)
        vote(examples, self.rows, asked, asked, self.layers.places, self.votes)
        answers = self.votes.answers[:asked]
        if examples.are_classes:
            return float(-np.log(answers + 0.01).mean())
        return float(np.square(answers - examples.targets[self.held]).mean())


def train(
    examples: Examples,
    first: Map,
    held: np.ndarray,
    rows: np.ndarray,
    most_steps: int,
    rng: np.random.Generator,
) -> tuple[Map, int]:
    """The map that did best on the rows `held`, which it never saw; and the steps made."""
    size = min(len(rows), _BATCH if len(examples.targets) < _MANY_ROWS else _LARGE_BATCH)
    adam = Adam(*(Map(*(aligned(part.shape, np.float32) for part in first)) for _ in range(5)))
    for own, part in zip(adam.now, first, strict=True):
        own[:] = part
    room = empty_layers(examples.inputs, size), empty_votes(size, size, size)
    batches, loss_of = _batches(rows, size, rng), _Loss(examples, held, rows)
    best, best_loss, best_step, step = first, np.inf, 0, 0
    while step + (count := 10 if step < 100 else 25) <= most_steps:
        stop_if_abandoned()
        descend(examples, np.array(list(islice(batches, count))), step, adam, *room)
        step += count
        if (loss := loss_of(adam.average)) < best_loss:
            best, best_loss, best_step = Map(*map(np.copy, adam.average)), loss, step
        elif step > 1.4 * best_step + 20:
            break
    return best, step
