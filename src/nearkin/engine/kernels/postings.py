"""The sparse scan: an inverted index of a batch of queries estimates every sum.

A sum is that of each row against a zero row, plus an overlap: what their shared columns change.
The index is of the queries, not of the references, so that it stays in cache.
"""

from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import PANEL_BYTES, multiply_add
from nearkin.engine.kernels.compiler import entry, inlined
from nearkin.engine.kernels.memory import load, load_part, prefetch, store, zeros
from nearkin.engine.kernels.merge import Compressed
from nearkin.engine.kernels.metric import PRODUCT, SQUARE, Metric, term
from nearkin.engine.kernels.shortlists import Shortlists, append_below

LINES = 2 if PANEL_BYTES == 256 else 4  # of queries at once, which fills eight registers
STEP, COPIED = 16, 1024  # postings that are copied at once, and that are added at once
RUN = 64  # references that use a group's common columns while those are in the nearest cache


class Batch(NamedTuple):
    """Queries by column, scaled and in the dtype of the scan."""

    columns: np.ndarray  # each one's first posting, their count, and its place in a group or −1
    queries: np.ndarray  # of each posting, with STEP to spare
    values: np.ndarray
    common: np.ndarray  # (groups, slots, queries): the fullest columns, where vectors are quicker
    # The rest is scratch space. All but the copies have a line for each reference of a run.
    overlaps: np.ndarray  # all zeros between runs
    counts: np.ndarray  # of its common columns
    copied_queries: np.ndarray
    copied_values: np.ndarray
    slots: np.ndarray  # where each of those begins in a group
    weights: np.ndarray  # its values in them


@inlined
def _change(metric: Metric, x: Any, y: Any, zero: Any) -> Any:
    kind, power = metric.term, metric.power
    return term(kind, power, x, y) - term(kind, power, x, zero) - term(kind, power, zero, y)


@inlined
def _walk(
    metric: Metric, batch: Batch, references: Compressed, row: int, weight: float, line: int
) -> None:
    """Add up a reference's overlaps in the rare columns, and note its common ones.

    Columns have unpredictable numbers of postings, so these are first copied end to end, a vector
    at a time, and then added in one loop.
    """
    overlaps, slots, weights = batch.overlaps[line], batch.slots[line], batch.weights[line]
    is_product = metric.term == SQUARE or metric.term == PRODUCT
    position, stop = np.uint64(references.starts[row]), np.uint64(references.starts[row + 1])
    found = np.uint64(0)
    while position < stop:
        copied = 0
        while position < stop and copied < COPIED:
            column = references.places[position]
            first, count, slot = (
                batch.columns[column, 0],
                batch.columns[column, 1],
                batch.columns[column, 2],
            )
            y = weight * references.values[position]
            slots[found], weights[found] = slot, y
            found, position, offset = found + np.uint64(slot >= 0), position + np.uint64(1), 0
            while True:
                store(
                    batch.copied_queries,
                    copied + offset,
                    load_part(batch.queries, first + offset, STEP),
                )
                values = load_part(batch.values, first + offset, STEP)
                store(batch.copied_values, copied + offset, values * (y if is_product else 1.0))
                offset += STEP
                if offset >= count:
                    break
            for posting in range(copied, copied + (0 if is_product else count)):
                x = np.float64(batch.copied_values[posting])
                batch.copied_values[posting] = _change(metric, x, y, 0.0)
            copied += count
        for posting in range(copied):
            overlaps[batch.copied_queries[posting]] += batch.copied_values[posting]
    batch.counts[line] = found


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
    groups, slot_count, group_size = batch.common.shape
    for first_place in range(begin, end, RUN):
        for line in range(min(RUN, end - first_place)):
            row, after = order[first_place + line], order[min(first_place + line + 1, end - 1)]
            start, stop = references.starts[after], references.starts[after + 1]
            prefetch(references.places, start, stop - start)
            prefetch(references.values, start, stop - start)
            _walk(metric, batch, references, row, weight, line)

        for group in range(groups):
            base, own = group * group_size, group * slot_count * group_size
            for line in range(min(RUN, end - first_place)):
                overlaps, slots, weights = (
                    batch.overlaps[line],
                    batch.slots[line],
                    batch.weights[line],
                )
                total = load(overlaps, base, LINES) + own_sums[order[first_place + line]]
                store(overlaps, base, zeros(overlaps, LINES))
                for slot in range(batch.counts[line] if is_product else 0):
                    total = multiply_add(
                        load(batch.common, own + slots[slot], LINES), weights[slot], total
                    )
                store(lists.latest, 0, total)
                for start in range(0, group_size, group_size // LINES):
                    if not is_product:
                        part, zero = load(lists.latest, start, 1), zeros(overlaps, 1)
                        for slot in range(batch.counts[line]):
                            lanes = load(batch.common, own + slots[slot] + start, 1)
                            part = part + _change(metric, lanes, zero + weights[slot], zero)
                        store(lists.latest, start, part)
                    append_below(lists, base + start, start, first_place + line)
