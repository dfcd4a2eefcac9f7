"""What `nearest` and `pairwise` are given, checked once so that the kernels can trust it."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, suggestion
from nearkin.common.threads import thread_count
from nearkin.engine.arrays import Rows, as_rows, checked_magnitude, largest_magnitude
from nearkin.engine.kernels import metric as kinds
from nearkin.engine.kernels.metric import Metric
from nearkin.engine.search.columns import Names, positions_of, values_and_names
from nearkin.methods.distances import DISTANCES, Distance

_KINDS = {
    "euclidean": (kinds.EUCLIDEAN, 2.0),
    "cosine": (kinds.COSINE, 2.0),
    "manhattan": (kinds.MANHATTAN, 1.0),
    "canberra": (kinds.CANBERRA, 0.0),
    "inner_product": (kinds.INNER_PRODUCT, 2.0),
}
_MINKOWSKI_KINDS = {1.0: kinds.MANHATTAN, 2.0: kinds.EUCLIDEAN, 3.0: kinds.CUBIC}
_DENSE_FROM = 0.1  # sparse rows with this share of non-zeros are quicker made dense, chunk by chunk
_WORTH_THREADS = 4_000_000  # fewer terms take less time than starting threads


@dataclass(frozen=True)
class Problem:
    queries: Rows
    references: Rows
    distance: Distance
    metric: Metric
    largest: float  # the largest magnitude on either side

    @property
    def counts(self) -> tuple[int, int]:
        """Of queries, and of references."""
        return self.queries.shape[0], self.references.shape[0]

    @property
    def width(self) -> int:
        return int(self.references.shape[1])

    @property
    def may_overflow(self) -> bool:
        """Whether a sum could be infinite, which only the pair-by-pair kernels allow for."""
        return math.log2(2 * self.largest + 1) * max(1, self.metric.power) > 600

    def useful_threads(self, threads: int | None) -> int:
        terms = math.prod(self.counts) * (self.width + 16)
        return thread_count(threads) if terms >= _WORTH_THREADS else 1

    @property
    def is_sparse(self) -> bool:
        """Whether some side is a sparse matrix, and the references are nearly all zeros."""
        if not isinstance(self.references, np.ndarray):
            filled = self.references.nnz
        elif not isinstance(self.queries, np.ndarray):
            filled = np.count_nonzero(self.references)
        else:
            return False
        return bool(filled < _DENSE_FROM * math.prod(self.references.shape))

    def reported(self, distances: np.ndarray) -> np.ndarray:
        """Turn the distances searched by into those asked for, in place."""
        if self.distance.from_searched:
            self.distance.from_searched(distances)
        elif not math.isfinite(largest_magnitude(distances)):
            remedy = " or lower p" if self.distance.takes_p else ""
            raise InputError(
                f"The {self.distance.name} distance overflows on values as large as "
                f"{self.largest:.3g}. Scale the data{remedy}."
            )
        return distances


@dataclass(frozen=True)
class References:
    rows: Rows
    names: Names
    distance: Distance
    metric: Metric
    largest: float

    @classmethod
    def checked(cls, given: Any, distance: str, p: float, threads: int | None) -> "References":
        if not isinstance(distance, str) or distance not in DISTANCES:
            raise InputError(f"Unknown distance '{distance}'. {suggestion(distance, DISTANCES)}")
        values, names = values_and_names(given)
        rows = as_rows(values, "references", may_be_empty=True)
        largest = checked_magnitude(rows, "references", threads=threads)
        record = DISTANCES[distance]
        kind, power = _minkowski(p) if record.takes_p else _KINDS[record.searched_as]
        metric = Metric(kind, power, rounding=(4 * rows.shape[1] + 16) * 2.0**-53)
        return cls(rows, names, record, metric, largest)

    def kept(self) -> "References":
        """With rows that the caller cannot change afterwards."""
        owner = self.rows
        while isinstance(getattr(owner, "base", None), np.ndarray):
            owner = owner.base
        is_fixed = isinstance(owner, np.ndarray) and not owner.flags.writeable
        return self if is_fixed else replace(self, rows=self.rows.copy())

    def asked(self, given: Any, threads: int | None) -> Problem:
        """The search of these references for the `given` queries."""
        values, names = values_and_names(given)
        positions = positions_of(self.names, names)
        queries, width = as_rows(values, "queries", may_be_empty=True), self.rows.shape[1]
        if queries.shape[1] != width:
            raise InputError(
                f"The queries have {queries.shape[1]} columns, but the references have {width}."
            )
        largest = max(self.largest, checked_magnitude(queries, "queries", threads=threads))
        queries = queries if positions is None else queries[:, positions]
        return Problem(queries, self.rows, self.distance, self.metric, largest)


def _minkowski(p: Any) -> tuple[int, float]:
    if isinstance(p, bool) or not isinstance(p, Real) or not 0 < float(p) < math.inf:
        raise InputError(f"The minkowski distance needs a finite p above 0, not {p!r}.")
    power = float(p)
    general = kinds.HALVES if power <= 16 and (2 * power).is_integer() else kinds.ANY_POWER
    return _MINKOWSKI_KINDS.get(power, general), power
