"""The route for dense rows."""

import numpy as np

from nearkin.kernels.pairs import measure_pairs, search_pairs
from nearkin.search.chunks import QUERY_SIDE, REFERENCE_SIDE, float_rows, spans
from nearkin.search.problem import Problem
from nearkin.threads import map_in_threads


def search(problem: Problem, distances: np.ndarray, indices: np.ndarray, threads: int) -> None:
    metric = problem.metric
    references = float_rows(problem.references, metric, REFERENCE_SIDE)
    rows = np.arange(len(references))

    def search_span(span: slice) -> None:
        queries = float_rows(problem.queries[span], metric, QUERY_SIDE)
        search_pairs(metric, queries, references, rows, 0, distances[span], indices[span])

    map_in_threads(search_span, spans(len(distances), 256), threads)


def measure(problem: Problem, out: np.ndarray, threads: int) -> None:
    metric = problem.metric
    references = float_rows(problem.references, metric, REFERENCE_SIDE)
    rows = np.arange(len(references))

    def measure_span(span: slice) -> None:
        queries = float_rows(problem.queries[span], metric, QUERY_SIDE)
        measure_pairs(metric, queries, references, rows, out[span])

    map_in_threads(measure_span, spans(len(out), 256), threads)
