"""Whether the rows thin out between neighbouring clusters.

k-means draws boundaries through anything. A real one lies in a valley: along the line between two
centroids, fewer rows lie in the middle than at either end. No single hump shows that, whatever its
shape.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from nearkin.cluster.trial import CLEAR, FEWEST_ROWS, Valleys
from nearkin.engine.kmeans.points import Points

Boundary = tuple[int, int, float]  # two clusters, and the depth of the valley between them

_NEIGHBOURS = 3  # tried for each cluster, beside those that keep all the clusters linked
_FACING = 0.5  # two clusters are neighbours when this share of each faces the other
_DEPTH = 0.95  # a middle denser than this share of the end is flat, however many rows say so
_FEW_ROWS, _HALVINGS = 2000, 4  # few rows are halved in several ways, lest luck decide
_NEXT_TO_NONE = 1e-9
_FINE_STEP = 0.01  # in deviations; rows measured this finely are seldom equal by chance
_WIDENING = 2  # the most times that a step of a scale exceeds the next
_WIDEST_STEP = 3  # in deviations; a column that is nearly constant must not drown the others

# Windows on the line, whose ends are at 0 and 1. The first of each is the plain test. The others
# find a valley that is off centre, or wide beside a tight cluster, at a price for having looked.
_MIDDLES = np.array([[0.33, 0.67], [0.2, 0.45], [0.55, 0.8], [0.2, 0.8]])
_END_REACHES = np.array([0.17, 0.07, 0.02])
_PRICE_OF_LOOKING = 0.8


def _excess(end: np.ndarray, middle: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The binomial test, as a signed z, that the end holds more than `share` of both windows."""
    total = np.maximum(end + middle, _NEXT_TO_NONE)
    deviance = sum(
        count * np.log(np.maximum(count, _NEXT_TO_NONE) / (total * expected))
        for count, expected in ((end, share), (middle, 1 - share))
    )
    return np.sign(end - total * share) * np.sqrt(2 * np.maximum(deviance, 0))


def valley_depth(positions: np.ndarray, copies: int = 1) -> float:
    """The evidence that rows at these positions are sparser between 0 and 1 than at both."""
    positions = np.sort(positions)
    ends = np.array([0, 1])[:, None, None]
    at_ends = positions.searchsorted(ends + _END_REACHES[:, None]) - positions.searchsorted(
        ends - _END_REACHES[:, None]
    )
    in_middles = np.diff(positions.searchsorted(_MIDDLES))[:, 0]
    end_widths = 2 * _END_REACHES[:, None]
    shares = end_widths / (end_widths + _DEPTH * np.diff(_MIDDLES)[:, 0])
    evidence = _excess(at_ends / copies, in_middles / copies, shares)  # end × reach × middle
    plain, best = evidence[:, 0, 0].min(), evidence.max(axis=1).min(axis=0).max()
    return float(max(plain, best - _PRICE_OF_LOOKING) if plain > 0 else plain)


def _between(centroids: np.ndarray) -> np.ndarray:
    return np.array([np.square(centroids - centroid).sum(axis=1) for centroid in centroids])


def _spanning_pairs(between: np.ndarray) -> set[tuple[int, int]]:
    """The shortest links that join all the centroids (Prim's algorithm)."""
    pairs, outside = set(), np.arange(1, len(between))
    nearest_inside = np.zeros(len(between), int)
    while len(outside):
        new = int(outside[between[outside, nearest_inside[outside]].argmin()])
        old = int(nearest_inside[new])
        pairs.add((min(old, new), max(old, new)))
        outside = outside[outside != new]
        nearer = between[outside, new] < between[outside, nearest_inside[outside]]
        nearest_inside[outside[nearer]] = new
    return pairs


