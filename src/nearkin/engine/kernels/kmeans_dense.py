"""The k-means step on dense rows, in float64 by direct differences.

`tiles[t, column, lane]` holds row `t * LANES + lane`, so one instruction serves many rows. Arrays
with an entry per row are padded to whole tiles. A cluster's `pull` is the sum of its rows' offsets
from its centroid: unlike a sum of the rows, it keeps its precision far from the origin.
"""

from typing import Any

import numpy as np

from nearkin.engine.kernels.block import first_lane
from nearkin.engine.kernels.compiler import kernel
from nearkin.engine.kernels.kmeans_lanes import (
    LANES,
    SQUARE,
    differing,
    load,
    spread,
    store,
    turn_square,
    where_less,
)

Array = np.ndarray

_SLACK = 1e-9  # widens the bounds by far more than their rounding error


@kernel(_nrt=False, forceinline=True)
def _distances_to_two(tiles: Array, tile: int, points: Array, one: int, other: int) -> Any:
    """Two points at a time, so that each load of the tile serves both."""
    width = points.shape[1]
    to_one = to_other = spread(0.0)
    for column in range(width):
        values = load(tiles, (tile * width + column) * LANES)
        gap = values - spread(points[one, column])
        to_one = to_one + gap * gap
        gap = values - spread(points[other, column])
        to_other = to_other + gap * gap
    return to_one, to_other


@kernel(_nrt=False, forceinline=True)
def _rank(label: Any, near: Any, far: Any, cluster: int, distance: Any) -> Any:
    loser = where_less(distance, near, near, distance)
    return (
        where_less(distance, near, spread(cluster), label),
        where_less(distance, near, distance, near),
        where_less(loser, far, loser, far),
    )


@kernel(_nrt=False, forceinline=True)
def _nearest_two(tiles: Array, tile: int, centroids: Array) -> Any:
    """Each row's nearest centroid, and its squared distances to that and to the runner-up."""
    label, near, far = spread(0.0), spread(np.inf), spread(np.inf)
    for one in range(0, len(centroids), 2):
        other = min(one + 1, len(centroids) - 1)
        to_one, to_other = _distances_to_two(tiles, tile, centroids, one, other)
        label, near, far = _rank(label, near, far, one, to_one)
        if other != one:
            label, near, far = _rank(label, near, far, other, to_other)
    return label, near, far


@kernel(forceinline=True, fastmath={"reassoc"})
def _add_loosely(total: float, term: float) -> float:
    """An addition that may be reordered, so that a sum of them vectorises."""
    return total + term


@kernel(_nrt=False, forceinline=True)
def _transfer(row: Array, old: int, new: int, centroids: Array, pulls: Array) -> float:
    """Move a row between clusters, and return how far the inertia falls. `old` may be -1."""
    width = centroids.shape[1]
    pulls[new, width] += 1  # the last column counts the rows
    fall = 0.0
    for column in range(width):
        gap = row[column] - centroids[new, column]
        pulls[new, column] += gap
        fall = _add_loosely(fall, -gap * gap)
    if old >= 0:
        pulls[old, width] -= 1
        for column in range(width):
            gap = row[column] - centroids[old, column]
            pulls[old, column] -= gap
            fall = _add_loosely(fall, gap * gap)
    return fall


@kernel(_nrt=False)
def _fill_tile(features: Array, rows: Array, tile: Array) -> None:
    width = features.shape[1]
    in_squares = width - width % SQUARE
    for lane in range(0, LANES, SQUARE):
        for column in range(0, in_squares, SQUARE):
            turn_square(features, rows, tile, lane, column)
    for column in range(in_squares, width):
        for lane in range(LANES):
            tile[column, lane] = features[rows[lane], column]


@kernel(_nrt=False)
def fill_tiles(features: Array, tiles: Array, rows: Array) -> None:
    """The last row also fills the spare lanes. `rows` is room for one tile's row numbers."""
    for tile in range(len(tiles)):
        for lane in range(LANES):
            rows[lane] = min(tile * LANES + lane, len(features) - 1)
        _fill_tile(features, rows, tiles[tile])


@kernel(_nrt=False)
def measure(tiles: Array, points: Array, distances: Array, start: int) -> None:
    """Write the squared distance from each point to each row into `distances[:, start:]`."""
    for tile in range(len(tiles)):
        for one in range(0, len(points), 2):
            other = min(one + 1, len(points) - 1)
            to_one, to_other = _distances_to_two(tiles, tile, points, one, other)
            store(distances, one * distances.shape[1] + start + tile * LANES, to_one)
            store(distances, other * distances.shape[1] + start + tile * LANES, to_other)


