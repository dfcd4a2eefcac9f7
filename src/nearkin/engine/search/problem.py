"""What `nearest` and `pairwise` are given, checked once so that the kernels can trust it."""

import math
import sys
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, suggestion
from nearkin.common.threads import thread_count
from nearkin.engine.kernels import metric as kinds
from nearkin.engine.kernels.metric import Metric
from nearkin.methods.distances import DISTANCES, SEARCHED_AS

Rows = Any  # a two-dimensional array of real numbers, or a CSR array with sorted indices

_KINDS = {
    "euclidean": (kinds.EUCLIDEAN, 2.0),
    "cosine": (kinds.COSINE, 2.0),
    "manhattan": (kinds.MANHATTAN, 1.0),
    "canberra": (kinds.CANBERRA, 0.0),
    "inner_product": (kinds.INNER_PRODUCT, 2.0),
}
_MINKOWSKI_KINDS = {1.0: kinds.MANHATTAN, 2.0: kinds.EUCLIDEAN, 3.0: kinds.CUBIC}
PIECE_VALUES = 2**16  # what one thread reads at a time stays in its cache
_DENSE_FROM = 0.1  # sparse rows with this share of non-zeros are quicker made dense, chunk by chunk
_WORTH_THREADS = 4_000_000  # fewer terms take less time than starting threads


@dataclass(frozen=True)
class Problem:
    queries: Rows
    references: Rows
    distance: str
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
        if self.distance == "gaussian":
            with np.errstate(over="ignore", under="ignore"):
                np.square(distances, out=distances)
                distances *= -0.5
                return np.negative(np.exp(distances, out=distances), out=distances)
        if not math.isfinite(_largest_magnitude(distances)):
            remedy = " or lower p" if self.distance == "minkowski" else ""
            raise InputError(
                f"The {self.distance} distance overflows on values as large as "
                f"{self.largest:.3g}. Scale the data{remedy}."
            )
        return distances


def checked_problem(queries: Any, references: Any, distance: str, p: float) -> Problem:
    if not isinstance(distance, str) or distance not in DISTANCES:
        raise InputError(f"Unknown distance '{distance}'. {suggestion(distance, DISTANCES)}")
    queries, largest_query = _checked_rows(queries, "queries")
    references, largest_reference = _checked_rows(references, "references")
    width = references.shape[1]
    if queries.shape[1] != width:
        raise InputError(
            f"The queries have {queries.shape[1]} columns, but the references have {width}."
        )
    kind, power = _minkowski(p) if distance == "minkowski" else _KINDS[SEARCHED_AS[distance]]
    metric = Metric(kind, power, rounding=(4 * width + 16) * 2.0**-53)
    return Problem(queries, references, distance, metric, max(largest_query, largest_reference))


def _minkowski(p: Any) -> tuple[int, float]:
    if isinstance(p, bool) or not isinstance(p, Real) or not 0 < float(p) < math.inf:
        raise InputError(f"The minkowski distance needs a finite p above 0, not {p!r}.")
    power = float(p)
    general = kinds.HALVES if power <= 16 and (2 * power).is_integer() else kinds.ANY_POWER
    return _MINKOWSKI_KINDS.get(power, general), power


def _checked_rows(given: Any, name: str) -> tuple[Rows, float]:
    """The rows, uncopied where possible, and their largest magnitude."""
    sparse = sys.modules.get("scipy.sparse")  # if it is not loaded, nothing can be sparse
    is_sparse = sparse is not None and sparse.issparse(given)
    rows: Rows = given if is_sparse else _as_array(given, name)
    if rows.ndim != 2:
        raise InputError(
            f"The {name} must have two dimensions, rows and columns, not shape {rows.shape}."
        )
    if rows.dtype.kind not in "biuf":
        raise InputError(f"The {name} must be real numbers, not {rows.dtype.name}.")
    if rows.shape[1] == 0:
        raise InputError(f"The {name} have no columns.")
    if sparse is not None and is_sparse:
        rows = sparse.csr_array(rows)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
    largest = _largest_magnitude(rows.data if is_sparse else rows)
    if not math.isfinite(largest):
        found = "NaN" if math.isnan(largest) else "infinity"
        raise InputError(f"The {name} contain {found}. Fill or drop those values first.")
    return rows, largest


def _as_array(given: Any, name: str) -> np.ndarray:
    try:
        rows = np.asarray(given)
        return rows.astype(np.float64) if rows.dtype == object else rows
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {name} must be equally long rows of numbers.") from error


def _largest_magnitude(values: np.ndarray) -> float:
    """NaN if any value is. It makes no copy, and reads each piece twice while that is in cache."""
    lines = values.T if values.flags.f_contiguous else values
    largest, step = 0.0, max(1, len(lines) * PIECE_VALUES // max(1, lines.size))
    for start in range(0, len(lines) if lines.size else 0, step):
        piece = lines[start : start + step]
        highest, lowest = float(piece.max()), float(piece.min())
        if math.isnan(highest):
            return highest
        largest = max(largest, highest, -lowest)
    return largest
