"""Lloyd's assignment through the search's scores: the rows are queries, the centroids references.

Most rows have one centroid that can be the nearest, and are never read. The rest are measured.
"""

import math
from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.block import (
    LANES,
    add_up,
    below,
    differing,
    first_lane,
    greater,
    lane_count,
    least,
    lesser,
    multiply_add,
    where,
)
from nearkin.engine.kernels.compiler import entry, helper
from nearkin.engine.kernels.kmeans_dense import add_row, move
from nearkin.engine.kernels.memory import (
    EIGHT,
    align_stack,
    eight_zeros,
    load,
    load_eight,
    prefetch,
    store,
    zeros,
)
from nearkin.engine.kernels.rounding import ERROR, SQUARED, TINY, UNIT, round_rows
from nearkin.engine.kernels.scores import ROWS, BytePanels, Rounded, byte_scores, product_scores
from nearkin.engine.kernels.tiles import Stored

Array = np.ndarray


class FloatPanels(NamedTuple):
    """The nearest centroid scores at most `gain` times the lowest, plus the row's addition."""

    values: Array
    gain: float
    additions: Array


class Work(NamedTuple):
    """The state of some rows in one run, and scratch space."""

    rows: Array  # all of them, as are the labels
    labels: Array
    pulls: Array
    scores: Array  # (centroids, lanes)
    spare: Array
    clusters: Array  # those that may be the nearest for some lane
    lanes: Array  # for each of them, which
    pairs: Array  # of a cluster and a lane, to be measured
    found: Array  # each lane's label
    sums: Array  # (2, lanes): the lowest two
    measured: Array  # one number: the pairs so far


