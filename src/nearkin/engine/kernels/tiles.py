"""Exact sums. Rows are copied to a tile, a float64 panel, and measured from two queries at once."""

from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import EXACT_LANES, below_or_nan, first_lane
from nearkin.engine.kernels.compiler import entry, helper, inlined
from nearkin.engine.kernels.heap import NO_ROW, offer
from nearkin.engine.kernels.memory import EIGHT, down, load, prefetch, store, turn_square, zeros
from nearkin.engine.kernels.metric import SQUARE, Metric, finish, largest_sum, term

PAIR = 2
_COLUMNS_IN_CACHE = 1024  # of a tile that is used only once


class Stored(NamedTuple):
    """Rows that are read where they lie, as float64, float32 or uint8."""

    rows: np.ndarray
    lengths: np.ndarray  # from `find_lengths`, if they are still to be brought to length 1


class Tile(NamedTuple):
    """Scratch space."""

    values: np.ndarray  # (columns, lanes)
    rows: np.ndarray  # the row in each lane
    sums: np.ndarray  # (PAIR, lanes)


@helper
def fill(stored: Stored, tile: Tile, count: int, first: int, width: int, in_order: bool) -> None:
    """Copy `width` columns, from `first` on, of the first `count` of `tile.rows`.

    The other lanes keep what they held.
    """
    matrix, values, rows = stored.rows, tile.values, tile.rows
    for lane in range(count, EXACT_LANES):
        rows[lane] = rows[0]
    for lane in range(0, count, EIGHT):
        for column in range(0, width - EIGHT + 1, EIGHT):
            turn_square(matrix, rows, values, lane, column, first)
            if in_order:  # the CPU foresees one stream of reads far better than eight
                prefetch(matrix, (rows[lane] + 2 * EIGHT) * width + EIGHT * column, EIGHT * EIGHT)
        if width > EIGHT and width % EIGHT:
            turn_square(matrix, rows, values, lane, width - EIGHT, first)
    if width < EIGHT:
        for column in range(width):
            for lane in range(count):
                values[column, lane] = matrix[np.uint64(rows[lane]), first + column]
    if len(stored.lengths):
        for lane in range(EXACT_LANES):
            factor, length = stored.lengths[rows[lane], 0], stored.lengths[rows[lane], 1]
            tile.sums[0, lane], tile.sums[1, lane] = factor * (lane < count), length + (length == 0)
            values[width, lane], values[width + 1, lane] = 0, length == 0
        factors, lengths = load(tile.sums, 0, 1), load(tile.sums, EXACT_LANES, 1)
        for start in range(0, width * EXACT_LANES, EXACT_LANES):
            store(values, start, load(values, start, 1) * factors / lengths)


@inlined
def fill_from(stored: Stored, tile: Tile, first: int, end: int) -> int:
    """Copy the rows from `first` on, and give their count."""
    count = min(EXACT_LANES, end - first)
    for lane in range(count):
        tile.rows[lane] = first + lane
    fill(stored, tile, count, np.int64(0), stored.rows.shape[1], np.bool_(True))
    return count


@inlined
def pair_sums(kind: int, power: float, panel: np.ndarray, others: np.ndarray, row: int) -> Any:
    """The sums from each lane of the panel to `others[row]` and the next, in column order."""
    total = zeros(panel, PAIR)
    for column in range(len(panel)):
        lanes = load(panel, column * panel.shape[1], 1)
        total = total + term(kind, power, down(others, row, column, PAIR), lanes)
    return total


@helper
def measure_tile(metric: Metric, tile: Tile, queries: np.ndarray, query: int) -> None:
    """Fill `tile.sums`. The commonest term gets a loop of its own, with no branch in it."""
    if metric.term == SQUARE:
        store(tile.sums, 0, pair_sums(np.int64(SQUARE), 2.0, tile.values, queries, query))
    else:
        store(tile.sums, 0, pair_sums(metric.term, metric.power, tile.values, queries, query))


@entry
def measure_all(
    metric: Metric,
    queries: np.ndarray,
    stored: Stored,
    tile: Tile,
    begin: int,
    end: int,
    first: int,
    out: np.ndarray,
) -> None:
    """Write the distances to the rows from `begin` to `end`. Row 0 has column `first` of `out`."""
    for start in range(begin, end, EXACT_LANES):
        count = fill_from(stored, tile, start, end)
        for query in range(len(queries)):
            if query % PAIR == 0:
                measure_tile(metric, tile, queries, query)
            sums, line = tile.sums[query % PAIR], out[query, first + start :]
            for lane in range(count):
                line[lane] = finish(metric, sums[lane])


@entry
def search_all(
    metric: Metric,
    queries: np.ndarray,
    stored: Stored,
    tile: Tile,
    begin: int,
    end: int,
    first: int,
    limits: np.ndarray,
    all_distances: np.ndarray,
    all_indices: np.ndarray,
) -> None:
    """Offer those rows, numbered from `first`, to heaps that hold only earlier ones.

    A sum at or above its query's limit is passed over. The limits start as NaN, which none is.
    """
    keeps_order = metric.root == 1 or metric.root == 2  # a general root need not
    for start in range(begin, end, EXACT_LANES):
        count = fill_from(stored, tile, start, end)
        for query in range(len(queries)):
            side, limit = query % PAIR, limits[query]
            if side == 0:
                measure_tile(metric, tile, queries, query)
            lanes = below_or_nan(load(tile.sums, side * EXACT_LANES, 1), limit) & (1 << count) - 1
            while lanes:
                lane = first_lane(lanes)
                lanes &= lanes - 1
                total, distances = tile.sums[side, lane], all_distances[query]
                if total >= limit:
                    continue
                indices, row = all_indices[query], first + start + lane
                # A later row loses a tie, so it must beat even a sum that was turned down.
                if offer(distances, indices, finish(metric, total), row) or not keeps_order:
                    total = np.nan if indices[0] == NO_ROW else largest_sum(metric, distances[0])
                if not limit < total:
                    limits[query] = limit = total


@entry
def measure_listed(
    metric: Metric,
    queries: np.ndarray,
    stored: Stored,
    tile: Tile,
    rows: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For query i, the sums to `rows[starts[i]:starts[i + 1]]`."""
    width = stored.rows.shape[1]
    ahead = min(width, 64) if stored.rows.size > 2**17 else 0  # a small matrix is in cache
    for query in range(len(queries)):
        for start in range(starts[query], starts[query + 1], EXACT_LANES):
            count = min(EXACT_LANES, starts[query + 1] - start)
            for lane in range(count):
                tile.rows[lane] = rows[start + lane]
            if ahead:
                for place in range(start + count, min(start + count + EXACT_LANES, len(rows))):
                    prefetch(stored.rows, rows[place] * width, ahead)
            total = zeros(tile.values, 1)
            for first in range(0, width, _COLUMNS_IN_CACHE):
                columns = min(_COLUMNS_IN_CACHE, width - first)
                fill(stored, tile, count, first, columns, np.bool_(False))
                for column in range(
                    columns if first + columns < width else len(tile.values) - first
                ):
                    x = down(queries, query, first + column, 1)
                    y = load(tile.values, column * EXACT_LANES, 1)
                    total = total + term(metric.term, metric.power, x, y)
            store(tile.sums, 0, total)
            for lane in range(count):
                sums[start + lane] = tile.sums[0, lane]
