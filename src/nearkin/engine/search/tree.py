"""The tree route: for many rows of few columns."""

from functools import partial

import numpy as np

from nearkin.common.threads import map_in_threads, stop_if_abandoned
from nearkin.engine.arrays import Rows, read_only, scattered, spans
from nearkin.engine.kernels.heap import empty_heaps
from nearkin.engine.kernels.metric import Metric
from nearkin.engine.kernels.ranking import ranking_for
from nearkin.engine.kernels.tree import (
    LEAF_ROWS,
    MOST_DEPTH,
    Tree,
    Walk,
    find_places,
    grow,
    search_tree,
)
from nearkin.engine.search.chunks import (
    QUERY_SIDE,
    REFERENCE_SIDE,
    float_copy,
    float_rows,
    query_batches,
)
from nearkin.engine.search.problem import Problem, cost_of_a_term

_TREE_VALUES = 25_000_000  # every query searches every tree, so each is as large as memory allows
_FEWEST_QUERIES, _MOST_QUERIES = 32, 512  # of a task
_TERMS_PER_TASK = 2**30  # if the tree were to rule nothing out
_TRIAL_ROWS, _TRIAL_QUERIES = 16_384, 32


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    for span in spans(problem.counts[1], _TREE_VALUES // (problem.width + 2)):
        make = partial(_grown, problem, problem.references[span], span.start)
        tree = problem.prepared(("tree", span.start), make)
        for batch, queries in query_batches(problem, threads):
            _search_all(problem.metric, queries, tree, distances[batch], indices[batch], threads)


def rows_per_query(problem: Problem, k: int) -> float:
    """How many rows a tree measures for a query, in a trial on a sample."""
    tree = _grown(problem, problem.references[scattered(problem.counts[1], _TRIAL_ROWS)], first=0)
    trial = problem.queries[scattered(problem.counts[0], _TRIAL_QUERIES)]
    queries = float_rows(trial, problem.metric, QUERY_SIDE)
    return _search(problem.metric, queries, tree, *empty_heaps(len(queries), k)) / len(queries)


def _search_all(
    metric: Metric,
    queries: np.ndarray,
    tree: Tree,
    distances: np.ndarray,
    indices: np.ndarray,
    threads: int,
) -> None:
    """In the tree's own order, so that each query finds the last one's rows in the cache."""
    places = np.empty(len(queries), np.int64)
    find_places(tree, queries, places)
    order = np.argsort(places)

    def search_some(span: slice) -> None:
        chosen = order[span]
        heaps = distances[chosen], indices[chosen]
        _search(metric, read_only(queries[chosen]), tree, *heaps)
        distances[chosen], indices[chosen] = heaps

    most = min(_MOST_QUERIES, _TERMS_PER_TASK // (tree.rows.size * cost_of_a_term(metric)))
    size = min(most, max(_FEWEST_QUERIES, -(-len(queries) // threads)))
    map_in_threads(search_some, spans(len(queries), size), threads)


def _search(metric: Metric, queries: np.ndarray, tree: Tree, *heaps: np.ndarray) -> int:
    k = heaps[0].shape[1]
    stack, listed = (
        (np.empty(size, np.int64), np.empty(size)) for size in (MOST_DEPTH + 2, k + LEAF_ROWS)
    )
    walk = Walk(*stack, *listed, np.zeros(2, np.int64), ranking_for(k))
    return int(search_tree(metric, queries, tree, walk, *heaps))


def _grown(problem: Problem, references: Rows, first: int) -> Tree:
    rows = float_copy(references, problem.metric, REFERENCE_SIDE)
    count, width = rows.shape
    room = 1 + 6 * count // LEAF_ROWS  # above the usual need; without room, leaves are just larger
    nodes = np.zeros((room, 5), np.int64)
    nodes[0, 1] = count
    tree = Tree(rows, np.arange(first, first + count), nodes, np.empty((room, width, 2)))
    node, nodes_made = 0, 1
    while node < nodes_made:
        stop_if_abandoned()
        node, nodes_made = grow(tree, node, nodes_made)
    return tree
