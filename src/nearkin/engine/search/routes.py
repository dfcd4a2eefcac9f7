"""Which route a search takes. All give the same result, so only speed is at stake."""

from collections.abc import Callable

import numpy as np

from nearkin.engine.margins import has_margins
from nearkin.engine.search import direct, screened, tree
from nearkin.engine.search.problem import Problem

# A route fills the heaps of distances and of indices, on a count of threads.
Route = Callable[[Problem, np.ndarray, np.ndarray, int], None]

_COST_OF_A_TREE_ROW = 200  # in rows of the screen


def pick_route(problem: Problem, k: int) -> Route:
    if problem.is_sparse:
        from nearkin.engine.search import sparse  # here, so that dense searches skip the import

        return sparse.search
    if problem.may_overflow:
        return direct.search
    if _suits_a_tree(problem, k):
        return tree.search
    if has_margins(problem.metric, problem.width) and screened.repays(
        problem, problem.counts[0], k
    ):
        return screened.search
    return direct.search


def _suits_a_tree(problem: Problem, k: int) -> bool:
    width, (queries, references) = problem.width, problem.counts
    if not problem.searched.grows_with_gap or width > 16:
        return False
    if (queries >= 500 or problem.keeps_prepared) and references >= max(100, 4 * k) * 4**width:
        return True
    # More columns may still hold tight groups, or vary together.
    is_large = queries >= 2000 and references >= 50_000
    return is_large and _COST_OF_A_TREE_ROW * tree.rows_per_query(problem, k) < references
