"""Searches: the main kinds of work, then input that is awkward for one route or another."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from benchmarks.data import fashion_mnist, gaussian, word_counts
from benchmarks.harness import Case, Contest
from nearkin.common.threads import thread_count
from nearkin.engine.search.nearest import nearest

CHECKED_QUERIES = 24
Sides = tuple[Any, Any]  # queries, references


def scikit_learn(queries: Any, references: Any, k: int, distance: str, **options: Any) -> Any:
    from sklearn.neighbors import NearestNeighbors

    p = 3 if distance == "minkowski" else 2
    model = NearestNeighbors(n_neighbors=k, metric=distance, p=p, n_jobs=thread_count(), **options)
    return model.fit(references).kneighbors(queries)


def scikit_learn_unit(queries: Any, references: Any, k: int, distance: str) -> Any:
    """Its quickest dense cosine search is the Euclidean one, on rows of length 1."""
    from sklearn.preprocessing import normalize

    return scikit_learn(normalize(queries), normalize(references), k, "euclidean")


def intelex(queries: Any, references: Any, k: int, distance: str) -> Any:
    from sklearnex.neighbors import NearestNeighbors

    algorithm = "kd_tree" if references.shape[1] <= 4 else "brute"
    p = 3 if distance == "minkowski" else 2
    model = NearestNeighbors(n_neighbors=k, metric=distance, p=p, algorithm=algorithm)
    return model.fit(references).kneighbors(queries)


def faiss_flat(queries: Any, references: Any, k: int, distance: str) -> Any:
    import faiss

    if distance == "cosine":
        queries, references = queries.copy(), references.copy()
        faiss.normalize_L2(queries)
        faiss.normalize_L2(references)
    metric = {
        "euclidean": faiss.METRIC_L2,
        "cosine": faiss.METRIC_INNER_PRODUCT,
        "manhattan": faiss.METRIC_L1,
        "minkowski": faiss.METRIC_Lp,
        "canberra": faiss.METRIC_Canberra,
    }[distance]
    return faiss.knn(queries, references, k, metric, 3.0)


def kd_tree(queries: Any, references: Any, k: int, distance: str) -> Any:
    tree = cKDTree(references, balanced_tree=False, compact_nodes=False)  # the quickest to build
    return tree.query(queries, k, workers=thread_count())


# Each with the dtype that it is timed on; the conversion is not timed.
PEERS: dict[str, tuple[Callable[..., Any], Any]] = {
    "scikit-learn": (scikit_learn, np.float64),
    "scikit-learn float32": (scikit_learn, np.float32),
    "scikit-learn brute": (partial(scikit_learn, algorithm="brute"), np.float64),
    "scikit-learn on unit rows": (scikit_learn_unit, np.float64),
    "intelex float32": (intelex, np.float32),
    "FAISS": (faiss_flat, np.float32),
    "cKDTree": (kd_tree, np.float64),
}
FLOAT32_PEERS = ("intelex float32", "FAISS")
WIDE_PEERS = ("scikit-learn", *FLOAT32_PEERS)


def brute_force(queries: Any, references: Any, distance: str) -> np.ndarray:
    if not isinstance(references, np.ndarray):
        from sklearn.metrics.pairwise import cosine_distances

        return np.asarray(cosine_distances(queries, references))
    options: dict[str, Any] = {"p": 3} if distance == "minkowski" else {}
    name: Any = "cityblock" if distance == "manhattan" else distance
    return np.asarray(cdist(queries.astype(float), references.astype(float), name, **options))


def check(sides: Sides, distance: str, result: tuple[np.ndarray, np.ndarray]) -> None:
    """On a sample of queries: distinct rows, at the distances given, which are the smallest."""
    (queries, references), (distances, indices) = sides, result
    chosen = np.unique(np.linspace(0, len(distances) - 1, CHECKED_QUERIES).astype(int))
    expected = brute_force(queries[chosen], references, distance)
    agree = partial(np.testing.assert_allclose, distances[chosen], rtol=1e-12, atol=1e-14)
    agree(np.take_along_axis(expected, indices[chosen], axis=1))
    agree(np.sort(expected, axis=1)[:, : distances.shape[1]])
    assert np.all(np.diff(np.sort(indices, axis=1), axis=1) > 0), "a row is listed twice"


def search(
    name: str,
    work: str,
    make: Callable[[], Sides],
    peers: tuple[str, ...] = ("scikit-learn",),
    target: float = 1,
    distance: str = "euclidean",
    k: int = 30,
) -> Case:
    def prepare() -> Contest:
        sides = make()
        dtypes = {PEERS[peer][1] for peer in peers}
        as_type = {dtype: [side.astype(dtype) for side in sides] for dtype in dtypes}
        return Contest(
            ours=partial(nearest, *sides, k, distance),
            peers={
                peer: partial(PEERS[peer][0], *as_type[PEERS[peer][1]], k, distance)
                for peer in peers
            },
            check=partial(check, sides, distance),
        )

    return Case(f"search-{name}", work, prepare, target)


def pictures() -> Sides:
    return fashion_mnist("t10k")[:5000].astype(np.float32), fashion_mnist().astype(np.float32)


def normal(
    queries: int, rows: int, columns: int, change: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Callable[[], Sides]:
    return lambda: (change(gaussian(queries, columns, seed=1)), change(gaussian(rows, columns)))


def awkward(change: Callable[[np.ndarray], np.ndarray]) -> Callable[[], Sides]:
    return normal(2000, 50_000, 32, change)


def documents() -> Sides:
    return word_counts(4000, 50_000, seed=1), word_counts(40_000, 50_000)


def ten_distinct(rows: np.ndarray) -> np.ndarray:
    return gaussian(10, rows.shape[1])[np.arange(len(rows)) % 10]


def one_outlier(rows: np.ndarray) -> np.ndarray:
    rows[0, 0] = 1e9
    return rows


def distant_groups(rows: np.ndarray) -> np.ndarray:
    rows[::2] += 1e9
    return rows


def trend(rows: np.ndarray) -> np.ndarray:
    return rows + np.linspace(0, 1000, len(rows))[:, None]


def one_hot(rows: np.ndarray) -> np.ndarray:
    levels = rows.reshape(len(rows), -1, 8)
    return (levels == levels.max(axis=2, keepdims=True)).reshape(rows.shape).astype(float)


FASHION = "Fashion-MNIST 60,000 × 784, 5,000 queries"
MEDIUM = "Gaussian 20,000 × 64, 1,000 queries"
AWKWARD = "50,000 × 32, 2,000 queries"

CASES = [
    search("fashion", f"Euclidean, {FASHION}", pictures, WIDE_PEERS, target=3),
    search(
        "fashion-cosine",
        f"Cosine, {FASHION}",
        pictures,
        ("scikit-learn on unit rows", *FLOAT32_PEERS),
        target=3,
        distance="cosine",
    ),
    search(
        "128-columns",
        "Euclidean, Gaussian 100,000 × 128, 5,000 queries",
        normal(5000, 100_000, 128),
        ("scikit-learn float32", *WIDE_PEERS),
        target=2,
    ),
    search(
        "12-columns",
        "Euclidean, Gaussian 100,000 × 12, 10,000 queries",
        normal(10_000, 100_000, 12),
        ("scikit-learn brute", *FLOAT32_PEERS),
        target=2,
    ),
    search(
        "3-columns",
        "Euclidean, Gaussian 500,000 × 3, 50,000 queries",
        normal(50_000, 500_000, 3),
        ("cKDTree", "scikit-learn", "intelex float32"),
    ),
    *(
        search(distance, f"{words}, {MEDIUM}", normal(1000, 20_000, 64), peers, target, distance)
        for distance, words, peers, target in [  # intelex is the slowest by far at p=3
            ("canberra", "Canberra", ("scikit-learn", "FAISS"), 20),
            ("minkowski", "Minkowski p=3", ("scikit-learn", "FAISS"), 20),
            ("manhattan", "Manhattan", WIDE_PEERS, 2),
        ]
    ),
    search(
        "sparse",
        "Cosine, generated word counts 40,000 × 50,000, 4,000 queries",
        documents,
        ("scikit-learn", "scikit-learn float32"),
        target=10,
        distance="cosine",
    ),
    search("duplicates", f"Ten distinct rows, {AWKWARD}", awkward(ten_distinct)),
    search("one-hot", f"One-hot columns, {AWKWARD}", awkward(one_hot)),
    search("offset", f"An offset of 1e9, {AWKWARD}", awkward(lambda rows: rows + 1e9)),
    search("outlier", f"One outlier of 1e9, {AWKWARD}", awkward(one_outlier)),
    search("groups", f"Two groups 1e9 apart, {AWKWARD}", awkward(distant_groups)),
    search("sorted", f"Sorted rows, {AWKWARD}", awkward(trend)),
    search("k-1", f"k = 1, {AWKWARD}", awkward(np.asarray), k=1),
    search("k-1000", f"k = 1,000, {AWKWARD}", awkward(np.asarray), k=1000),
    search("one-query", "One query, 100,000 × 128", normal(1, 100_000, 128)),
    search("one-column", "One column, 500,000 rows, 50,000 queries", normal(50_000, 500_000, 1)),
]
