"""The float32 screen: estimate every sum, and measure only the rows that could be among the best.

For a query, with S the exact sum times `scale`, the caller guarantees of each score that
`abs(score + shift - S) <= relative * S + slack`. Nothing else is assumed of it.
"""

from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import (
    ROWS,
    across,
    add_two_shares,
    down,
    first_lane,
    lanes_below,
    multiply_add,
    store,
    zeros,
)
from nearkin.engine.kernels.compiler import kernel
from nearkin.engine.kernels.metric import (
    BY_PRODUCT,
    CANBERRA,
    Metric,
    entry,
    helper,
    inlined,
    largest_sum,
)
from nearkin.engine.kernels.pairs import offer_rows
from nearkin.engine.kernels.panels import block_sums

RUN = 32 * ROWS  # references are visited in runs of this many
_OPEN = 3e38  # above every score

in_any_order = kernel(_nrt=False, no_cfunc_wrapper=True, fastmath={"reassoc", "contract", "nsz"})


class Queries(NamedTuple):
    exact: np.ndarray
    rounded: np.ndarray
    panels: np.ndarray  # of the rounded rows, or of their projections
    shifts: np.ndarray
    slacks: np.ndarray
    relative: float
    scale: float


class References(NamedTuple):
    exact: np.ndarray
    rounded: np.ndarray  # the last column holds the start value
    scanned: np.ndarray  # the rounded rows, or their projections, whose scores are no higher
    runs: np.ndarray  # the first row of each run, in the order to visit them
    first: int


class Shortlists(NamedTuple):
    """Scratch space, with an entry for each lane."""

    scores: np.ndarray
    rows: np.ndarray
    lengths: np.ndarray
    limits: np.ndarray
    latest: np.ndarray  # the scores of one block


@in_any_order
def round_rows(
    rows: np.ndarray, centre: np.ndarray, factor: float, out: np.ndarray, squares: np.ndarray
) -> None:
    """Centre and scale the rows into the float32 `out`, and give their squared lengths."""
    for row in range(len(rows)):
        total = 0.0
        for column in range(len(centre)):
            value = _centred(rows[row, column], centre[column], factor)
            out[row, column] = value
            total += value * value
        squares[row] = total


@kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, fastmath=False)
def _centred(value: float, centre: float, factor: float) -> float:
    """Apart from its caller, whose freedom to reorder must not reach the subtraction."""
    return (value - centre) * factor


@in_any_order
def product_score(query: np.ndarray, reference: np.ndarray) -> Any:
    total = reference[len(reference) - 1]
    for column in range(len(reference) - 1):
        total += query[column] * reference[column]
    return total


@helper
def canberra_scores(panel: np.ndarray, references: np.ndarray, row: int, out: np.ndarray) -> Any:
    total, last = zeros(panel), len(panel) - 1
    for column in range(0, last, 2):
        x, y = across(panel, column), down(references, row, column)
        next_x, next_y = across(panel, column + 1), down(references, row, column + 1)
        total = add_two_shares(total, x, y, next_x, next_y)
    if len(panel) % 2:  # a column against itself adds nothing
        x, y = across(panel, last), down(references, row, last)
        total = add_two_shares(total, x, y, x, x)
    store(out, total)
    return total


@inlined
def score_limit(queries: Queries, query: int, scaled_sum: float) -> float:
    """A row whose scaled sum is at most this one scores below the limit, even in float32."""
    limit = scaled_sum * (1 + queries.relative) + queries.slacks[query] - queries.shifts[query]
    return min(limit + abs(limit) * 2.0**-22, _OPEN)


@helper
def kth_or_above(scores: np.ndarray, k: int) -> Any:
    """A value that k or a few more scores are within. Bisection, unlike selection, vectorises."""
    low = high = scores[0]
    for place in range(len(scores)):
        low, high = min(low, scores[place]), max(high, scores[place])
    for _ in range(20):
        middle, within = np.float32((low + high) / 2), 0
        for place in range(len(scores)):
            within += scores[place] <= middle
        if within < k:
            low = middle
        else:
            high = middle
            if within <= k + k // 8:
                break
    return high


