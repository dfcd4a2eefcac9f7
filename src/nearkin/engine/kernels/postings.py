"""The sparse scan: an inverted index of a batch of queries estimates every sum.

A sum is that of each row against a zero row, plus an overlap: what their shared columns change.
The index is of the queries, not of the references, so that it stays in cache.
"""

from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import PANEL_BYTES, multiply_add
from nearkin.engine.kernels.compiler import entry, inlined
from nearkin.engine.kernels.memory import load, prefetch, store, zeros
from nearkin.engine.kernels.merge import Compressed
from nearkin.engine.kernels.metric import PRODUCT, SQUARE, Metric, term
from nearkin.engine.kernels.shortlists import Shortlists, append_below

LINES = 2 if PANEL_BYTES == 256 else 4  # of queries at once, which fills eight registers


class Batch(NamedTuple):
    """Queries by column, scaled and in the dtype of the scan."""

    spans: np.ndarray  # a column's begin and end in the next two arrays, or −1 and its slot
    queries: np.ndarray
    values: np.ndarray
    common: np.ndarray  # (groups, slots, queries): the fullest columns, where vectors are quicker
    overlaps: np.ndarray  # scratch, all zeros between rows
    slots: np.ndarray  # scratch: the common columns of one reference
    weights: np.ndarray  # scratch: its values in them


@inlined
def _change(metric: Metric, x: Any, y: Any, zero: Any) -> Any:
    kind, power = metric.term, metric.power
    return term(kind, power, x, y) - term(kind, power, x, zero) - term(kind, power, zero, y)


@entry
def scan_sparse(
    metric: Metric,
    batch: Batch,
    references: Compressed,
    factor: float,
    own_sums: np.ndarray,
    order: np.ndarray,
    lists: Shortlists,
    begin: int,
    end: int,
) -> None:
    """A score is the reference's own sum plus the overlap, for rows scaled by `factor`."""
    is_product = metric.term == SQUARE or metric.term == PRODUCT
    weight = factor * (-2 if metric.term == SQUARE else -1 if is_product else 1)
    overlaps, (groups, slot_count, group_size) = batch.overlaps, batch.common.shape
    for place in range(begin, end):
        row, found = order[place], np.uint64(0)
        if place + 1 < end:
            start, stop = (
                references.starts[order[place + 1]],
                references.starts[order[place + 1] + 1],
            )
            prefetch(references.places, start, stop - start)
            prefetch(references.values, start, stop - start)
        for position in range(
            np.uint64(references.starts[row]), np.uint64(references.starts[row + 1])
        ):
            column = references.places[position]
            first, last = batch.spans[column, 0], batch.spans[column, 1]
            batch.weights[found] = weight * references.values[position]
            y = batch.weights[found]
            if first < 0:
                batch.slots[found] = last
                found += np.uint64(1)
            elif is_product:
                for posting in range(np.uint64(first), np.uint64(last)):
                    overlaps[batch.queries[posting]] += y * batch.values[posting]
            else:
                for posting in range(np.uint64(first), np.uint64(last)):
                    x = np.float64(batch.values[posting])
                    overlaps[batch.queries[posting]] += _change(metric, x, np.float64(y), 0.0)

        for group in range(groups):
            base, nothing = group * group_size, zeros(overlaps, LINES)
            total = load(overlaps, base, LINES)
            store(overlaps, base, nothing)
            lines = group * slot_count * group_size
            if is_product:
                for slot in range(found):
                    x_lanes = load(batch.common, lines + batch.slots[slot] * group_size, LINES)
                    total = multiply_add(x_lanes, batch.weights[slot], total)
            store(lists.latest, 0, total + own_sums[row])
            for start in range(0, group_size, group_size // LINES):
                if not is_product:
                    line, zero = load(lists.latest, start, 1), zeros(overlaps, 1)
                    for slot in range(found):
                        at = lines + batch.slots[slot] * group_size + start
                        y_lanes = zero + batch.weights[slot]
                        line = line + _change(metric, load(batch.common, at, 1), y_lanes, zero)
                    store(lists.latest, start, line)
                append_below(lists, base + start, start, place)
