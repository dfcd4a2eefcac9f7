"""The peers' searches, and the check of nearkin's answers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from nearkin.common.threads import thread_count

CHECKED_QUERIES = 24
Sides = tuple[Any, Any]  # queries, references


def scikit_learn(
    queries: Any, references: Any, k: int, distance: str, p: float, **options: Any
) -> Any:
    from sklearn.neighbors import NearestNeighbors

    model = NearestNeighbors(n_neighbors=k, metric=distance, p=p, n_jobs=thread_count(), **options)
    return model.fit(references).kneighbors(queries)


def scikit_learn_unit(queries: Any, references: Any, k: int, distance: str, p: float) -> Any:
    """Its quickest dense cosine search is the Euclidean one, on rows of length 1."""
    from sklearn.preprocessing import normalize

    return scikit_learn(normalize(queries), normalize(references), k, "euclidean", p)


def intelex(queries: Any, references: Any, k: int, distance: str, p: float) -> Any:
    from sklearnex.neighbors import NearestNeighbors

    algorithm = "kd_tree" if references.shape[1] <= 4 else "brute"
    model = NearestNeighbors(n_neighbors=k, metric=distance, p=p, algorithm=algorithm)
    return model.fit(references).kneighbors(queries)


def faiss_flat(queries: Any, references: Any, k: int, distance: str, p: float) -> Any:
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
    return faiss.knn(queries, references, k, metric, p)


def kd_tree(queries: Any, references: Any, k: int, distance: str, p: float) -> Any:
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


def brute_force(queries: Any, references: Any, distance: str, p: float) -> np.ndarray:
    if not isinstance(references, np.ndarray):
        from sklearn.metrics.pairwise import pairwise_distances

        return np.asarray(pairwise_distances(queries, references, distance))
    options: dict[str, Any] = {"p": p} if distance == "minkowski" else {}
    name: Any = "cityblock" if distance == "manhattan" else distance
    return np.asarray(cdist(queries.astype(float), references.astype(float), name, **options))


def check(sides: Sides, distance: str, p: float, result: tuple[np.ndarray, np.ndarray]) -> None:
    """On a sample of queries: distinct rows, at the distances given, which are the smallest."""
    (queries, references), (distances, indices) = sides, result
    chosen = np.unique(np.linspace(0, len(distances) - 1, CHECKED_QUERIES).astype(int))
    expected = brute_force(queries[chosen], references, distance, p)
    agree = partial(np.testing.assert_allclose, distances[chosen], rtol=1e-12, atol=1e-13)
    agree(np.take_along_axis(expected, indices[chosen], axis=1))
    agree(np.sort(expected, axis=1)[:, : distances.shape[1]])
    assert np.all(np.diff(np.sort(indices, axis=1), axis=1) > 0), "a row is listed twice"


def fitted_intelex(references: Any, k: int) -> Callable[[Any], Any]:
    from sklearnex.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=k, algorithm="brute").fit(references).kneighbors


def fitted_faiss(references: Any, k: int) -> Callable[[Any], Any]:
    import faiss

    index = faiss.IndexFlatL2(references.shape[1])
    index.add(references)
    return partial(index.search, k=k)


FITTED_PEERS = {"intelex float32": fitted_intelex, "FAISS": fitted_faiss}
