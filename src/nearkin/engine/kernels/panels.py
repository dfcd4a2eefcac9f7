"""Exact distances from panels of queries to every reference."""

from typing import Any

import numpy as np

from nearkin.engine.kernels.block import (
    ROWS,
    across,
    down,
    first_lane,
    lanes_below,
    share,
    store,
    zeros,
)
from nearkin.engine.kernels.heap import offer
from nearkin.engine.kernels.metric import (
    CANBERRA,
    COSINE,
    CUBIC,
    EUCLIDEAN,
    HALVES,
    INNER_PRODUCT,
    MANHATTAN,
    ROOTED,
    Metric,
    entry,
    finish,
    helper,
    largest_sum,
    power_by_halves,
)


@helper
def block_sums(
    kind: int, panel: np.ndarray, references: np.ndarray, row: int, out: np.ndarray
) -> Any:
    """The sums of `metric.term` for the references from `row` on, added in the same order."""
    total = zeros(panel)
    if kind in (EUCLIDEAN, COSINE):
        for column in range(len(panel)):
            gap = across(panel, column) - down(references, row, column)
            total = total + gap * gap
    elif kind == MANHATTAN:
        for column in range(len(panel)):
            total = total + abs(across(panel, column) - down(references, row, column))
    elif kind == CUBIC:
        for column in range(len(panel)):
            gap = abs(across(panel, column) - down(references, row, column))
            total = total + gap * gap * gap
    elif kind == CANBERRA:
        for column in range(len(panel)):
            x, y = across(panel, column), down(references, row, column)
            total = total + share(abs(x - y), abs(x) + abs(y))
    elif kind == INNER_PRODUCT:
        for column in range(len(panel)):
            total = total - across(panel, column) * down(references, row, column)
    store(out, total)
    return total


@helper
def any_block_sums(
    metric: Metric, panel: np.ndarray, references: np.ndarray, row: int, out: np.ndarray
) -> Any:
    """Halves need more registers than there are, which would slow the loops of `block_sums`."""
    if metric.kind != HALVES:
        return block_sums(metric.kind, panel, references, row, out)
    total = zeros(panel)
    for column in range(len(panel)):
        gap = abs(across(panel, column) - down(references, row, column))
        total = total + power_by_halves(gap, metric.power)
    store(out, total)
    return total


@entry
def search_panels(
    metric: Metric,
    panels: np.ndarray,
    references: np.ndarray,
    first: int,
    sums: np.ndarray,
    limits: np.ndarray,
    all_distances: np.ndarray,
    all_indices: np.ndarray,
) -> None:
    """Offer each heap the references, numbered from `first`. `sums` and `limits` are scratch."""
    for position in range(len(panels)):
        panel, base = panels[position], position * len(limits)
        for lane in range(len(limits)):
            limits[lane] = np.inf if base + lane < len(all_distances) else -np.inf
        for row in range(0, len(references), ROWS):
            lanes = lanes_below(any_block_sums(metric, panel, references, row, sums), limits)
            while lanes:
                lane = first_lane(lanes)
                lanes &= lanes - 1
                distances, indices = all_distances[base + lane], all_indices[base + lane]
                for place in range(min(ROWS, len(references) - row)):
                    total = sums[place, lane]
                    if total >= limits[lane]:
                        continue
                    is_kept = offer(distances, indices, finish(metric, total), first + row + place)
                    # A later row loses a tie, so it must beat even a sum that was turned down;
                    # but a general root, unlike a square root, need not keep sums in order.
                    if is_kept or metric.kind in ROOTED:
                        total = largest_sum(metric, distances[0])
                    limits[lane] = min(limits[lane], total)


@entry
def measure_panels(
    metric: Metric,
    panels: np.ndarray,
    references: np.ndarray,
    first: int,
    sums: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill the columns of `out` from `first` on."""
    for position in range(len(panels)):
        base = position * sums.shape[1]
        for row in range(0, len(references), ROWS):
            any_block_sums(metric, panels[position], references, row, sums)
            for lane in range(min(sums.shape[1], len(out) - base)):
                for place in range(min(ROWS, len(references) - row)):
                    out[base + lane, first + row + place] = finish(metric, sums[place, lane])
