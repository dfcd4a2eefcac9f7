"""How much tighter the clusters are than those of look-alike tables that hold no groups.

A look-alike has the same values in each column, so skew, ratings and flags are in it too. Its
numbers also keep their correlations (a Gaussian copula); its categories are shuffled.
"""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.engine.kmeans.fit import Method, fit_points
from nearkin.engine.kmeans.points import as_points
from nearkin.methods.scalers import tails
from nearkin.methods.scalers.encoding import Encoded

_TABLES = 5
_ROWS_PER_CLUSTER = 5  # the fewest that can show a gain
_ROWS, _FEWEST_ROWS, _VALUES = 1000, 300, 30_000
# The table and its look-alikes are fitted in one way, so that neither gains by a better search.
_QUICK = Method(restarts=1, iterations=30)


def _normal_scores(numbers: np.ndarray) -> np.ndarray:
    """Each value as the mean normal quantile of the ranks that it holds in its column."""
    quantiles = [NormalDist().inv_cdf((rank + 0.5) / len(numbers)) for rank in range(len(numbers))]
    scores = np.empty_like(numbers)
    for column, values in enumerate(numbers.T):
        _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
        scores[:, column] = (np.add.reduceat(quantiles, counts.cumsum() - counts) / counts)[kinds]
    return scores


def lookalikes(
    rows: np.ndarray, categories: Sequence[np.ndarray], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """`categories` holds each category's indicator columns, which follow the numbers."""
    numbers = rows[:, : rows.shape[1] - sum(map(len, categories))]
    ordered = np.sort(numbers, axis=0)
    _, strengths, axes = np.linalg.svd(_normal_scores(numbers), full_matrices=False)
    for _ in range(_TABLES):
        # Orthogonal noise has exactly the table's correlations, and none added by chance.
        noise = rng.normal(size=(len(rows), len(strengths)))
        scores = (np.linalg.qr(noise - noise.mean(axis=0))[0] * strengths) @ axes
        table = rows.copy()
        np.put_along_axis(table[:, : numbers.shape[1]], scores.argsort(axis=0), ordered, axis=0)
        for columns in categories:
            table[:, columns] = rng.permutation(rows[:, columns])
        yield table


class Lookalikes:
    def __init__(
        self, shuffled: np.ndarray, categories: Sequence[np.ndarray], rng: np.random.Generator
    ) -> None:
        """`shuffled` holds scaled rows in random order, of which the first are used."""
        rows = shuffled[: np.clip(_VALUES // shuffled.shape[1], _FEWEST_ROWS, _ROWS)].copy()
        # One far row would be scattered over several in a look-alike, and so pass for a group.
        tails.clip(tails.limits(rows), Encoded(rows, None))
        with threadpool_limits(1):  # the last bits of a decomposition depend on the threads
            self.tables = [as_points(table) for table in (rows, *lookalikes(rows, categories, rng))]

    def gain(self, k: int) -> tuple[float, float]:
        """How far log cost is below that of the look-alikes, and the standard error."""
        if not 1 < k <= len(self.tables[0]) / _ROWS_PER_CLUSTER:
            return np.nan, np.nan
        own, *others = (fit_points(table, k, _QUICK, 1).inertia for table in self.tables)
        if not all(others):
            return np.nan, np.nan
        logs = np.log(others)
        error = logs.std(ddof=1) * np.sqrt(1 + 1 / _TABLES)
        return float(logs.mean() - np.log(own)) if own else np.inf, float(error)
