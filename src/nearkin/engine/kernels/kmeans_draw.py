"""Drawing rows by weight, which k-means++ does for every centroid."""

import numpy as np

from nearkin.engine.kernels.block import add_up
from nearkin.engine.kernels.compiler import entry, inlined
from nearkin.engine.kernels.memory import EIGHT, eight_zeros, load_eight

_RUN = 256  # rows passed over at a time, by a sum that vectorises


@inlined
def _total(weights: np.ndarray) -> float:
    """In eight lanes on every CPU, so that all of them draw the same rows."""
    totals, in_eights = eight_zeros(), len(weights) - len(weights) % EIGHT
    for row in range(0, in_eights, EIGHT):
        totals = totals + load_eight(weights, row)
    total = add_up(totals)
    for row in range(in_eights, len(weights)):
        total += weights[row]
    return total


@entry
def rows_at_shares(weights: np.ndarray, shares: np.ndarray, rows: np.ndarray) -> bool:
    """The row at each rising share, above 0, of the total weight. False if there is no weight."""
    total, passed, row = _total(weights), 0.0, 0
    for position in range(len(shares)):
        target = shares[position] * total
        while row + _RUN < len(weights):
            run = _total(weights[row : row + _RUN])
            if passed + run >= target:
                break
            passed, row = passed + run, row + _RUN
        while row + 1 < len(weights) and passed + weights[row] < target:
            passed, row = passed + weights[row], row + 1
        found = row
        while found and weights[found] == 0:  # rounding may overshoot the last row with weight
            found -= 1
        rows[position] = found
    return total > 0
