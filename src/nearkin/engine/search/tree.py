"""The tree route: for many rows of few columns."""

from functools import partial

import numpy as np

from nearkin.common.threads import map_in_threads, stop_if_abandoned
from nearkin.engine.arrays import Rows, scattered, spans
from nearkin.engine.kernels.heap import empty_heaps
from nearkin.engine.kernels.tree import LEAF_ROWS, MOST_DEPTH, Tree, grow, search_tree
from nearkin.engine.search.chunks import QUERY_SIDE, REFERENCE_SIDE, float_copy, float_rows
from nearkin.engine.search.problem import Problem, cost_of_a_term

_TREE_VALUES = 25_000_000  # every query searches every tree, so each is as large as memory allows
_FEWEST_QUERIES, _MOST_QUERIES = 32, 512  # of a task
_TERMS_PER_TASK = 2**30  # if the tree were to rule nothing out
_TRIAL_ROWS, _TRIAL_QUERIES = 16_384, 32


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    for span in spans(problem.counts[1], _TREE_VALUES // (problem.width + 2)):
        make = partial(_grown, problem, problem.references[span], span.start)
        tree = problem.prepared(("tree", span.start), make)
        _search_all(problem, tree, distances, indices, threads)


def rows_per_query(problem: Problem, k: int) -> float:
    """How many rows a tree measures for a query, in a trial on a sample."""
    tree = _grown(problem, problem.references[scattered(problem.counts[1], _TRIAL_ROWS)], first=0)
    trial = problem.queries[scattered(problem.counts[0], _TRIAL_QUERIES)]
    return _search(problem, trial, tree, *empty_heaps(_TRIAL_QUERIES, k)) / _TRIAL_QUERIES


def _search_all(
    problem: Problem, tree: Tree, distances: np.ndarray, indices: np.ndarray, threads: int
) -> None:
    most = min(_MOST_QUERIES, _TERMS_PER_TASK // (tree.rows.size * cost_of_a_term(problem.metric)))
    map_in_threads(
        lambda span: _search(problem, problem.queries[span], tree, distances[span], indices[span]),
        spans(len(distances), min(most, max(_FEWEST_QUERIES, -(-len(distances) // threads)))),
        threads,
    )


def _search(problem: Problem, rows: Rows, tree: Tree, *heaps: np.ndarray) -> int:
    queries = float_rows(rows, problem.metric, QUERY_SIDE)
    stack = np.empty(MOST_DEPTH + 2, np.int64), np.empty(MOST_DEPTH + 2)
    return int(search_tree(problem.metric, queries, tree, *stack, *heaps))


def _grown(problem: Problem, references: Rows, first: int) -> Tree:
    rows = float_copy(references, problem.metric, REFERENCE_SIDE)
    count, width = rows.shape
    room = 1 + 6 * count // LEAF_ROWS  # above the usual need; without room, leaves are just larger
    nodes = np.zeros((room, 4), np.int64)
    nodes[0, 1] = count
    tree = Tree(rows, np.arange(first, first + count), nodes, np.empty((room, width, 2)))
    node, nodes_made = 0, 1
    while node < nodes_made:
        stop_if_abandoned()
        node, nodes_made = grow(tree, node, nodes_made)
    return tree
