"""Dense rows as the kernels take them: a bounded number at a time, contiguous and float64."""

import numpy as np

from nearkin.kernels.metric import COSINE, Metric, normalise
from nearkin.search.problem import Rows

# For the cosine, each side has an extra column that is 1 in its zero rows. Every row then has
# length 1, and a zero row is at right angles to all rows of the other side.
QUERY_SIDE, REFERENCE_SIDE = range(2)


def spans(count: int, most: int, multiple: int = 1) -> list[slice]:
    """`count` rows in nearly equal runs of about `most` or fewer, each a whole `multiple`."""
    pieces = max(1, -(-count // max(1, most)))
    step = max(1, -(-count // (pieces * multiple))) * multiple
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def float_rows(rows: Rows, metric: Metric, side: int) -> np.ndarray:
    dense = rows if isinstance(rows, np.ndarray) else rows.toarray()
    if metric.kind == COSINE:
        count, width = dense.shape
        values = np.zeros((count, width + 2))
        values[:, :width] = dense
        blank = np.empty(count, bool)
        normalise(values.ravel(), np.arange(count + 1) * (width + 2), blank)
        values[:, width + side] = blank
    else:
        values = np.require(dense, np.float64, "CA").view()
    values.flags.writeable = False  # always, or Numba would compile each kernel for both kinds
    return values
