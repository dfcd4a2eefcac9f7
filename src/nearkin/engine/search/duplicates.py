"""Of many equal references only the first k can be neighbours, and no bound rules the rest out."""

import numpy as np

from nearkin.engine.arrays import PIECE_VALUES, scattered, spans
from nearkin.engine.search.problem import Problem

_SAMPLE_ROWS = 512
_FEWEST_QUERIES, _FEWEST_PAIRS = 200, 10_000_000  # smaller searches do not repay the sorting


def rows_worth_searching(problem: Problem, k: int) -> np.ndarray | None:
    """The ascending indices of all but the surplus copies, or None if there seem to be few."""
    references, (queries, count) = problem.references, problem.counts
    is_large = queries >= _FEWEST_QUERIES and queries * count >= _FEWEST_PAIRS
    if not (
        is_large and isinstance(references, np.ndarray) and _copies_per_row(references) > 2 * k
    ):
        return None

    pieces = spans(count, PIECE_VALUES // problem.width)
    order = np.argsort(
        np.concatenate([_hashes(references[span]) for span in pieces]), kind="stable"
    )
    is_repeat = np.zeros(count, bool)
    for span in pieces:
        rows = references[order[span.start : span.stop + 1]]
        is_repeat[span.start + 1 : span.stop + 1] = (rows[1:] == rows[:-1]).all(axis=1)
    places = np.arange(count)
    earlier_copies = places - np.maximum.accumulate(np.where(is_repeat, 0, places))
    return np.sort(order[earlier_copies < k])


def _copies_per_row(references: np.ndarray) -> float:
    """An estimate, from the pairs of equal rows in a sample."""
    sample = references[scattered(len(references), _SAMPLE_ROWS)]
    sizes = np.unique(_hashes(sample), return_counts=True)[1]
    return float(sizes @ (sizes - 1)) * len(references) / len(sample) ** 2


def _hashes(rows: np.ndarray) -> np.ndarray:
    """They only bring equal rows together; a collision drops nothing."""
    return np.einsum("ij,j->i", rows.astype(np.float64), np.sin(np.arange(1, rows.shape[1] + 1)))
