"""A k-d tree that keeps the tie rule."""

from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.compiler import entry, helper, inlined
from nearkin.engine.kernels.metric import SQUARE, Metric, largest_sum, term
from nearkin.engine.kernels.ranking import Ranking, keep_best

LEAF_ROWS = 32
MOST_DEPTH = 200


class Tree(NamedTuple):
    rows: np.ndarray  # the references, reordered so that each node's are together
    indices: np.ndarray  # where each came from
    nodes: np.ndarray  # begin, end, first of two children or 0, depth, the column that is halved
    boxes: np.ndarray  # each node's lowest and highest value, by column


class Walk(NamedTuple):
    """Scratch space for one query."""

    waiting: np.ndarray  # a stack of nodes
    bounds: np.ndarray  # the sum to each one's box
    rows: np.ndarray  # that were near enough when they were measured, with room for k + LEAF_ROWS
    sums: np.ndarray
    ends: np.ndarray  # 0, and how many those are
    ranking: Ranking


@helper
def partition(tree: Tree, begin: int, end: int, column: int, cut: float) -> int:
    """Move the rows at or below the cut to the front, without a branch to mispredict."""
    rows, indices, middle = tree.rows, tree.indices, begin
    for row in range(begin, end):
        here, front = np.uint64(row), np.uint64(middle)
        middle += rows[here, column] <= cut
        indices[here], indices[front] = indices[front], indices[here]
        for other in range(rows.shape[1]):
            rows[here, other], rows[front, other] = rows[front, other], rows[here, other]
    return middle


@entry
def grow(tree: Tree, node: int, count: int) -> tuple[int, int]:
    """Halve the widest side of each of the `count` nodes from `node` on, and of their children.

    It returns after a while, so that Ctrl-C can land, with those two numbers as they then stand.
    """
    nodes, values = tree.nodes, 0
    while node < count and values < 2**24:
        begin, end, depth = nodes[node, 0], nodes[node, 1], nodes[node, 3]
        rows, box, widest = tree.rows[begin:end], tree.boxes[node], np.int64(0)
        for column in range(len(box)):
            low = high = rows[0, column]
            for row in range(len(rows)):
                low, high = min(low, rows[row, column]), max(high, rows[row, column])
            box[column, 0], box[column, 1] = low, high
            if high - low > box[widest, 1] - box[widest, 0]:
                widest = np.int64(column)
        low, high = box[widest, 0], box[widest, 1]
        if len(rows) > LEAF_ROWS and low < high and depth < MOST_DEPTH and count + 2 <= len(nodes):
            cut = (low + high) / 2
            middle = partition(tree, begin, end, widest, cut if cut < high else low)
            nodes[node, 2], nodes[node, 4] = count, widest
            nodes[count, 0], nodes[count, 1], nodes[count, 3] = begin, middle, depth + 1
            nodes[count + 1, 0], nodes[count + 1, 1], nodes[count + 1, 3] = middle, end, depth + 1
            count += 2
        node, values = node + 1, values + rows.size
    return node, count


@inlined
def sum_to_box(metric: Metric, query: np.ndarray, box: np.ndarray) -> float:
    total = 0.0
    for column in range(len(query)):
        x = query[column]
        total += term(metric.term, metric.power, x, min(max(x, box[column, 0]), box[column, 1]))
    return total


@inlined
def sum_to_row(kind: int, power: float, query: np.ndarray, row: np.ndarray) -> float:
    total = 0.0
    for column in range(len(query)):
        total += term(kind, power, query[column], row[column])
    return total


@entry
def find_places(tree: Tree, queries: np.ndarray, places: np.ndarray) -> None:
    """About where in the tree's rows each query would lie."""
    for position in range(len(queries)):
        node = np.int64(0)
        while tree.nodes[node, 2] and tree.nodes[node, 1] - tree.nodes[node, 0] > 16 * LEAF_ROWS:
            child, column = tree.nodes[node, 2], tree.nodes[node, 4]
            node = child + (queries[position, column] > tree.boxes[child, column, 1])
        places[position] = tree.nodes[node, 0]


@inlined
def _list_rows(
    metric: Metric, query: np.ndarray, tree: Tree, begin: int, end: int, limit: float, walk: Walk
) -> None:
    listed = np.uint64(walk.ends[1])
    for row in range(np.uint64(begin), np.uint64(end)):
        if metric.term == SQUARE:  # a constant kind leaves no branch in the loop
            total = sum_to_row(np.int64(SQUARE), 2.0, query, tree.rows[row])
        else:
            total = sum_to_row(metric.term, metric.power, query, tree.rows[row])
        walk.rows[listed], walk.sums[listed] = tree.indices[row], total
        listed += np.uint64(total <= limit)
    walk.ends[1] = listed


@entry
def search_tree(
    metric: Metric,
    queries: np.ndarray,
    tree: Tree,
    walk: Walk,
    all_distances: np.ndarray,
    all_indices: np.ndarray,
) -> int:
    """Give the count of rows measured. Ranking k rows at once is quicker than a heap."""
    measured, k, waiting, bounds = 0, all_distances.shape[1], walk.waiting, walk.bounds
    for position in range(len(queries)):
        query, own = queries[position], slice(position, position + 1)
        distances, indices = all_distances[own], all_indices[own]
        limit = largest_sum(metric, distances[0, 0])
        waiting[0], bounds[0], height, begin, end = 0, 0.0, 1, np.int64(0), np.int64(0)
        while height or begin < end or walk.ends[1]:
            if walk.ends[1] >= k or not (height or begin < end):
                first = np.int64(0)
                keep_best(
                    metric, walk.rows, walk.ends, walk.sums, first, walk.ranking, distances, indices
                )
                limit, walk.ends[1] = largest_sum(metric, distances[0, 0]), 0
            elif begin < end:
                _list_rows(metric, query, tree, begin, min(end, begin + LEAF_ROWS), limit, walk)
                begin += LEAF_ROWS
            elif bounds[height - 1] > limit:
                height -= 1
            else:
                height -= 1
                node = waiting[height]
                child = tree.nodes[node, 2]
                if child:
                    to_left = sum_to_box(metric, query, tree.boxes[child])
                    to_right = sum_to_box(metric, query, tree.boxes[child + 1])
                    is_left_nearer = to_left <= to_right
                    waiting[height] = child + is_left_nearer
                    waiting[height + 1] = child + 1 - is_left_nearer
                    bounds[height] = max(to_left, to_right)
                    bounds[height + 1] = min(to_left, to_right)
                    height += 2
                else:
                    begin, end = tree.nodes[node, 0], tree.nodes[node, 1]
                    measured += end - begin
    return measured
