"""Every route against brute force, on generated data that is hard for a shortlist."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from nearkin.engine.search import chunks, screened, tree
from nearkin.engine.search.duplicates import rows_worth_searching
from nearkin.engine.search.nearest import nearest
from nearkin.engine.search.pairwise import pairwise
from nearkin.engine.search.problem import References
from nearkin.methods.distances import DISTANCES


def with_outliers(rows, random):
    rows[random.integers(len(rows), size=3), 0] = 1e9
    rows[0, -1] = -1e9
    return rows


def near_ties(rows, random):
    """Fifty places, each with rows that float32 cannot tell apart."""
    return rows[random.integers(50, size=len(rows))] * (1 + 1e-7 * rows)


DATA = {
    "gaussian": lambda rows, random: rows,
    "offset": lambda rows, random: rows + 1.7e9,
    "outliers": with_outliers,
    "distant groups": lambda rows, random: rows + 1e9 * random.integers(2, size=(len(rows), 1)),
    "groups at the edge of float32": lambda rows, random: rows + 3e3 * np.sign(rows[:, :1]),
    "duplicates": lambda rows, random: rows[random.integers(4, size=len(rows))],
    "near ties": near_ties,
    "small integers": lambda rows, random: rows.round(),
    "tenths": lambda rows, random: (2 * rows).round() / 10,
    "mostly zero": lambda rows, random: (rows > 1.3) * 1.0,
    "sorted": lambda rows, random: np.sort(rows, axis=0),
    "tiny": lambda rows, random: rows * 1e-40,
    "huge": lambda rows, random: rows * 1e45,
    "uneven columns": lambda rows, random: rows * np.logspace(-40, 25, rows.shape[1]),
    "uneven rows": lambda rows, random: rows * 10 ** random.uniform(-25, 25, (len(rows), 1)),
}

# Counts of queries, references and columns that lead to each route.
SHAPES = {
    "direct": (13, 301, 7),
    "float32": (70, 1201, 11),
    "bytes": (40, 2801, 49),
    "tree": (500, 1700, 2),
}


def generate(name, queries, references, columns, seed=0):
    """Half of the queries are references too."""
    random = np.random.default_rng(seed)
    rows = DATA[name](random.standard_normal((references + queries // 2, columns)), random)
    return rows[len(rows) - queries :], rows[:references]


def thinned(rows, seed=0):
    """A sparse matrix with each of the columns, from rare to common, among empty ones."""
    shares = np.linspace(0.1, 0.9, rows.shape[1])
    kept = rows * (np.random.default_rng(seed).random(rows.shape) < shares)
    return csr_array(np.kron(kept, [0, 0, 1, 0, 0, 0]))


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("route", SHAPES)
def test_dense_routes(route, name, assert_exact, taken, monkeypatch):
    monkeypatch.setattr(screened, "BYTES_ARE_QUICK", True)
    for distance in ["euclidean", "cosine", "inner_product"] if route == "bytes" else DISTANCES:
        assert_exact(*generate(name, *SHAPES[route]), 9, distance, checked=slice(-80, None))
    assert route in taken


@pytest.mark.parametrize("name", DATA)
def test_sparse_route_equals_dense(name, assert_exact, taken):
    queries, references = map(thinned, generate(name, 20, 400, 7))
    for distance, p in [
        *((distance, 3) for distance in DISTANCES),
        ("minkowski", 1.5),
        ("minkowski", 0.7),
    ]:
        taken.clear()
        assert_exact(queries, references, 9, distance, p)
        assert taken == {"sparse"}
        np.testing.assert_array_equal(
            pairwise(queries, references, distance, p=p),
            pairwise(queries.toarray(), references.toarray(), distance, p=p),
        )


@pytest.mark.parametrize("route", ["direct", "float32", "tree"])
@pytest.mark.parametrize("p", [0.5, 1, 1.5, 2, 2.2, 4, 7.5, 20])
def test_other_powers(route, p, assert_exact):
    for name in ("gaussian", "tenths"):
        assert_exact(*generate(name, *SHAPES[route]), 5, "minkowski", p, checked=slice(20))


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine", "inner_product"])
@pytest.mark.parametrize("kind", ["category", "category and years", "short texts", "unit texts"])
def test_sparse_rows_of_common_kinds(kind, distance, assert_exact, taken, monkeypatch):
    monkeypatch.setattr("nearkin.engine.search.sparse._USUAL_ROOM", 100)
    random, rows = np.random.default_rng(0), np.zeros((1500, 80))
    rows[np.arange(1500), random.integers(4, 80, 1500)] = 1
    if "texts" in kind:
        rows[np.arange(1500), random.integers(80, size=1500)] += random.integers(3, size=1500)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) if "unit" in kind else 1
    else:
        rows[:, :4] = random.standard_normal((1500, 4)) + (2000 if "years" in kind else 0)
    assert_exact(csr_array(rows[:300]), csr_array(rows), 60, distance, checked=slice(None, None, 9))
    assert taken == {"sparse"}


@pytest.mark.parametrize(
    ("name", "routes"),
    [
        ("offset", {"float32"}),
        ("sorted", {"float32"}),
        ("distant groups", {"float32"}),
        ("duplicates", {"float32", "direct"}),
    ],
)
def test_only_crowded_shortlists_go_to_float64(name, routes, taken):
    nearest(*generate(name, 100, 5000, 16), 5)
    assert taken == routes


@pytest.mark.parametrize("offset", [0, 1e15])  # the larger makes the hashes of unequal rows collide
@pytest.mark.parametrize("distance", DISTANCES)
def test_surplus_copies_are_not_searched(distance, offset, assert_exact, monkeypatch):
    monkeypatch.setattr(chunks, "CONVERTED_VALUES", 30_000)
    rows = np.random.default_rng(0).integers(2, size=(20_000, 6)) + np.array(
        [offset, 0, 0, 0, 0, 0]
    )
    kept = rows_worth_searching(References.checked(rows, distance, 3, 1).asked(rows[:600], 1), k=9)
    assert len(kept) < len(rows) if offset else len(kept) == 9 * 2**6
    assert_exact(rows[:600] + 0.5, rows, 9, distance, checked=slice(20))
    assert_exact(rows[:600], rows, 9, distance, checked=slice(20))


@pytest.mark.parametrize(("name", "route"), [("sorted", "tree"), ("gaussian", "float32")])
def test_a_trial_decides_on_the_tree_for_several_columns(name, route, assert_exact, taken):
    queries, references = generate(name, 2000, 60_000, 9)
    assert_exact(queries, references, 5, "euclidean", checked=slice(10))
    assert ("float32" in taken) == (route == "float32")


def test_an_outlier_among_the_references_widens_no_margin(taken):
    queries, references = generate("gaussian", 100, 5000, 16)
    references[0] = 1e9
    nearest(queries, references, 5)
    assert taken == {"float32"}


@pytest.mark.parametrize("seed", range(150))
def test_random_shapes_in_small_chunks(seed, assert_exact, monkeypatch):
    random = np.random.default_rng(seed)
    queries, references, columns = (int(most ** random.random()) for most in (400, 30, 20))
    references = 100 * references + int(random.integers(100))
    monkeypatch.setattr(chunks, "CONVERTED_VALUES", int(random.integers(500, 20_000)))
    monkeypatch.setattr(tree, "_TREE_VALUES", chunks.CONVERTED_VALUES)
    monkeypatch.setattr(chunks, "BATCH_VALUES", int(random.integers(2000, 50_000)))
    name, distance = random.choice(list(DATA)), str(random.choice(list(DISTANCES)))
    sides = generate(name, min(references, 3 * queries), references, columns, seed)
    k = int(references ** random.random() ** 2)
    assert_exact(*sides, k, distance, threads=1 + seed % 3, checked=slice(-40, None))


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("layout", ["narrow", "wide", "sparse"])
def test_threads_and_shards_change_nothing(layout, distance):
    queries, references = generate("tenths", 2100, 2000, 2 if layout == "narrow" else 9)
    if layout == "sparse":
        queries, references = thinned(queries[:330]), thinned(references)
    whole = nearest(queries, references, 12, distance, threads=1)
    np.testing.assert_array_equal(nearest(queries, references, 12, distance, threads=3), whole)
    for shard in (slice(5, 6), slice(20, 30), slice(100, 190)):
        part = nearest(queries[shard], references, 12, distance)
        np.testing.assert_array_equal(part, [result[shard] for result in whole])
    np.testing.assert_array_equal(
        pairwise(queries[:200], references, distance, threads=3),
        pairwise(queries[:200], references, distance, threads=1),
    )


@pytest.mark.parametrize("queries", [1, 7])
@pytest.mark.parametrize("distance", DISTANCES)
def test_threads_share_the_references_of_a_few_queries(distance, queries, assert_exact):
    assert_exact(*generate("small integers", queries, 250_001, 3), 40, distance, threads=3)


@pytest.mark.parametrize("route", SHAPES)
def test_every_row_can_be_asked_for(route, assert_exact):
    queries, references = generate("small integers", *SHAPES[route])
    assert_exact(queries, references, len(references), "euclidean")


@pytest.mark.parametrize("route", SHAPES)
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "minkowski", "canberra", "cosine"])
def test_agrees_with_scikit_learn(distance, route):
    queries, references = (abs(rows) for rows in generate("gaussian", *SHAPES[route]))
    p = 3 if distance == "minkowski" else 2
    peer = NearestNeighbors(n_neighbors=6, metric=distance, p=p, algorithm="brute").fit(references)
    expected_distances, expected_indices = peer.kneighbors(queries)
    distances, indices = nearest(queries, references, 6, distance)
    np.testing.assert_array_equal(indices, expected_indices)
    np.testing.assert_allclose(distances, expected_distances, atol=1e-6)
