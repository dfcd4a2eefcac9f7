"""Which route a dense search takes. All give the same result, so only speed is at stake."""

from collections.abc import Callable

import numpy as np

from nearkin.kernels.metric import CANBERRA, INNER_PRODUCT, MINKOWSKI
from nearkin.search import direct, screened, tree
from nearkin.search.problem import Problem

# Given float64 queries, their heaps of distances and of indices, and the count of threads.
Route = Callable[[Problem, np.ndarray, np.ndarray, np.ndarray, int], None]

_COST_OF_A_TREE_ROW = 200  # in rows of the screen


def pick_route(problem: Problem, queries: np.ndarray, k: int) -> Route:
    if problem.may_overflow or len(queries) <= 24:
        return direct.search
    if _suits_a_tree(problem, queries, k):
        return tree.search
    references = problem.references.shape[0]
    fits_float32 = problem.width <= 50_000 and problem.largest > 1e-50
    repays_rounding = references >= 3 * k and len(queries) * references >= 30_000
    if problem.metric.kind != MINKOWSKI and fits_float32 and repays_rounding:
        return screened.search
    return direct.search


def _suits_a_tree(problem: Problem, queries: np.ndarray, k: int) -> bool:
    kind, width, references = problem.metric.kind, problem.width, problem.references.shape[0]
    if kind in (CANBERRA, INNER_PRODUCT) or width > 16:
        return False
    if kind == MINKOWSKI:  # a power for every term makes any row skipped worth it
        return references >= 1000
    if len(queries) >= 500 and references >= 100 * 4**width:
        return True
    # More columns may still hold tight groups, or vary together.
    is_large = len(queries) >= 2000 and references >= 50_000
    return is_large and _COST_OF_A_TREE_ROW * tree.rows_per_query(problem, queries, k) < references
