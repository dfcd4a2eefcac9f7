"""The exact k nearest references of each query."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import spans
from nearkin.engine.kernels.heap import empty_heaps
from nearkin.engine.kernels.ranking import ranking_for, sort_heaps
from nearkin.engine.search.duplicates import rows_worth_searching
from nearkin.engine.search.problem import Problem, References
from nearkin.engine.search.routes import pick_route

_SORTED_PER_TASK = 50_000


def nearest(
    queries: Any,
    references: Any,
    k: int,
    distance: str = "euclidean",
    *,
    p: float = 3.0,
    threads: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The distances and the indices of each query's `k` nearest references, nearest first.

    Either side may be dense or sparse. The result is that of float64 arithmetic on direct
    differences, with ties to the lower index. `p` is the power of the minkowski distance.
    Two frames are matched by their columns' names, and a Series or a dict is one query.
    """
    problem = References.checked(references, distance, p, threads).asked(queries, threads)
    return solve(problem, checked_k(k, problem.counts[1]), threads)


def nearest_squares(
    queries: Any, references: np.ndarray, k: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """`nearest` by the squared Euclidean distance, whose root could make two sums tie."""
    problem = References.checked(references, "euclidean", 2, 1).asked(queries, threads)
    return solve(replace(problem, metric=problem.metric._replace(root=1.0)), k, threads)


def checked_k(k: Any, available: int, what: str = "references") -> int:
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= int(k) <= available:
        raise InputError(
            f"k must be a whole number from 1 to the number of {what}, {max(available, 0)}, "
            f"not {k}."
        )
    return int(k)


def solve(problem: Problem, k: int, threads: int | None) -> tuple[np.ndarray, np.ndarray]:
    count, threads = problem.counts[0], problem.useful_threads(threads)
    distances, indices = empty_heaps(count, k)
    if not count:
        return distances, indices
    kept = rows_worth_searching(problem, k)
    if kept is not None:
        problem = replace(problem, references=problem.references[kept], store=None)
    pick_route(problem, k)(problem, distances, indices, threads)

    def put_in_order(span: slice) -> None:
        sort_heaps(ranking_for(k), distances[span], indices[span])
        if kept is not None:
            indices[span] = kept[indices[span]]

    map_in_threads(put_in_order, spans(count, _SORTED_PER_TASK // k), threads)
    return problem.reported(distances), indices