@helper
def _decide(work: Work, centroids: Array, base: int, listed: int, doubtful: int) -> None:
    """Measure the doubtful rows. A quick sum along the row settles all but ties in rounding."""
    rows, width, lanes = work.rows, centroids.shape[1], doubtful
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        work.sums[0, lane] = work.sums[1, lane] = np.inf
    for in_eights in (width - width % EIGHT, 0):
        count = np.uint64(0)  # listing the pairs first lets the CPU overlap their sums
        for place in range(listed):
            lanes = work.lanes[place] & doubtful
            while lanes:
                work.pairs[count] = work.clusters[place] * LANES + first_lane(lanes)
                lanes, count = lanes & lanes - 1, count + np.uint64(1)
        work.measured[0] += count
        for pair in range(count):
            cluster, lane = np.int64(work.pairs[pair] // LANES), np.int64(work.pairs[pair] % LANES)
            row, totals = base + lane, eight_zeros()
            for column in range(0, in_eights, EIGHT):
                gaps = load_eight(rows, row * width + column)
                gaps = gaps - load_eight(centroids, cluster * width + column)
                totals = multiply_add(gaps, gaps, totals)
            total, lowest = add_up(totals), work.sums[0, lane]
            for column in range(in_eights, width):
                gap = rows[row, column] - centroids[cluster, column]
                total += gap * gap
            work.found[lane] = cluster if total < lowest else work.found[lane]
            work.sums[1, lane] = min(work.sums[1, lane], max(total, lowest))
            work.sums[0, lane] = min(total, lowest)
        lanes, doubtful = doubtful if in_eights else 0, 0
        while lanes:
            lane = first_lane(lanes)
            lanes &= lanes - 1
            if work.sums[1, lane] <= work.sums[0, lane] * (1 + width * 2.0**-50) + 1e-300:
                doubtful |= 1 << lane
                work.sums[0, lane] = np.inf
        if not doubtful:
            return


@entry
def reassign(
    floats: FloatPanels | None,
    coded: BytePanels | None,
    centroids: Array,
    rounded: Rounded,
    work: Work,
    begin: int,
    end: int,
) -> int:
    """Give each of these rows its nearest centroid, and count those that move.

    One of `floats` and `coded` is None, so that Numba compiles only the other's branches.
    """
    align_stack()
    k, width, moved = len(centroids), centroids.shape[1], 0
    if coded is not None:
        largest_error = error_share = spread = 0.0
        for cluster in range(k):
            error, squared = rounded.facts[cluster, ERROR], rounded.facts[cluster, SQUARED]
            spread = max(spread, 2.01 * (math.sqrt(squared) + error))
            largest_error = max(largest_error, error)
            error_share = max(error_share, error / (math.sqrt(squared) + TINY))
    present, listed = 0, np.int64(0)  # a plain 0 would have `_decide` compiled twice
    doubtful = wanted = listed
    blocks = -(-k // ROWS)
    pace = -(-LANES // blocks)
    # A panel is finished after the next is scored, so its rows have time to arrive from memory.
    for base in range(begin, end + LANES, LANES):
        bars = zeros(work.scores, 1) + np.inf
        share = -(-lane_count(wanted) // blocks)  # asking for all at once would stall the CPU
        for cluster in range(0, k if base < end else 0, ROWS):
            for _ in range(min(share, lane_count(wanted))):
                prefetch(work.rows, (base - LANES + first_lane(wanted)) * width, min(width, 256))
                wanted &= wanted - 1
            if floats is not None:
                panel = floats.values[base // LANES]
                scores = product_scores(panel, rounded, cluster, work.spare, pace)
            if coded is not None:
                scores = byte_scores(coded, base, rounded, cluster, pace)
            store(work.scores, cluster * LANES, scores)
            bars = lesser(least(scores), bars)

        last = max(base - LANES, begin)
        if doubtful:
            _decide(work, centroids, last, listed, doubtful)
        changed = differing(load(work.found, 0, 1), load(work.labels, last, 1)) & present
        while changed:
            lane = first_lane(changed)
            changed &= changed - 1
            row = np.uint64(last + lane)
            old, new = np.int64(work.labels[row]), np.int64(work.found[np.uint64(lane)])
            add_row(work.rows, last + lane, new, 1.0, centroids, work.pulls)
            if old >= 0:
                add_row(work.rows, last + lane, old, -1.0, centroids, work.pulls)
            work.labels[row], moved = new, moved + 1
        if base >= end:
            break

        if floats is not None:
            bars = multiply_add(bars, floats.gain, load(floats.additions, base, 1))
        if coded is not None:  # from the coded distance to the best, to one that must beat it
            squares = load(coded.squares, base, 1)
            apart = math.sqrt(greater(bars, 0.0) + squares * (128 * UNIT)) * (1 + 64 * UNIT)
            errors = lesser(
                (math.sqrt(squares) + apart + TINY) * (1.01 * error_share), largest_error
            )
            # A row's own error favours one centroid over another only as far as they lie apart.
            apart, twice = apart + errors, load(coded.errors, base, 1) * 2
            bars = lesser(apart + twice, math.sqrt(apart * apart + twice * spread)) * (
                1 + 16 * UNIT
            )

        present = -1 if end - base >= 64 else (1 << end - base) - 1
        present &= -1 if LANES == 64 else (1 << LANES % 64) - 1
        label = zeros(work.labels, 1)
        listed = seen = doubtful = np.int64(0)
        for cluster in range(k):
            own = bars
            if coded is not None:
                own = (bars + rounded.facts[cluster, ERROR]) * (
                    bars + rounded.facts[cluster, ERROR]
                )
            ruled_out = below(own, load(work.scores, cluster * LANES, 1))
            label, lanes = where(ruled_out, label, cluster), ~ruled_out & present
            work.clusters[np.uint64(listed)], work.lanes[np.uint64(listed)] = cluster, lanes
            listed, seen, doubtful = listed + (lanes != 0), seen | lanes, doubtful | seen & lanes
        store(work.found, 0, label)
        wanted = doubtful | differing(label, load(work.labels, base, 1)) & present
    return moved


@entry
def descend(
    floats: FloatPanels,
    centroids: Array,
    readable: Stored,
    rounding: tuple[Array, Array, float],
    rounded: Rounded,
    work: Work,
    history: Array,
    done: int,
    until: int,
    tolerance: float,
    and_assign: bool,
) -> tuple[int, bool]:
    """Lloyd's loop without a return to Python, which would cost small data more than the work.

    `readable` holds the centroids too. Gives the iterations done, and whether more are wanted.
    `history` has room for one more than the most. `and_assign` assigns the rows after the last.
    """
    (order, centre, factor), is_last = rounding, False
    while is_last or done < until:
        round_rows(readable, order, centre, factor, rounded.values, rounded.facts)
        moved = reassign(floats, None, centroids, rounded, work, np.int64(0), len(work.rows))
        if is_last or not moved:
            return done, False
        done, is_going = done + 1, move(centroids, work.pulls, history, done, tolerance)
        is_last = not is_going or done + 1 == len(history)
        if is_last and not and_assign:
            return done, False
    return done, True
