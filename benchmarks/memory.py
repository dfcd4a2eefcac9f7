"""Check that the engine's working memory stays bounded at ten times the usual size of data.

It rewrites its table in docs/benchmarks.md.
"""

import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks import data
from benchmarks.report import write_section
from nearkin import kmeans, nearest


class Check(NamedTuple):
    work: str
    rows: int  # at the usual size
    make: Callable[[int], Any]
    run: Callable[[Any], Any]
    share: float = 0  # of the data's own size, which it may use beyond the fixed allowance


ALLOWANCE = 400e6  # bytes


def uniform(rows: int, columns: int, dtype: Any = np.float32) -> np.ndarray:
    return np.random.default_rng(0).random((rows, columns), dtype)


def clear_groups(rows: int) -> np.ndarray:
    return uniform(rows, 128) + 10 * uniform(12, 128)[np.arange(rows) % 12]


def search(distance: str, queries: int = 500) -> Callable[[Any], Any]:
    return lambda rows: nearest(rows[:queries], rows, 30, distance)


def fit(init: str = "random", **options: Any) -> Callable[[Any], Any]:
    return partial(kmeans, k=12, restarts=2, iterations=5, init=init, refine=False, **options)


CHECKS = [
    Check("Cosine search, 384 columns", 100_000, partial(uniform, columns=384), search("cosine")),
    Check(
        "Manhattan search, 64 columns", 100_000, partial(uniform, columns=64), search("manhattan")
    ),
    Check("Tree search, 3 columns", 500_000, partial(uniform, columns=3), search("euclidean")),
    Check(
        "Sparse cosine search", 40_000, partial(data.word_counts, words=50_000), search("cosine"), 1
    ),
    Check("k-means, 16 columns", 200_000, partial(uniform, columns=16), fit(), 1),
    Check("k-means in bytes, 128 columns", 100_000, clear_groups, fit(init="kmeans++"), 0.25),
    Check(
        "k-means that gives up bytes, 128 columns of noise",
        100_000,
        partial(uniform, columns=128),
        fit(),
        1.25,
    ),
    Check(
        "Mini-batch, 16 columns", 200_000, partial(uniform, columns=16), fit(algorithm="minibatch")
    ),
]


def peak_bytes(check: Check, rows: Any) -> int:
    """The most that was allocated at once, results included. The kernels allocate nothing."""
    tracemalloc.start()
    try:
        check.run(rows)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def main() -> None:
    head = "| Work | Rows | Data, MB | Extra, MB | At ten times: data | Extra | Allowed |"
    table, failed = [head, "| --- " * 7 + "|"], []
    print(head)
    for check in CHECKS:
        check.run(check.make(check.rows))  # compiling takes memory too
        figures = []
        for count in (check.rows, 10 * check.rows):
            rows = check.make(count)
            size = rows.nbytes if isinstance(rows, np.ndarray) else 12 * rows.nnz
            figures += [size, peak_bytes(check, rows)]
        allowed = ALLOWANCE + check.share * size
        cells = " | ".join(f"{figure / 1e6:,.0f}" for figure in [*figures, allowed])
        table.append(f"| {check.work} | {check.rows:,} | {cells} |")
        print(table[-1], flush=True)
        failed += [check.work] * (figures[-1] > allowed)
    write_section("memory", "\n".join(table))
    if failed:
        sys.exit(f"Over the allowance: {'; '.join(failed)}.")


if __name__ == "__main__":
    main()