@kernel(_nrt=False)
def nearest_two(tiles: Array, centroids: Array, labels: Array, near: Array, far: Array) -> None:
    for tile in range(len(tiles)):
        label, nearest, second = _nearest_two(tiles, tile, centroids)
        store(labels, tile * LANES, label)
        store(near, tile * LANES, nearest)
        store(far, tile * LANES, second)


@kernel(_nrt=False)
def reassign(
    tiles: Array, rows: int, centroids: Array, labels: Array, pulls: Array, found: Array
) -> tuple[int, float]:
    """Give each row its nearest centroid. Returns the rows moved and the fall in inertia."""
    moved, fall = 0, 0.0
    for tile in range(len(tiles)):
        start = tile * LANES
        label, _, _ = _nearest_two(tiles, tile, centroids)
        changed = differing(label, load(labels, start)) & ((1 << min(LANES, rows - start)) - 1)
        if changed:
            store(found, 0, label)
        while changed:
            lane = first_lane(changed)
            changed &= changed - 1
            fall += _transfer(
                tiles[tile, :, lane], labels[start + lane], found[lane], centroids, pulls
            )
            labels[start + lane] = found[lane]
            moved += 1
    return moved, fall


@kernel(_nrt=False)
def reassign_doubtful(
    features: Array,
    centroids: Array,
    shifts: Array,
    labels: Array,
    margins: Array,
    pulls: Array,
    tile: Array,
    chosen: Array,
    found: Array,
) -> tuple[int, float]:
    """`reassign` for wide rows, which reads only those whose centroid may have changed.

    A row's margin is a lower bound on how much farther the runner-up is than its own centroid
    (Hamerly's bounds). `shifts` holds, for each cluster, the most that the last move took off it.
    """
    moved, fall, count = 0, 0.0, 0
    for row in range(len(features)):
        margins[row] -= shifts[labels[row]] * (1 + _SLACK)
        if margins[row] <= 0:
            chosen[count] = row
            count += 1
        if count == LANES or (count and row == len(features) - 1):
            _fill_tile(features, chosen, tile[0])
            label, near, far = _nearest_two(tile, 0, centroids)
            store(found, 0, label)
            store(found, LANES, near)
            store(found, 2 * LANES, far)
            for lane in range(count):
                at, new = chosen[lane], int(found[0, lane])
                margins[at] = np.sqrt(found[2, lane]) * (1 - _SLACK) - np.sqrt(found[1, lane])
                if new != labels[at]:
                    fall += _transfer(features[at], labels[at], new, centroids, pulls)
                    labels[at] = new
                    moved += 1
            count = 0
    return moved, fall


@kernel(_nrt=False)
def move(
    centroids: Array, pulls: Array, history: Array, done: int, fall: float, tolerance: float
) -> bool:
    """Finish an iteration: move each centroid to its rows' mean, and say whether to go on.

    `history[done]` gets the inertia before the move, and the next entry the inertia after it.
    """
    k, width = centroids.shape
    history[done] -= fall
    history[done + 1] = history[done]
    none_empty = True
    for cluster in range(k):
        size = pulls[cluster, width]
        if size == 0:
            none_empty = False
            continue
        for column in range(width):
            mean = centroids[cluster, column] + pulls[cluster, column] / size
            step = mean - centroids[cluster, column]
            history[done + 1] -= size * step * step
            pulls[cluster, column] -= size * step
            centroids[cluster, column] = mean
    if done and tolerance and history[done - 1] - history[done] < tolerance * history[done]:
        return False
    return none_empty


@kernel(_nrt=False)
def descend(
    tiles: Array,
    rows: int,
    centroids: Array,
    labels: Array,
    pulls: Array,
    found: Array,
    history: Array,
    tolerance: float,
) -> int:
    """Lloyd's loop without a return to Python, which would cost small data more than the work."""
    for done in range(len(history) - 1):
        moved, fall = reassign(tiles, rows, centroids, labels, pulls, found)
        if not moved:
            return done
        if not move(centroids, pulls, history, done, fall, tolerance):
            return done + 1
    return len(history) - 1


@kernel(_nrt=False)
def add_rows(tiles: Array, centroids: Array, labels: Array, pulls: Array) -> None:
    for row in range(len(labels)):
        _transfer(tiles[row // LANES, :, row % LANES], np.int32(-1), labels[row], centroids, pulls)
