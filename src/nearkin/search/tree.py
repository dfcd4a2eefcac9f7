"""The tree route: for many rows of few columns."""

import numpy as np

from nearkin.kernels.heap import empty_heaps
from nearkin.kernels.tree import LEAF_ROWS, MOST_DEPTH, Tree, grow, search_tree
from nearkin.search.chunks import read_only, reference_chunks, reference_sample, scattered, spans
from nearkin.search.problem import Problem
from nearkin.threads import map_in_threads

_QUERIES_PER_TASK = 1024
_TRIAL_ROWS, _TRIAL_QUERIES = 16_384, 32


def search(
    problem: Problem, queries: np.ndarray, distances: np.ndarray, indices: np.ndarray, threads: int
) -> None:
    for first, chunk in reference_chunks(problem, threads):
        tree = _grown(chunk, first)

        def search_span(span: slice, tree: Tree = tree) -> None:
            _search(problem, queries[span], tree, distances[span], indices[span])

        map_in_threads(search_span, spans(len(queries), _QUERIES_PER_TASK), threads)


def rows_per_query(problem: Problem, queries: np.ndarray, k: int) -> float:
    """How many rows a tree measures for a query, in a trial on a sample."""
    tree = _grown(reference_sample(problem, _TRIAL_ROWS), first=0)
    trial = read_only(queries[scattered(len(queries), _TRIAL_QUERIES)])
    return _search(problem, trial, tree, *empty_heaps(len(trial), k)) / len(trial)


def _search(problem: Problem, queries: np.ndarray, tree: Tree, *heaps: np.ndarray) -> int:
    stack = np.empty(MOST_DEPTH + 2, np.int64), np.empty(MOST_DEPTH + 2)
    return int(search_tree(problem.metric, queries, tree, *stack, *heaps))


def _grown(chunk: np.ndarray, first: int) -> Tree:
    count, width = chunk.shape
    room = 1 + 8 * count // LEAF_ROWS  # twice the usual need; without room, leaves are just larger
    nodes = np.zeros((room, 4), np.int64)
    nodes[0, 1] = count
    tree = Tree(chunk.copy(), np.arange(first, first + count), nodes, np.empty((room, width, 2)))
    grow(tree)
    return tree
