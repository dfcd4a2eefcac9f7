"""Which route a dense search takes. All give the same result, so only speed is at stake."""

from collections.abc import Callable

import numpy as np

from nearkin.kernels.metric import CANBERRA, INNER_PRODUCT, MINKOWSKI
from nearkin.search import direct, screened, tree
from nearkin.search.problem import Problem

# Given float64 queries, their heaps of distances and of indices, and the count of threads.
Route = Callable[[Problem, np.ndarray, np.ndarray, np.ndarray, int], None]


def pick_route(problem: Problem, queries: int, k: int) -> Route:
    kind, width, references = problem.metric.kind, problem.width, problem.references.shape[0]
    if problem.may_overflow or queries < 16:
        return direct.search
    if kind not in (CANBERRA, INNER_PRODUCT) and queries >= 200 and width < 30:
        if references >= 100 * 4**width:
            return tree.search
    fits_float32 = kind != MINKOWSKI and width <= 50_000 and problem.largest > 1e-50
    if fits_float32 and references >= 8 * k and queries * references >= 50_000:
        return screened.search
    return direct.search
