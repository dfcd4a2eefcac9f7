"""Dense rows as the kernels take them: a bounded number at a time, and contiguous."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import PIECE_VALUES, Rows, read_only, spans
from nearkin.engine.kernels.metric import Metric, divide_by_lengths, find_lengths
from nearkin.engine.kernels.tiles import Stored
from nearkin.engine.search.problem import Problem
from nearkin.engine.tiles import NO_LENGTHS, is_readable

# Rows of length 1 get an extra column for each side, which is 1 in that side's zero rows. Every row
# then has length 1, and a zero row is at right angles to all rows of the other side.
QUERY_SIDE, REFERENCE_SIDE = range(2)

CONVERTED_VALUES = 2**22  # of references that are copied as float64, at once
IN_PLACE_VALUES = 2**26  # of references that are read where they lie, and rounded at once
BATCH_VALUES = 5_000_000  # of queries and their neighbours, searched at once
_SMALL_VALUES = 2**20  # so few are always copied, so that small searches compile one set of kernels
_MOST_ROWS = 2**20


class Chunk(NamedTuple):
    first: int  # the index of its first row
    stored: Stored

    @property
    def size(self) -> int:
        return len(self.stored.rows)


def float_rows(rows: Rows, metric: Metric, side: int, threads: int = 1) -> np.ndarray:
    """The rows themselves, where they will do."""
    if is_readable(rows) and rows.dtype == np.float64 and not metric.unit_rows:
        return read_only(rows)
    return read_only(float_copy(rows, metric, side, threads))


def float_copy(rows: Rows, metric: Metric, side: int, threads: int = 1) -> np.ndarray:
    count, width = rows.shape
    values = np.empty((count, width + 2 * metric.unit_rows))

    def convert(span: slice) -> None:
        piece = values[span]
        piece[:, :width] = rows[span] if isinstance(rows, np.ndarray) else rows[span].toarray()
        if metric.unit_rows:
            piece[:, width:] = 0
            starts = np.arange(len(piece) + 1) * (width + 2)
            piece[:, width + side] = normalise(piece.ravel(), starts)

    map_in_threads(convert, spans(count, 2 * PIECE_VALUES // width), threads)
    return values


def normalise(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Bring each row, `values[starts[i]:starts[i + 1]]`, to length 1. Say which are all zeros."""
    lengths = np.empty((len(starts) - 1, 2))
    find_lengths(read_only(values), starts, lengths)
    divide_by_lengths(values, starts, lengths)
    return lengths[:, 1] == 0


def query_batches(problem: Problem, threads: int, k: int = 0) -> Iterator[tuple[slice, np.ndarray]]:
    """The place of each batch, and its rows. A route keeps a few copies of it and its heaps."""
    queries = problem.queries
    for span in spans(queries.shape[0], BATCH_VALUES // (problem.width + 2 * k + 8)):
        yield span, float_rows(queries[span], problem.metric, QUERY_SIDE, threads)


def reference_chunks(problem: Problem, threads: int) -> Iterator[Chunk]:
    references = problem.references
    is_in_place = is_readable(references) and references.size > _SMALL_VALUES
    values = IN_PLACE_VALUES if is_in_place else CONVERTED_VALUES
    for span in spans(references.shape[0], min(values // problem.width, _MOST_ROWS)):
        make = partial(_stored, references[span], problem.metric, is_in_place, threads)
        # Sparse rows would take far more room if they were all kept dense.
        is_kept = isinstance(references, np.ndarray)
        yield Chunk(span.start, problem.prepared(("rows", span.start), make) if is_kept else make())


def _stored(rows: Rows, metric: Metric, is_in_place: bool, threads: int) -> Stored:
    if not is_in_place:
        return Stored(float_rows(rows, metric, REFERENCE_SIDE, threads), NO_LENGTHS)
    rows, (count, width) = read_only(rows), rows.shape
    if not metric.unit_rows:
        return Stored(rows, NO_LENGTHS)
    lengths, starts = np.empty((count, 2)), np.arange(count + 1) * width
    map_in_threads(
        lambda span: find_lengths(rows.ravel(), starts[span.start :], lengths[span]),
        spans(count, CONVERTED_VALUES // width),
        threads,
    )
    return Stored(rows, lengths)
