"""The exact distance from every query to every reference."""

from typing import Any

import numpy as np

from nearkin.engine.search import direct
from nearkin.engine.search.problem import References


def pairwise(
    queries: Any,
    references: Any,
    distance: str = "euclidean",
    *,
    p: float = 3.0,
    threads: int | None = None,
) -> np.ndarray:
    """A matrix with a row per query and a column per reference, of the values `nearest` gives."""
    problem = References.checked(references, distance, p, threads).asked(queries, threads)
    threads = problem.useful_threads(threads)
    distances = np.empty(problem.counts)
    if problem.is_sparse:
        from nearkin.engine.search import sparse  # here, so that dense rows skip SciPy's import

        sparse.measure(problem, distances, threads)
    else:
        direct.measure(problem, distances, threads)
    return problem.reported(distances)
