"""What `nearest` and `pairwise` are given, checked once so that the kernels can trust it."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from nearkin.common.errors import InputError, suggestion
from nearkin.common.threads import thread_count
from nearkin.engine.arrays import Rows, as_rows, checked_magnitude, largest_magnitude
from nearkin.engine.kernels.metric import CUBE, GAP, HALVES, POWER, SQUARE, TERMS, Metric
from nearkin.engine.search.columns import Names, positions_of, values_and_names
from nearkin.engine.tiles import READ_IN_PLACE
from nearkin.methods.distances import DISTANCES, Distance

Prepared = TypeVar("Prepared")

_WHOLE_POWERS = {1.0: GAP, 2.0: SQUARE, 3.0: CUBE}
_DENSE_FROM = 0.1  # sparse rows with this share of non-zeros are quicker made dense, chunk by chunk
_WORTH_THREADS = 4_000_000  # fewer terms take less time than starting threads
_QUICKER_PREPARED = 4  # an index has rounded its rows already
_HEADROOM = 4  # queries up to this many times the references' size share one scaling


@dataclass(frozen=True)
class Problem:
    queries: Rows
    references: Rows
    distance: Distance
    metric: Metric
    largest: float  # the largest magnitude on either side
    largest_reference: float
    store: dict[Hashable, Any] | None = None  # what has been prepared from the references

    @property
    def counts(self) -> tuple[int, int]:
        """Of queries, and of references."""
        return self.queries.shape[0], self.references.shape[0]

    @property
    def width(self) -> int:
        return int(self.references.shape[1])

    @property
    def searched(self) -> Distance:
        return DISTANCES[self.distance.searched_as]

    @property
    def keeps_prepared(self) -> bool:
        return self.store is not None

    def prepared(self, key: Hashable, make: Callable[[], Prepared]) -> Prepared:
        """What `make` gives. An index makes it once."""
        if self.store is None:
            return make()
        if key not in self.store:
            self.store[key] = make()
        return self.store[key]

    @property
    def scaled_for(self) -> float:
        """A magnitude that no value is above. Most queries leave it the same."""
        return (
            1.0 if self.metric.unit_rows else max(self.largest, _HEADROOM * self.largest_reference)
        )

    @property
    def has_usual_scale(self) -> bool:
        return self.metric.unit_rows or self.largest <= _HEADROOM * self.largest_reference

    @property
    def may_overflow(self) -> bool:
        """Whether a sum could be infinite, which only measuring every pair allows for."""
        return math.log2(2 * self.scaled_for + 1) * max(1, self.metric.power) > 600

    def useful_threads(self, threads: int | None) -> int:
        terms = terms_of(math.prod(self.counts), self.width)
        least = _WORTH_THREADS * (_QUICKER_PREPARED if self.keeps_prepared else 1)
        return thread_count(threads) if terms >= least else 1

    @property
    def is_sparse(self) -> bool:
        """Whether some side is a sparse matrix, and the references are nearly all zeros."""
        if not self.searched.skips_zeros:
            return False
        if not isinstance(self.references, np.ndarray):
            filled = self.references.nnz
        elif not isinstance(self.queries, np.ndarray):
            filled = self.prepared("filled", lambda: np.count_nonzero(self.references))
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
        metric = metric_of(DISTANCES[record.searched_as], p, rows.shape[1])
        return cls(rows, names, record, metric, largest)

    def kept(self) -> "References":
        """With rows that the caller cannot change afterwards."""
        if not isinstance(self.rows, np.ndarray):
            return replace(self, rows=self.rows.copy())
        owner = self.rows
        while isinstance(owner.base, np.ndarray):
            owner = owner.base
        if not owner.flags.writeable:
            return self
        dtype = self.rows.dtype if self.rows.dtype in READ_IN_PLACE else np.float64
        return replace(self, rows=np.array(self.rows, dtype, order="C"))

    def asked(
        self, given: Any, threads: int | None, store: dict[Hashable, Any] | None = None
    ) -> Problem:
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
        return Problem(queries, self.rows, self.distance, self.metric, largest, self.largest, store)


def metric_of(distance: Distance, p: Any, width: int) -> Metric:
    """A distance's record, as the kernels take it."""
    if distance.term not in TERMS:
        raise NotImplementedError(f"kernels/metric.py has no term called '{distance.term}'.")
    (term, power), root = TERMS[distance.term], float(distance.root)
    if distance.takes_p:
        if isinstance(p, bool) or not isinstance(p, Real) or not 0 < float(p) < math.inf:
            raise InputError(f"The {distance.name} distance needs a finite p above 0, not {p!r}.")
        power = root = float(p)
    if term == POWER:  # some powers have quicker terms
        term = _WHOLE_POWERS.get(power, HALVES if power <= 16 and power % 0.5 == 0 else POWER)
    return Metric(term, power, root, distance.unit_rows, rounding=(4 * width + 16) * 2.0**-53)


def terms_of(pairs: int, width: int) -> int:
    """The work of scoring pairs of rows. Even the narrowest pair must be compared and listed."""
    return pairs * (width + 16)


def cost_of_a_term(metric: Metric) -> int:
    """Roughly, in the time that an exact square takes."""
    return {POWER: 100, HALVES: 4}.get(metric.term, 1)
