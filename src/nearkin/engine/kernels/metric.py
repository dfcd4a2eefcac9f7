"""The definition of each distance: a term per column, summed in column order, then finished."""

import math
from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.compiler import kernel

# Kernels that allocate nothing skip reference counting, which would dominate their inner loops.
entry = kernel(_nrt=False, no_cfunc_wrapper=True)
helper = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
inlined = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)

# Minkowski has three kinds beyond p = 1 and 2: p = 3, p a multiple of ½, and any other p.
EUCLIDEAN, COSINE, MANHATTAN, CANBERRA, INNER_PRODUCT, CUBIC, HALVES, ANY_POWER = range(8)
ROOTED = (CUBIC, HALVES, ANY_POWER)
BY_PRODUCT = (EUCLIDEAN, COSINE, INNER_PRODUCT)  # an inner product can estimate these


class Metric(NamedTuple):
    kind: int
    power: float  # scaling the rows by c scales the sum by c ** power
    rounding: float  # a bound on the relative rounding error of a sum


@inlined
def power_by_halves(gap: Any, power: float) -> Any:
    """`gap ** power`, for a number or a block, and far quicker than the general function."""
    result = gap if power == int(power) else math.sqrt(gap)
    for _ in range(int(power - 0.5)):
        result = result * gap
    return result


@inlined
def term(metric: Metric, x: float, y: float) -> float:
    """One column's part of the sum. It is 0 for two zeros, so sparse rows can skip those."""
    gap = abs(x - y)
    if metric.kind in (EUCLIDEAN, COSINE):
        return gap * gap
    if metric.kind == MANHATTAN:
        return gap
    if metric.kind == CUBIC:
        return gap * gap * gap
    if metric.kind == CANBERRA:
        return gap / (abs(x) + abs(y)) if gap else 0.0
    if metric.kind == INNER_PRODUCT:
        return -x * y
    if metric.kind == HALVES:
        return power_by_halves(gap, metric.power)
    return gap**metric.power


@inlined
def finish(metric: Metric, total: float) -> Any:
    """The distance for a sum of terms."""
    if total != total:  # an overflow: rank it first, so that the caller reports it
        return -np.inf
    if metric.kind == EUCLIDEAN:
        return np.sqrt(total)
    if metric.kind == COSINE:  # unrelated rows tie at 1, instead of being ordered by rounding
        return 1.0 if abs(total / 2 - 1) <= metric.rounding else total / 2
    if metric.kind in ROOTED:
        return total ** (1 / metric.power)
    return total


@inlined
def largest_sum(metric: Metric, distance: float) -> float:
    """Every sum that finishes at `distance` or less is below this."""
    if distance == -np.inf:
        return distance
    if metric.kind == EUCLIDEAN:
        total = distance * distance
    elif metric.kind == COSINE:
        total = 2 * distance
    elif metric.kind in ROOTED:
        total = distance**metric.power
    else:
        total = distance
    return total + abs(total) * (2 * metric.rounding + 1e-12 * (1 + metric.power)) + 1e-300


@entry
def normalise(values: np.ndarray, starts: np.ndarray, blank: np.ndarray) -> None:
    """Bring each row, `values[starts[i]:starts[i + 1]]`, to length 1, or mark it as all zeros."""
    for position in range(len(blank)):
        row = values[starts[position] : starts[position + 1]]
        for rescue in (2.0**700, 1.0):
            total = 0.0
            for column in range(len(row)):
                total += row[column] * row[column]
            if 1e-280 < total < np.inf:
                break
            # The squares overflowed or underflowed; a power of two keeps the direction.
            factor = rescue if total < 1 else 1 / rescue
            for column in range(len(row)):
                row[column] *= factor
        blank[position] = total == 0
        length = np.sqrt(total) if total else 1.0
        for column in range(len(row)):
            row[column] /= length