class _Half:
    """Half of the rows, seen from the other half's centroids: no row shapes its own line."""

    def __init__(self, points: Points, labels: np.ndarray, centroids: np.ndarray) -> None:
        distances = points.distances(centroids)
        self.members = [distances[:, labels == cluster] for cluster in range(len(centroids))]
        self.between = _between(centroids)

    def along(self, cluster: int, one: int, other: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a cluster's rows from `one` to `other`, and which rows face both.

        A row faces both if no third centroid would take it on its way across, parallel to the line.
        Counting the rest would find a valley in even noise, wherever a cell narrows to its edge.
        """
        distances, length = self.members[cluster], self.between[one, other] or np.inf
        positions = (distances[one] - distances[other]) / (2 * length) + 0.5
        approach = self.between[one] + self.between[one, other] - self.between[other]
        lead_at_boundary = distances - distances[one] - approach[:, None] * (0.5 - positions)
        lead_at_boundary[[one, other]] = 0
        return positions, (lead_at_boundary >= 0).all(axis=0)


def _blur(line: np.ndarray, categories: Sequence[np.ndarray]) -> float:
    """The noise that hides the longest jump along this line that one category makes by itself."""
    jumps = [np.ptp(line[columns]) for columns in categories]
    return float(max(jumps, default=0) / 2 / (np.square(line).sum() or 1))


def _boundaries(
    points: Points, labels: np.ndarray, centroids: np.ndarray, categories: Sequence[np.ndarray]
) -> Iterator[Boundary]:
    k, halvings = len(centroids), _HALVINGS if len(labels) <= _FEW_ROWS else 1
    halves, rng = [], np.random.default_rng(0)
    for _ in range(halvings):
        order = np.lexsort((rng.random(len(labels)), labels))
        for seen, unseen in ((order[::2], order[1::2]), (order[1::2], order[::2])):
            means = points.subset(unseen).pull(centroids, labels[unseen], np.zeros(k))
            halves.append(_Half(points.subset(seen), labels[seen], means))

    def along(cluster: int, one: int, other: int) -> tuple[np.ndarray, np.ndarray]:
        positions, facing = zip(*(half.along(cluster, one, other) for half in halves), strict=True)
        return np.concatenate(positions), np.concatenate(facing)

    between = _between(centroids)
    links = _spanning_pairs(between)
    nearest = np.argsort(between, axis=1, kind="stable")[:, 1 : _NEIGHBOURS + 1].tolist()
    near_pairs = {(min(a, b), max(a, b)) for a in range(k) for b in nearest[a]}
    for one, other in sorted(links | near_pairs):
        sides = along(one, one, other), along(other, one, other)
        if (one, other) in links or min(facing.mean() for _, facing in sides) >= _FACING:
            start, end = (positions.mean() for positions, _ in sides)
            counted = np.concatenate([positions[facing] for positions, facing in sides])
            if blur := _blur(centroids[one] - centroids[other], categories):
                counted = rng.normal(counted, blur)
            depth = valley_depth((counted - start) / (end - start), halvings) if end > start else 0
            yield one, other, depth


def find_valleys(
    points: Points, labels: np.ndarray, centroids: np.ndarray, categories: Sequence[np.ndarray] = ()
) -> Valleys:
    """Test the boundary between each two neighbouring clusters. Stray rows are set aside.

    `categories` holds each category's indicator columns.
    """
    testable = np.bincount(labels, minlength=len(centroids)) >= FEWEST_ROWS
    rows, found = np.flatnonzero(testable[labels]), []
    if testable.sum() > 1:
        renumbered = (testable.cumsum() - 1).astype(np.int32)[labels[rows]]
        found = list(_boundaries(points.subset(rows), renumbered, centroids[testable], categories))
    group = np.arange(testable.sum())
    for one, other, depth in found:
        if depth < CLEAR:
            group[group == group[other]] = group[one]
    depths = np.array([depth for _, _, depth in found], float)
    return Valleys(depths, len(group), len(set(group)), len(rows) / len(labels))


def _steps(sample: np.ndarray) -> np.ndarray:
    """The least gap between each column's values."""
    gaps = np.diff(np.sort(sample, axis=0), axis=0)
    steps = np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf)
    return np.asarray(np.minimum(steps, _WIDEST_STEP * sample.std(axis=0)))


def dithered(sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each column's values over its step, so that a rating scale's gaps are no valleys."""
    spread = sample.copy()
    for column, widest in zip(spread.T, _WIDEST_STEP * sample.std(axis=0), strict=True):
        values, kinds = np.unique(column, return_inverse=True)
        if len(values) > 1:
            # Steps may widen gradually, as those of counts do on a log scale. A sudden gap is real.
            gaps = np.pad(np.diff(values), 1, "edge")
            gaps[1:-1] = np.minimum(gaps[1:-1], _WIDENING * np.minimum(gaps[:-2], gaps[2:]))
            gaps = np.minimum(np.pad(gaps[1:-1], 1, "edge"), widest)
            column += rng.uniform(-gaps[kinds], gaps[kinds + 1]) / 2
    return spread


def without_repeats(sample: np.ndarray) -> np.ndarray:
    """The rows that count as evidence. Finely measured rows that mostly recur have been copied."""
    whole_rows = np.ascontiguousarray(sample).view(f"V{sample.itemsize * sample.shape[1]}")[:, 0]
    _, kinds, counts = np.unique(whole_rows, return_inverse=True, return_counts=True)
    copies = int(np.median(counts))
    if copies == 1 or not (_steps(sample) < _FINE_STEP * sample.std(axis=0)).any():
        return np.arange(len(sample))
    return np.sort(np.argsort(kinds, kind="stable")[::copies])
