"""The exact parts of k-means on dense rows, in float64. Every CPU does the same sums in one order.

A cluster's `pull` is the sum of its rows' offsets from its centroid: unlike a sum of the rows, it
keeps its precision far from the origin. The column after them counts the rows, and the last row of
`pulls` adds up how far the inertia has fallen.
"""

import numpy as np

from nearkin.engine.kernels.block import EXACT_LANES, below, greater, lesser, where
from nearkin.engine.kernels.compiler import entry, inlined
from nearkin.engine.kernels.memory import EIGHT, eight_zeros, line_of, load_eight, store, zeros
from nearkin.engine.kernels.metric import SQUARE
from nearkin.engine.kernels.tiles import PAIR, Stored, Tile, fill_from, pair_sums

Array = np.ndarray


@entry
def measure(stored: Stored, tile: Tile, points: Array, distances: Array, first: int) -> None:
    """Write the squared distance from each point to each row into `distances[:, first:]`."""
    for start in range(0, len(stored.rows), EXACT_LANES):
        fill_from(stored, tile, start, len(stored.rows))
        for point in range(0, len(points), PAIR):
            sums = pair_sums(np.int64(SQUARE), 2.0, tile.values, points, point)
            for line in range(min(PAIR, len(points) - point)):
                store(
                    distances,
                    (point + line) * distances.shape[1] + first + start,
                    line_of(sums, line),
                )


@entry
def nearest_two(
    stored: Stored, tile: Tile, centroids: Array, labels: Array, near: Array, far: Array
) -> None:
    """Each row's nearest centroid, and its squared distances to that and to the runner-up."""
    for start in range(0, len(stored.rows), EXACT_LANES):
        count = fill_from(stored, tile, start, len(stored.rows))
        label = zeros(near, 1)
        nearest = second = label + np.inf
        for cluster in range(0, len(centroids), PAIR):
            sums = pair_sums(np.int64(SQUARE), 2.0, tile.values, centroids, cluster)
            for line in range(min(PAIR, len(centroids) - cluster)):
                distance = line_of(sums, line)
                label = where(below(distance, nearest), cluster + line, label)
                second = lesser(second, greater(distance, nearest))
                nearest = lesser(distance, nearest)
        store(near, start, nearest)
        store(far, start, second)
        store(tile.sums, 0, label)
        for lane in range(count):
            labels[np.uint64(start + lane)] = tile.sums[0, lane]


@inlined
def add_row(
    rows: Array, row: int, cluster: int, sign: float, centroids: Array, pulls: Array
) -> None:
    """Add a row to a cluster, or with a `sign` of −1 take it away."""
    (k, width), stride = centroids.shape, pulls.shape[1]
    own, in_eights, squares = cluster * stride, width - width % EIGHT, eight_zeros()
    for column in range(0, in_eights, EIGHT):
        gap = load_eight(rows, row * width + column)
        gap = gap - load_eight(centroids, cluster * width + column)
        store(pulls, own + column, load_eight(pulls, own + column) + gap * sign)
        squares = squares + gap * gap
    if in_eights:
        store(pulls, k * stride, load_eight(pulls, k * stride) - squares * sign)
    at, to, rest = np.uint64(row), np.uint64(cluster), 0.0
    for left in range(np.uint64(in_eights), np.uint64(width)):
        offset = rows[at, left] - centroids[to, left]
        pulls[to, left] += offset * sign
        rest += offset * offset
    pulls[np.uint64(k), np.uint64(width)] -= rest * sign
    pulls[to, np.uint64(width)] += sign


@entry
def add_rows(rows: Array, centroids: Array, labels: Array, pulls: Array) -> None:
    for row in range(len(rows)):
        add_row(rows, row, np.int64(labels[row]), 1.0, centroids, pulls)


@entry
def settle(pulls: Array, width: int, history: Array, done: int) -> bool:
    """After an assignment, bring `history[done]` to its inertia. False if a cluster is empty."""
    k, none_empty = len(pulls) - 1, True
    for column in range(width + 1):
        history[done] -= pulls[k, column]
        pulls[k, column] = 0
    for cluster in range(k):
        none_empty &= pulls[cluster, width] > 0
    return none_empty


@entry
def move(centroids: Array, pulls: Array, history: Array, done: int, tolerance: float) -> bool:
    """Finish an iteration: move each centroid to its rows' mean, and say whether to go on.

    `history[done]` gets the inertia before the move, and the next entry the inertia after it.
    """
    k, width = centroids.shape
    none_empty = settle(pulls, width, history, done)
    inertia = history[done]
    for cluster in range(k):
        size = pulls[cluster, width]
        for column in range(width if size else 0):
            mean = centroids[cluster, column] + pulls[cluster, column] / size
            step = mean - centroids[cluster, column]
            inertia -= size * step * step
            pulls[cluster, column] -= size * step
            centroids[cluster, column] = mean
    history[done + 1] = inertia
    if done and tolerance and history[done - 1] - history[done] < tolerance * history[done]:
        return False
    return none_empty
