"""The step `nca`: a learnt distance, as a few trained maps side by side."""

from dataclasses import fields
from functools import cache
from typing import Any

import numpy as np

from nearkin.methods.scalers.basic import Training
from nearkin.methods.scalers.encoding import Encoded
from nearkin.methods.scalers.nca_training import AXES, Examples, Map, place, train
from nearkin.methods.scalers.ramps import Ramps

# These bound the cost, whatever the data's size. Maps that stop early leave steps for another.
_STEPS, _FEWEST_STEPS, _MOST_MAPS = 500, 100, 4
_MOST_ROWS, _MOST_CELLS = 30_000, 8_000_000
_FEWEST_ROWS = 6
_ROWS_AT_ONCE = 2000


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_blas_thread() -> Any:
    """A context in which sums round alike on any number of cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


def fit_nca(training: Training) -> np.ndarray:
    assert training.target is not None
    rng = np.random.default_rng([training.seed, 7])
    most = min(_MOST_ROWS, max(2000, _MOST_CELLS // max(1, training.width)))
    chosen = np.sort(rng.permutation(training.rows)[:most])
    chosen = np.resize(chosen, max(len(chosen), _FEWEST_ROWS))
    rows, target = training.take(chosen), training.target[chosen]
    ramps = Ramps.fit(rows, training.numeric)
    inputs = np.vstack([ramps.expand(block).astype(np.float32) for block in _blocks(rows)])
    centre, owners = inputs.mean(axis=0, dtype=float), ramps.owners(training.indicator_owners)
    inputs -= centre
    is_ramp = np.zeros(len(owners), bool)
    is_ramp[training.numeric :][: len(ramps.column)] = True
    if are_classes := target.dtype.kind in "iu":
        targets = target[:, None] == np.unique(target)
    else:
        targets = ((target - target.mean()) / (target.std() or 1))[:, None]
    examples = Examples(inputs, owners, is_ramp, targets.astype(np.float32), are_classes)
    maps: list[Map] = []
    steps = _STEPS
    with one_blas_thread():
        while steps >= _FEWEST_STEPS and len(maps) < _MOST_MAPS:
            trained, used = train(examples, steps, rng)
            maps, steps = [*maps, trained], steps - used
    learnt = zip(*((own.gated(owners), own.biases, own.mixing) for own in maps), strict=True)
    return _packed([*vars(ramps).values(), centre, *map(np.ravel, learnt)])


def apply_nca(learnt: np.ndarray, rows: Encoded) -> None:
    *own, centre, weights, biases, mixing = _unpacked(learnt)
    by_name = dict(zip((field.name for field in fields(Ramps)), own, strict=True))
    positions = {name: by_name[name].astype(int) for name in ("column", "flagged", "words")}
    ramps, maps = Ramps(**by_name | positions), (len(weights) // len(centre) - len(biases)) // AXES
    biases = biases.reshape(maps, -1)
    weights, mixing = weights.reshape(maps, len(centre), -1), mixing.reshape(maps, -1, AXES)
    places = []
    for block in _blocks(rows):
        sums = (ramps.expand(block) - centre) @ weights
        places.append(np.hstack([place(*one)[0] for one in zip(sums, biases, mixing, strict=True)]))
    # Rounding to float32 hides that a product's last bits depend on the other rows of its block.
    rows.dense = (np.vstack(places) / np.sqrt(maps)).astype(np.float32).astype(float)
    rows.sparse = None


def _blocks(rows: Encoded) -> list[Encoded]:
    starts = range(0, max(1, len(rows.dense)), _ROWS_AT_ONCE)
    return [rows.take(slice(start, start + _ROWS_AT_ONCE)) for start in starts]


def _packed(arrays: list[np.ndarray]) -> np.ndarray:
    """A step keeps one array: here the number of parts, their lengths, and then the parts."""
    return np.concatenate([[len(arrays)], list(map(len, arrays)), *arrays], dtype=float)


def _unpacked(packed: np.ndarray) -> list[np.ndarray]:
    first = 1 + int(packed[0])
    return np.split(packed[first:], packed[1 : first - 1].astype(int).cumsum())
