"""A k-d tree that keeps the tie rule."""

from typing import NamedTuple

import numpy as np

from nearkin.engine.kernels.compiler import entry, helper, inlined
from nearkin.engine.kernels.heap import offer
from nearkin.engine.kernels.metric import SQUARE, Metric, finish, largest_sum, term

LEAF_ROWS = 32
MOST_DEPTH = 200


class Tree(NamedTuple):
    rows: np.ndarray  # the references, reordered so that each node's are together
    indices: np.ndarray  # where each came from
    nodes: np.ndarray  # begin, end, first of two children or 0, depth
    boxes: np.ndarray  # each node's lowest and highest value, by column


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
            nodes[node, 2] = count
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
def search_tree(
    metric: Metric,
    queries: np.ndarray,
    tree: Tree,
    waiting: np.ndarray,
    bounds: np.ndarray,
    all_distances: np.ndarray,
    all_indices: np.ndarray,
) -> int:
    """Give the count of rows measured. `waiting` and `bounds` are a stack of nodes and sums."""
    measured = 0
    for position in range(len(queries)):
        query, distances, indices = (
            queries[position],
            all_distances[position],
            all_indices[position],
        )
        limit = largest_sum(metric, distances[0])
        waiting[0], bounds[0], height = 0, 0.0, 1
        while height:
            height -= 1
            if bounds[height] > limit:
                continue
            node = waiting[height]
            child = tree.nodes[node, 2]
            if child:
                to_left = sum_to_box(metric, query, tree.boxes[child])
                to_right = sum_to_box(metric, query, tree.boxes[child + 1])
                is_left_nearer = to_left <= to_right
                waiting[height] = child + is_left_nearer
                waiting[height + 1] = child + 1 - is_left_nearer
                bounds[height], bounds[height + 1] = max(to_left, to_right), min(to_left, to_right)
                height += 2
                continue
            measured += tree.nodes[node, 1] - tree.nodes[node, 0]
            for row in range(tree.nodes[node, 0], tree.nodes[node, 1]):
                reference = tree.rows[np.uint64(row)]
                if metric.term == SQUARE:  # a constant kind leaves no branch in the loop
                    total = sum_to_row(np.int64(SQUARE), 2.0, query, reference)
                else:
                    total = sum_to_row(metric.term, metric.power, query, reference)
                if total <= limit:
                    offer(distances, indices, finish(metric, total), tree.indices[row])
                    limit = largest_sum(metric, distances[0])
    return measured
