"""Searches: the main kinds of work, then input that is awkward for one route or another."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from benchmarks.data import embeddings, fashion_mnist, gaussian, numbers_and_category, word_counts
from benchmarks.harness import Case, Contest
from benchmarks.search_peers import FITTED_PEERS, FLOAT32_PEERS, PEERS, WIDE_PEERS, Sides, check
from nearkin.engine.search.index import Index
from nearkin.engine.search.nearest import nearest


def search(
    name: str,
    work: str,
    make: Callable[[], Sides],
    peers: tuple[str, ...] = ("scikit-learn",),
    target: float = 1,
    distance: str = "euclidean",
    k: int = 30,
    p: float = 3,
) -> Case:
    def prepare() -> Contest:
        sides, power = make(), p if distance == "minkowski" else 2
        dtypes = {PEERS[peer][1] for peer in peers}
        as_type = {dtype: [side.astype(dtype) for side in sides] for dtype in dtypes}
        return Contest(
            ours=partial(nearest, *sides, k, distance, p=p),
            peers={
                peer: partial(PEERS[peer][0], *as_type[PEERS[peer][1]], k, distance, power)
                for peer in peers
            },
            check=partial(check, sides, distance, p),
        )

    return Case(f"search-{name}", work, prepare, target)


def indexed(count: int, columns: int, k: int = 30) -> Case:
    """Every contender's index is made and used once before it is timed."""

    def prepare() -> Contest:
        queries, references = sides = embedded(count, columns)()
        fitted = cache(lambda peer: FITTED_PEERS[peer](references, k))
        return Contest(
            ours=partial(Index(references).nearest, queries, k),
            peers={
                peer: partial(lambda peer: fitted(peer)(queries), peer) for peer in FITTED_PEERS
            },
            check=partial(check, sides, "euclidean", 2),
        )

    queries = "1 query" if count == 1 else f"{count} queries"
    work = f"`Index` against fitted peers, embeddings 100,000 × {columns}, {queries}"
    return Case(f"index-{columns}-{count}", work, prepare, target=2)


def embedded(queries: int, columns: int) -> Callable[[], Sides]:
    return lambda: (embeddings(queries, columns, seed=1), embeddings(100_000, columns))


def with_a_category() -> Sides:
    return numbers_and_category(3000, 6, 1000, seed=1), numbers_and_category(15_000, 6, 1000)


def short_texts() -> Sides:
    return word_counts(2000, 20_000, length=8, seed=1), word_counts(40_000, 20_000, length=8)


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
        WIDE_PEERS,
        target=4,
    ),
    *(
        search(
            f"embeddings-{columns}",
            f"Euclidean, embeddings 100,000 × {columns}, 3,000 queries",
            embedded(3000, columns),
            FLOAT32_PEERS,
            target=4,
        )
        for columns in (384, 768)
    ),
    *(indexed(count, columns) for columns in (384, 768) for count in (1, 32)),
    *(
        search(
            f"k-128-{rows}",
            f"A study's search, k = 128, Gaussian {rows:,} × {columns}, {rows // 4:,} queries",
            normal(rows // 4, rows, columns),
            ("scikit-learn brute", *FLOAT32_PEERS),
            target=2,
            k=128,
        )
        for rows, columns in [(1000, 8), (5000, 24), (20_000, 64)]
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
    *(
        search(
            f"category-{distance}",
            f"{distance.title()}, 6 numbers and 1,000 one-hot columns, 15,000 rows, 3,000 queries",
            with_a_category,
            ("scikit-learn", "scikit-learn float32"),
            distance=distance,
        )
        for distance in ("euclidean", "manhattan", "cosine")
    ),
    search(
        "short-texts",
        "Euclidean, generated texts of 8 words, 40,000 rows, 2,000 queries",
        short_texts,
        ("scikit-learn", "scikit-learn float32"),
    ),
    search(
        "any-power",
        "Minkowski p=2.2, Gaussian 20,000 × 64, 200 queries",
        normal(200, 20_000, 64),
        ("scikit-learn", "FAISS"),
        distance="minkowski",
        p=2.2,
    ),
    search(
        "20000-columns",
        "Gaussian 3,000 × 20,000, 500 queries",
        normal(500, 3000, 20_000),
        WIDE_PEERS,
    ),
    search(
        "wide-groups",
        "Two groups 1e9 apart, 20,000 × 400, 1,000 queries",
        normal(1000, 20_000, 400, distant_groups),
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
    search(
        "few-queries",
        "30 queries without an `Index`, embeddings 100,000 × 384",
        embedded(30, 384),
        FLOAT32_PEERS,
    ),
    search("one-column", "One column, 500,000 rows, 50,000 queries", normal(50_000, 500_000, 1)),
]
