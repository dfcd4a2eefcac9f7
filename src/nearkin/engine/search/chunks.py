"""Dense rows as the kernels take them: a bounded number at a time, contiguous and float64."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import PIECE_VALUES, Rows, aligned, read_only, spans
from nearkin.engine.kernels.block import PANEL_BYTES
from nearkin.engine.kernels.metric import COSINE, Metric, normalise
from nearkin.engine.search.problem import Problem

# For the cosine, each side has an extra column that is 1 in its zero rows. Every row then has
# length 1, and a zero row is at right angles to all rows of the other side.
QUERY_SIDE, REFERENCE_SIDE = range(2)

CHUNK_VALUES = 2**22  # of references, converted at once
BATCH_VALUES = 5_000_000  # of queries and their neighbours, searched at once


def float_rows(rows: Rows, metric: Metric, side: int, threads: int = 1) -> np.ndarray:
    """The rows themselves, where they will do."""
    is_ready = isinstance(rows, np.ndarray) and rows.dtype == np.float64 and metric.kind != COSINE
    if is_ready and rows.flags.c_contiguous and rows.flags.aligned:
        return read_only(rows)
    return read_only(float_copy(rows, metric, side, threads))


def float_copy(rows: Rows, metric: Metric, side: int, threads: int = 1) -> np.ndarray:
    (count, width), is_cosine = rows.shape, metric.kind == COSINE
    values = np.empty((count, width + 2 * is_cosine))

    def convert(span: slice) -> None:
        piece = values[span]
        piece[:, :width] = rows[span] if isinstance(rows, np.ndarray) else rows[span].toarray()
        if is_cosine:
            piece[:, width:] = 0
            blank = np.empty(len(piece), bool)
            normalise(piece.ravel(), np.arange(len(piece) + 1) * (width + 2), blank)
            piece[:, width + side] = blank

    map_in_threads(convert, spans(count, PIECE_VALUES // width), threads)
    return values


def query_batches(problem: Problem, threads: int, k: int = 0) -> Iterator[tuple[slice, np.ndarray]]:
    """The place of each batch, and its rows. A route keeps a few copies of it and its heaps."""
    queries = problem.queries
    for span in spans(queries.shape[0], BATCH_VALUES // (problem.width + 2 * k + 8)):
        yield span, float_rows(queries[span], problem.metric, QUERY_SIDE, threads)


def reference_chunks(
    problem: Problem, threads: int, values: int | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """The index of each chunk's first row, and its rows."""
    references = problem.references
    rows = (values or CHUNK_VALUES) // max(problem.width, 4)
    for span in spans(references.shape[0], rows):
        yield span.start, float_rows(references[span], problem.metric, REFERENCE_SIDE, threads)


def lane_count(dtype: Any) -> int:
    return int(PANEL_BYTES // np.dtype(dtype).itemsize)


def as_panels(queries: np.ndarray) -> np.ndarray:
    """A (panels, columns, lanes) array. Spare lanes hold zeros."""
    (count, width), lanes = queries.shape, lane_count(queries.dtype)
    whole, rest = divmod(count, lanes)
    panels = aligned((whole + (rest > 0), width, lanes), queries.dtype)
    panels[:whole] = queries[: whole * lanes].reshape(whole, lanes, width).transpose(0, 2, 1)
    panels[whole:, :, :rest] = queries[whole * lanes :].T
    return panels
