"""Searching by shortlist: scan cheap scores, measure the rows that score low, and check the result.

A query's limit is only a guess, made from the rows scanned so far. It is right if every row as near
as the k-th one found had to score below it, and a query for which that fails is searched again.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.engine.arrays import aligned, steps
from nearkin.engine.kernels.block import LANES
from nearkin.engine.kernels.metric import Metric, largest_sums
from nearkin.engine.kernels.ranking import keep_best, ranking_for
from nearkin.engine.kernels.scores import ROWS
from nearkin.engine.kernels.shortlists import Shortlists, collect, prune
from nearkin.engine.margins import Margins

NO_RAISES = np.empty(0, np.float32)
_FIRST_STAGE, _GROWTH = 96, 4  # rows are scanned in stages, with new limits after each


@dataclass(frozen=True)
class Scan:
    """Some queries and some references, ready to be scored."""

    metric: Metric
    margins: Margins
    order: np.ndarray  # the row at each place of the scan; any first part is a fair sample
    first: int  # the index of row 0
    list_rows: Callable[[Shortlists, int, int], None]  # scans the places from one to the other
    terms_per_place: float
    # Given some of the queries, the rows, where each query's begin, and their scores: the sums.
    measure: Callable[[slice, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    terms_per_sum: float
    raises: np.ndarray  # by place: how far a row's score is likely to be below its sum
    dtype: Any = np.float32

    def search(
        self, share: slice, room: int, distances: np.ndarray, indices: np.ndarray
    ) -> np.ndarray:
        """As `tasks.Work`. A query that needs more than `room` rows measured is given up."""
        count, k = distances.shape
        lists = self._empty_lists(count, room)
        lists.limits[:count] = self._needed_limits(distances)
        self._fill(lists, share, k)
        starts = np.zeros(count + 1, np.int64)
        np.cumsum(lists.lengths, dtype=np.int64, out=starts[1:])
        rows, scores = np.empty(starts[-1], np.int64), np.empty(starts[-1])
        collect(lists, self.order, starts, rows, scores)

        before = distances.copy(), indices.copy()
        ranking = ranking_for(k)
        for begin, end in steps(0, count, int(lists.lengths.max()) * (self.terms_per_sum + 64)):
            span, own = slice(begin, end), starts[begin : end + 1]
            sums = self.measure(span, rows, own, scores)
            keep_best(
                self.metric, rows, own, sums, self.first, ranking, distances[span], indices[span]
            )
        is_done = self._needed_limits(distances) <= lists.limits[:count]
        if not is_done.all():
            distances[~is_done], indices[~is_done] = (heap[~is_done] for heap in before)
        return is_done

    def _empty_lists(self, count: int, room: int) -> Shortlists:
        shape = count, (room + 2) | 17  # an odd width spreads the lists over the cache
        limits = aligned((count + -count % (4 * LANES),), self.dtype)
        limits[count:] = np.nan
        return Shortlists(
            np.empty(shape, self.dtype),
            np.empty(shape, np.uint32),
            np.zeros(count, np.uint32),
            limits,
            aligned((ROWS * LANES,), self.dtype),
        )

    def _needed_limits(self, distances: np.ndarray) -> np.ndarray:
        sums = np.empty(len(distances))
        largest_sums(self.metric, distances, sums)
        return self.margins.limits(sums).astype(self.dtype)

    def _fill(self, lists: Shortlists, share: slice, k: int) -> None:
        size, room, scanned = share.stop - share.start, lists.scores.shape[1], 0
        guess, spare = (self.margins.gain, self.margins.additions), np.empty(room, self.dtype)
        while scanned < size and not np.isnan(lists.limits).all():
            reached = max(_FIRST_STAGE, _GROWTH * scanned)
            reached = size if reached > 0.8 * size else reached
            places = share.start + scanned, share.start + reached
            for begin, end in steps(*places, self.terms_per_place, ROWS):
                self.list_rows(lists, begin, end)
            scanned, seen = reached, reached / size
            # Of the k nearest, fewer than `rank` are among the rows so far, but for 1 query in 10⁵.
            rank = min(k, math.ceil(k * seen + 4 * math.sqrt(k * seen * (1 - seen)) + 3))
            most = 4 * rank + _FIRST_STAGE + int(room * math.sqrt(seen))
            prune(lists, rank, most, *guess, self.raises, spare)
