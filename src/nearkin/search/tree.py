"""The tree route: for many rows of few columns."""

import numpy as np

from nearkin.kernels.tree import LEAF_ROWS, MOST_DEPTH, Tree, grow, search_tree
from nearkin.search.chunks import reference_chunks, spans
from nearkin.search.problem import Problem
from nearkin.threads import map_in_threads

_QUERIES_PER_TASK = 1024


def search(
    problem: Problem, queries: np.ndarray, distances: np.ndarray, indices: np.ndarray, threads: int
) -> None:
    for first, chunk in reference_chunks(problem, threads):
        tree = _grown(chunk, first, k=distances.shape[1])

        def search_span(span: slice, tree: Tree = tree) -> None:
            stack = np.empty(MOST_DEPTH + 2, np.int64), np.empty(MOST_DEPTH + 2)
            search_tree(problem.metric, queries[span], tree, *stack, distances[span], indices[span])

        map_in_threads(search_span, spans(len(queries), _QUERIES_PER_TASK), threads)


def _grown(chunk: np.ndarray, first: int, k: int) -> Tree:
    count, width = chunk.shape
    room = 1 + 8 * count // LEAF_ROWS  # twice the usual need; without room, leaves are just larger
    nodes, boxes = np.zeros((room, 4), np.int64), np.empty((room, width, 2))
    nodes[0, 1] = count
    tree = Tree(chunk.copy(), np.arange(first, first + count), nodes, boxes)
    begins, ends, children, _ = nodes[: grow(tree)].T

    # Of many equal rows, only the first k can ever be neighbours.
    crowded = np.flatnonzero((children == 0) & (ends - begins > max(k, LEAF_ROWS)))
    for leaf in crowded[(boxes[crowded, :, 0] == boxes[crowded, :, 1]).all(axis=1)]:
        tree.indices[begins[leaf] : ends[leaf]].sort()
        ends[leaf] = begins[leaf] + k
    return tree
