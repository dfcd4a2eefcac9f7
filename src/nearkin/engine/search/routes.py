"""Which route a search takes. All give the same result, so only speed is at stake."""

from collections.abc import Callable

import numpy as np

from nearkin.engine.kernels.metric import ANY_POWER, CANBERRA, HALVES, INNER_PRODUCT
from nearkin.engine.search import direct, screened, tree
from nearkin.engine.search.problem import Problem

# A route fills the heaps of distances and of indices, on a count of threads.
Route = Callable[[Problem, np.ndarray, np.ndarray, int], None]

_COST_OF_A_TREE_ROW = 200  # in rows of the screen


def pick_route(problem: Problem, k: int) -> Route:
    if problem.is_sparse:
        from nearkin.engine.search import sparse  # here, so that dense searches skip the import

        return sparse.search
    queries, references = problem.counts
    if problem.may_overflow or queries <= 24:
        return direct.search
    if _suits_a_tree(problem, k):
        return tree.search
    fits_float32 = problem.width <= 8192 and problem.largest > 1e-50
    repays_rounding = references >= 3 * k and queries * references >= 30_000
    if problem.metric.kind not in (HALVES, ANY_POWER) and fits_float32 and repays_rounding:
        return screened.search
    return direct.search


def _suits_a_tree(problem: Problem, k: int) -> bool:
    kind, width, (queries, references) = problem.metric.kind, problem.width, problem.counts
    if kind in (CANBERRA, INNER_PRODUCT) or width > 16:
        return False
    if kind == ANY_POWER:  # a power for every term makes any row skipped worth it
        return references >= 1000
    if queries >= 500 and references >= 100 * 4**width:
        return True
    # More columns may still hold tight groups, or vary together.
    is_large = queries >= 2000 and references >= 50_000
    return is_large and _COST_OF_A_TREE_ROW * tree.rows_per_query(problem, k) < references
