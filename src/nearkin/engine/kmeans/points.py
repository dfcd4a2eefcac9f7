"""A user's rows, checked and wrapped for k-means."""

from typing import Any

from nearkin.engine.arrays import is_sparse
from nearkin.engine.kmeans.protocol import Points


def as_points(features: Any, streamed: bool = False, threads: int | None = 1) -> Points:
    """Check and wrap a user's rows. Streamed rows are read as needed, and never copied whole."""
    # Imported here, so that a job loads only the kernels that its data needs.
    if is_sparse(features):
        from nearkin.engine.kmeans.spherical import SphericalPoints

        return SphericalPoints.checked(features)
    from nearkin.engine.kmeans.dense import DensePoints

    return DensePoints.checked(features, streamed, threads)


def too_few_rows(k: int, distinct: int) -> str:
    rows = "row" if distinct == 1 else "rows"
    return f"k stops at {distinct}, not {k}: the data has only {distinct} distinct {rows}."
