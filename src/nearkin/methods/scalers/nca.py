"""The step `nca`: a learnt distance, as a few trained maps side by side."""

from dataclasses import fields

import numpy as np

from nearkin.methods.scalers.basic import Training
from nearkin.methods.scalers.encoding import Encoded
from nearkin.methods.scalers.ramps import Ramps

# These bound the cost, whatever the data's size. Maps that stop early leave steps for another.
_STEPS, _FEWEST_STEPS, _MOST_MAPS = 500, 100, 4
_MOST_ROWS, _MOST_CELLS = 30_000, 8_000_000
_FEWEST_ROWS = 6
_CELLS_AT_ONCE = 200_000


def fit_nca(training: Training) -> np.ndarray:
    # Here, so that planning and the other steps need no Numba.
    from nearkin.engine.kernels.nca_map import Inputs
    from nearkin.engine.kernels.nca_steps import Examples
    from nearkin.methods.scalers.nca_training import first_map, set_aside, train

    assert training.target is not None
    rng = np.random.default_rng([training.seed, 7])
    most = min(_MOST_ROWS, max(2000, _MOST_CELLS // max(1, training.width)))
    chosen = np.sort(rng.permutation(training.rows)[:most])
    chosen = np.resize(chosen, max(len(chosen), _FEWEST_ROWS))
    rows, target = training.take(chosen), training.target[chosen]
    ramps = Ramps.fit(rows, training.numeric)
    expanded, owners = ramps.expand(rows), ramps.owners(training.indicator_owners)
    centre = expanded.means().astype(np.float32)
    if not (are_classes := target.dtype.kind in "iu"):
        target = (target - target.mean()) / (target.std() or 1)
    inputs = Inputs(*expanded, centre)
    examples = Examples(inputs, owners, target.astype(np.float32), are_classes)
    learnt: list[tuple[np.ndarray, ...]] = []
    steps = _STEPS
    while steps >= _FEWEST_STEPS and len(learnt) < _MOST_MAPS:
        held, kept = set_aside(len(chosen), rng)
        first = first_map(expanded.follows(kept, target), owners, ramps.is_ramp(len(owners)), rng)
        (weights, gates, biases, mixing), used = train(examples, first, held, kept, steps, rng)
        learnt, steps = [*learnt, (weights * gates[owners, None], biases, mixing)], steps - used
    return _packed([*vars(ramps).values(), centre, *map(np.ravel, zip(*learnt, strict=True))])


def apply_nca(learnt: np.ndarray, rows: Encoded) -> None:
    from nearkin.engine.kernels.nca_map import AXES, HIDDEN, Inputs, Map, place_rows
    from nearkin.methods.scalers.nca_training import empty_layers

    *own, centre, weights, biases, mixing = _unpacked(learnt)
    by_name = dict(zip((field.name for field in fields(Ramps)), own, strict=True))
    positions = {name: by_name[name].astype(int) for name in ("column", "flagged", "words")}
    ramps, count = Ramps(**by_name | positions), len(biases) // HIDDEN
    parts = (part.astype(np.float32).reshape(count, -1) for part in (weights, biases, mixing))
    # The weights are kept with their gates applied, so all inputs share one open gate.
    gates, owners = np.ones(1, np.float32), np.zeros(len(centre), np.int64)
    maps = [Map(w.reshape(len(centre), -1), gates, b, m) for w, b, m in zip(*parts, strict=True)]
    places = np.empty((len(rows.dense), count, AXES))
    size = int(np.clip(_CELLS_AT_ONCE // max(1, rows.dense.shape[1]), 256, 8192))
    for block in (slice(start, start + size) for start in range(0, len(places), size)):
        inputs = Inputs(*ramps.expand(rows.take(block)), centre.astype(np.float32))
        layers = empty_layers(inputs, len(inputs.scores))
        for number, one in enumerate(maps):
            place_rows(inputs, np.arange(len(inputs.scores)), one, owners, layers)
            places[block, number] = layers.places / np.float32(count**0.5)
    rows.dense, rows.sparse, rows.indicators = places.reshape(-1, count * AXES), None, 0


def _packed(arrays: list[np.ndarray]) -> np.ndarray:
    """A step keeps one array: here the number of parts, their lengths, and then the parts."""
    return np.concatenate([[len(arrays)], list(map(len, arrays)), *arrays], dtype=float)


def _unpacked(packed: np.ndarray) -> list[np.ndarray]:
    first = 1 + int(packed[0])
    return np.split(packed[first:], packed[1 : first - 1].astype(int).cumsum())
