"""The definition of each distance: a term per column, summed in column order, then finished."""

import math
from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import share
from nearkin.engine.kernels.compiler import entry, inlined

SQUARE, GAP, SHARE, PRODUCT, CUBE, HALVES, POWER = range(7)

# By the name in a distance's record: the term's number, and its power. Scaling the rows by c scales
# the term by c ** power. The user's p replaces the power of "power".
TERMS = {
    "square": (SQUARE, 2.0),
    "gap": (GAP, 1.0),
    "share": (SHARE, 0.0),
    "product": (PRODUCT, 2.0),
    "power": (POWER, 1.0),
}


class Metric(NamedTuple):
    term: int
    power: float
    root: float = 1.0
    unit_rows: bool = False
    rounding: float = 0.0  # a bound on the relative rounding error of a sum


@inlined
def term(kind: int, power: float, x: Any, y: Any) -> Any:
    """One column's part of the sum, for two numbers or two blocks."""
    if kind == SQUARE:
        return (x - y) * (x - y)
    gap = abs(x - y)
    if kind == GAP:
        return gap
    if kind == CUBE:
        return gap * gap * gap
    if kind == SHARE:
        return share(gap, abs(x) + abs(y))
    if kind == PRODUCT:
        return -x * y
    if kind == HALVES:  # the power is a multiple of ½, so this is far quicker than `**`
        result = gap if power == int(power) else math.sqrt(gap)
        for _ in range(int(power - 0.5)):
            result = result * gap
        return result
    if kind == POWER:
        return gap**power
    raise NotImplementedError("This kind of term has no branch in kernels/metric.py.")


@inlined
def finish(metric: Metric, total: float) -> Any:
    """The distance for a sum of terms."""
    if total != total:  # an overflow: rank it first, so that the caller reports it
        return -np.inf
    if metric.unit_rows:  # unrelated rows tie at 1, instead of being ordered by rounding
        total = 1.0 if abs(total / 2 - 1) <= metric.rounding else total / 2
    if metric.root == 2:
        return np.sqrt(total)
    return total if metric.root == 1 else total ** (1 / metric.root)


@inlined
def largest_sum(metric: Metric, distance: float) -> float:
    """Every sum that finishes at `distance` or less is below this."""
    if distance == -np.inf:
        return distance
    total = distance * distance if metric.root == 2 else distance
    if metric.root != 1 and metric.root != 2:
        total = distance**metric.root
    if metric.unit_rows:
        total *= 2
    return total + abs(total) * (2 * metric.rounding + 1e-12 * (1 + metric.root)) + 1e-300


@entry
def largest_sums(metric: Metric, heaps: np.ndarray, out: np.ndarray) -> None:
    """For each heap of distances, the sum that a row must stay below to join it."""
    for query in range(len(heaps)):
        out[query] = largest_sum(metric, heaps[query, 0])


@entry
def finish_sums(metric: Metric, sums: np.ndarray) -> None:
    for place in range(len(sums)):
        sums[place] = finish(metric, sums[place])


@entry
def find_lengths(values: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    """For each row, `values[starts[i]:starts[i + 1]]`, a factor and its length times that factor.

    The factor is 1, unless the squares would overflow or underflow. A row of zeros has length 0.
    """
    for row in range(len(out)):
        factor = total = 1.0
        for _ in range(2):
            out[row, 0], total = factor, 0.0
            for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                value = values[place] * factor
                total += value * value
            if 1e-280 < total < np.inf:
                break
            factor = 2.0**700 if total < 1 else 2.0**-700
        out[row, 1] = math.sqrt(total)


@entry
def divide_by_lengths(values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> None:
    for row in range(len(lengths)):
        factor, length = lengths[row, 0], lengths[row, 1] if lengths[row, 1] else 1.0
        for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            values[place] = values[place] * factor / length
