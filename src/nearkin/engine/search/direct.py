"""The direct route: every pair in float64."""

from functools import partial

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import PIECE_VALUES, spans, steps
from nearkin.engine.kernels.block import EXACT_LANES
from nearkin.engine.kernels.metric import Metric
from nearkin.engine.kernels.tiles import PAIR, measure_all, search_all
from nearkin.engine.search.chunks import Chunk, query_batches, reference_chunks
from nearkin.engine.search.problem import Problem, cost_of_a_term
from nearkin.engine.search.tasks import run_tasks
from nearkin.engine.tiles import empty_tile

_FEWEST_QUERIES, _MOST_QUERIES = 32, 512  # of a task, which copies every reference to a tile


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    for chunk in reference_chunks(problem, threads):
        for span, queries in query_batches(problem, threads):
            search_chunk(problem.metric, queries, chunk, distances[span], indices[span], threads)


def search_chunk(
    metric: Metric,
    queries: np.ndarray,
    chunk: Chunk,
    distances: np.ndarray,
    indices: np.ndarray,
    threads: int,
) -> np.ndarray:
    """Offer a chunk to heaps that hold only earlier rows. No query is left over."""

    def work(span: slice, share: slice, *heaps: np.ndarray) -> np.ndarray:
        part, tile = queries[span], empty_tile(queries.shape[1])
        limits = np.full(len(part), np.nan)
        for ends in steps(share.start, share.stop, _terms(metric, part), EXACT_LANES):
            search_all(metric, part, chunk.stored, tile, *ends, chunk.first, limits, *heaps)
        return np.ones(len(part), bool)

    return run_tasks(work, _tasks(queries, threads), chunk.size, distances, indices, threads)


def measure(problem: Problem, out: np.ndarray, threads: int) -> None:
    for chunk in reference_chunks(problem, threads):
        for span, queries in query_batches(problem, threads):
            parts = _tasks(queries, threads)
            shares = spans(chunk.size, -(-chunk.size // max(1, threads // len(parts))))
            work = partial(_measure_task, problem.metric, queries, chunk, out[span])
            map_in_threads(work, [(part, share) for part in parts for share in shares], threads)


def _measure_task(
    metric: Metric, queries: np.ndarray, chunk: Chunk, out: np.ndarray, task: tuple[slice, slice]
) -> None:
    (span, share), tile = task, empty_tile(queries.shape[1])
    for ends in steps(share.start, share.stop, _terms(metric, queries[span]), EXACT_LANES):
        measure_all(metric, queries[span], chunk.stored, tile, *ends, chunk.first, out[span])


def _terms(metric: Metric, queries: np.ndarray) -> int:
    """The work of one reference. Finishing a sum and offering it can cost as much as many terms."""
    return len(queries) * (queries.shape[1] * cost_of_a_term(metric) + 64)


def _tasks(queries: np.ndarray, threads: int) -> list[slice]:
    count, width = queries.shape
    most = min(_MOST_QUERIES, PIECE_VALUES // width, -(-count // threads))
    return spans(count, max(_FEWEST_QUERIES, most), PAIR)
