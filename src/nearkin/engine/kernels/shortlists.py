"""Each query's shortlist: the rows that have scored below its limit."""

from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import below, first_lane
from nearkin.engine.kernels.compiler import entry, inlined
from nearkin.engine.kernels.memory import load


class Shortlists(NamedTuple):
    scores: np.ndarray  # (queries, room)
    places: np.ndarray  # of the rows, in the order of the scan
    lengths: np.ndarray
    limits: np.ndarray  # NaN for a spare lane, and for a query that has been given up
    latest: np.ndarray  # the scores of one block


@inlined
def append(lists: Shortlists, query: int, score: float, place: int) -> None:
    """A full list overwrites its last entry, and `prune` then gives the query up."""
    line = np.uint64(query)
    length = lists.lengths[line]
    lists.scores[line, length], lists.places[line, length] = score, place
    lists.lengths[line] = min(length + 1, lists.scores.shape[1] - 1)


@inlined
def append_below(lists: Shortlists, base: int, start: int, place: int) -> None:
    """List a row for each query from `base` on whose score in `latest[start:]` is low enough."""
    lanes = below(load(lists.latest, start, 1), load(lists.limits, base, 1))
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        append(lists, base + lane, lists.latest[np.uint64(start + lane)], place)


@inlined
def kth_or_above(scores: np.ndarray, k: int) -> Any:
    """A value that k or a few more scores are within. Bisection, unlike selection, vectorises."""
    low = high = scores[0]
    for place in range(len(scores)):
        low, high = min(low, scores[place]), max(high, scores[place])
    if k == 1:
        return low
    for _ in range(64):
        middle, within = low + (high - low) / np.float32(2), np.int32(0)
        if not low < middle < high:
            break
        for place in range(len(scores)):
            within = np.int32(within + (scores[place] <= middle))
        if within < k:
            low = middle
        else:
            high = middle
            if within <= k + k // 16:
                break
    return high


@entry
def prune(
    lists: Shortlists,
    rank: int,
    most: int,
    gain: float,
    additions: np.ndarray,
    raises: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Lower each limit to `gain` times the score of this rank, plus the query's addition.

    Any `raises`, by place, are added to the scores for that ranking. The rows beyond the new limit
    are dropped, and a query that keeps more than `most` is given up.
    """
    for query in range(len(additions)):
        length = np.int64(lists.lengths[query])
        scores, places = lists.scores[query, :length], lists.places[query]
        if rank <= length < lists.scores.shape[1] - 1:
            ranked = spare[:length] if len(raises) else scores
            for place in range(length if len(raises) else 0):
                ranked[place] = scores[place] + raises[places[place]]
            limit = gain * kth_or_above(ranked, rank) + additions[query]
            lists.limits[query] = min(lists.limits[query], limit + abs(limit) * 2.0**-20)
            kept, limit = np.uint64(0), lists.limits[query]
            for place in range(length):
                score = scores[place]
                scores[kept], places[kept] = score, places[place]
                kept += np.uint64(score < limit)
            lists.lengths[query] = length = np.int64(kept)
        if length > min(most, lists.scores.shape[1] - 2):
            lists.lengths[query], lists.limits[query] = 0, np.nan


@entry
def collect(
    lists: Shortlists, order: np.ndarray, starts: np.ndarray, rows: np.ndarray, scores: np.ndarray
) -> None:
    """Join the lists end to end, with each place turned into its row."""
    for query in range(len(starts) - 1):
        for position in range(lists.lengths[query]):
            to = np.uint64(starts[query] + position)
            rows[to], scores[to] = (
                order[lists.places[query, position]],
                lists.scores[query, position],
            )
