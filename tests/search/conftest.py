"""The oracle for the search, and a way to see or choose its route."""

import numpy as np
import pytest

from nearkin.engine.search import direct, screened, sparse, tree
from nearkin.engine.search.nearest import nearest
from nearkin.engine.search.pairwise import pairwise

TERMS = {
    "euclidean": lambda x, y: (x - y) ** 2,
    "gaussian": lambda x, y: (x - y) ** 2,
    "cosine": lambda x, y: (x - y) ** 2,
    "manhattan": lambda x, y: abs(x - y),
    "canberra": lambda x, y: abs(x - y) / np.where(x == y, 1, abs(x) + abs(y)),
    "inner_product": lambda x, y: -x * y,
}


def as_floats(rows):
    return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows, dtype=np.float64)


def unit_rows(rows):
    lengths = np.sqrt(np.cumsum(rows * rows, axis=1)[:, -1:])
    return rows / np.where(lengths == 0, 1, lengths)


def by_definition(queries, references, distance, p=3.0):
    """Every distance in plain float64 NumPy, summed column by column."""
    queries, references = as_floats(queries), as_floats(references)
    if distance == "cosine":
        queries, references = unit_rows(queries), unit_rows(references)
    term = TERMS.get(distance, lambda x, y: abs(x - y) ** p)
    sums = sum(term(x[:, None], y) for x, y in zip(queries.T, references.T, strict=True))
    if distance == "cosine":
        return np.where(queries.any(axis=1)[:, None] & references.any(axis=1), sums / 2, 1)
    if distance == "gaussian":
        return -np.exp(-sums / 2)
    return sums ** {"euclidean": 0.5, "minkowski": 1 / p}.get(distance, 1)


@pytest.fixture
def brute_force():
    return by_definition


@pytest.fixture
def assert_exact():
    """`nearest` is, to the bit, a stable sort of `pairwise`, which follows the definition."""

    def check(queries, references, k, distance, p=3.0, threads=None, checked=slice(None)):
        distances, indices = nearest(queries, references, k, distance, p=p, threads=threads)
        queries = queries[checked]
        matrix = pairwise(queries, references, distance, p=p)
        expected = by_definition(queries, references, distance, p)
        is_plain = distance in ("euclidean", "manhattan", "canberra", "inner_product")
        np.testing.assert_allclose(matrix, expected, rtol=0 if is_plain else 1e-12)
        ranked_by = pairwise(queries, references) if distance == "gaussian" else matrix
        order = np.argsort(ranked_by, axis=1, kind="stable")[:, :k]
        np.testing.assert_array_equal(indices[checked], order)
        np.testing.assert_array_equal(distances[checked], np.take_along_axis(matrix, order, axis=1))

    return check


@pytest.fixture
def taken(monkeypatch):
    """The routes, and the parts of routes, that have run during the test."""
    names = set()

    def watch(owner, function, name):
        original = getattr(owner, function)

        def watched(*arguments):
            names.add(name)
            return original(*arguments)

        monkeypatch.setattr(owner, function, watched)

    watch(direct, "search_all", "direct")
    watch(screened, "scan_products", "float32")
    watch(screened, "scan_terms", "float32")
    watch(screened, "scan_bytes", "bytes")
    watch(screened, "scan_bytes_singly", "single bytes")
    watch(tree, "search_tree", "tree")
    watch(sparse, "scan_sparse", "sparse")
    return names