@helper
def prune(queries: Queries, query: int, lists: Shortlists, lane: int, k: int) -> None:
    """Lower a lane's limit to what its k best scores allow, and drop the rows beyond it."""
    scores, rows = lists.scores[lane, : lists.lengths[lane]], lists.rows[lane]
    if len(scores) <= k:
        return
    highest = kth_or_above(scores, k) + queries.shifts[query] + queries.slacks[query]
    limit = min(lists.limits[lane], score_limit(queries, query, highest / (1 - queries.relative)))
    kept = 0
    for place in range(len(scores)):
        score = scores[place]
        scores[kept], rows[kept] = score, rows[place]
        kept += score < limit
    lists.lengths[lane], lists.limits[lane] = kept, limit


@helper
def scan(
    kind: int, queries: Queries, base: int, references: References, lists: Shortlists, step: int
) -> int:
    """Shortlist rows for one panel from `step` on, until a list is full. Give the next step."""
    panel, scanned = queries.panels[base // len(lists.limits)], references.scanned
    is_projected = len(panel) != references.exact.shape[1]
    most, is_full = lists.scores.shape[1] - ROWS, False
    while step < len(references.runs) * RUN and not is_full:
        row = references.runs[np.uint64(step) // np.uint64(RUN)] + step % RUN
        step += ROWS
        if row >= len(scanned):
            continue
        if kind in BY_PRODUCT:
            block = down(scanned, row, len(panel))
            for column in range(len(panel)):
                block = multiply_add(across(panel, column), down(scanned, row, column), block)
            lanes = lanes_below(block, lists.limits)
            if lanes:
                store(lists.latest, block)
        elif kind == CANBERRA:
            lanes = lanes_below(canberra_scores(panel, scanned, row, lists.latest), lists.limits)
        else:
            lanes = lanes_below(block_sums(kind, panel, scanned, row, lists.latest), lists.limits)
        while lanes:
            lane = first_lane(lanes)
            lanes &= lanes - 1
            length, limit = lists.lengths[lane], lists.limits[lane]
            for place in range(min(ROWS, len(scanned) - row)):
                score = lists.latest[place, lane]
                if is_projected and score < limit:
                    rounded = references.rounded[row + place]
                    score = product_score(queries.rounded[base + lane], rounded)
                lists.scores[lane, length], lists.rows[lane, length] = score, row + place
                length += score < limit
            lists.lengths[lane] = length
            is_full |= length > most
    return step


@entry
def search_screened(
    metric: Metric,
    queries: Queries,
    references: References,
    lists: Shortlists,
    allowances: np.ndarray,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    """Offer each query's shortlist to its heap.

    A query may have its allowance of rows measured. One that needs more is dropped, with a negative
    allowance and a heap that is not to be used.
    """
    k, most = distances.shape[1], lists.scores.shape[1] - ROWS
    for base in range(0, len(distances), len(lists.limits)):
        used = min(len(lists.limits), len(distances) - base)
        for lane in range(len(lists.limits)):
            lists.lengths[lane], lists.limits[lane] = 0, -np.inf
            if lane < used:
                worst = largest_sum(metric, distances[base + lane, 0]) * queries.scale
                lists.limits[lane] = score_limit(queries, base + lane, worst)

        step, active, is_done = np.int64(0), used, False
        while active and not is_done:
            step = scan(metric.kind, queries, base, references, lists, step)
            is_done = step == len(references.runs) * RUN
            for lane in range(used):
                if lists.lengths[lane] <= (0 if is_done else most):
                    continue
                query = base + lane
                prune(queries, query, lists, lane, k)
                if not is_done and lists.lengths[lane] <= (k + most) // 2:
                    continue
                rows = lists.rows[lane, : lists.lengths[lane]]
                heap = distances[query], indices[query]
                offer_rows(
                    metric, queries.exact[query], references.exact, rows, references.first, *heap
                )
                worst = largest_sum(metric, distances[query, 0]) * queries.scale
                limit = min(lists.limits[lane], score_limit(queries, query, worst))
                allowances[query] -= len(rows)
                if allowances[query] < 0 and not is_done:
                    limit, active = -np.inf, active - 1
                else:
                    allowances[query] = max(0, allowances[query])
                lists.lengths[lane], lists.limits[lane] = 0, limit
