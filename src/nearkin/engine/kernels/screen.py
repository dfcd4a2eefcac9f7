"""The dense scans. Each lists, of the references from `begin` to `end`, those that score low."""

import math
from typing import Any

import numpy as np

from nearkin.engine.kernels.block import LANES, add_up, below, first_lane, least
from nearkin.engine.kernels.bytewise import OFFSET, add_dots, add_run
from nearkin.engine.kernels.compiler import entry, inlined
from nearkin.engine.kernels.memory import align_stack, down, load, store, zeros
from nearkin.engine.kernels.metric import CUBE, GAP, SHARE, Metric
from nearkin.engine.kernels.rounding import ERROR, SQUARED, STEP
from nearkin.engine.kernels.scores import (
    ROWS,
    BytePanels,
    Rounded,
    byte_scores,
    power_scores,
    product_scores,
    share_scores,
)
from nearkin.engine.kernels.shortlists import Shortlists, append, append_below
from nearkin.engine.kernels.tiles import PAIR, pair_sums


@entry
def scan_products(
    panels: np.ndarray, references: Rounded, lists: Shortlists, begin: int, end: int
) -> None:
    for position in range(len(panels)):
        panel, base = panels[position], position * LANES
        for row in range(begin, end, ROWS):
            scores = product_scores(panel, references, row, lists.latest, None)
            if below(least(scores), load(lists.limits, base, 1)):
                store(lists.latest, 0, scores)
                for line in range(min(ROWS, end - row)):
                    append_below(lists, base, line * LANES, row + line)


@entry
def scan_terms(
    metric: Metric, panels: np.ndarray, references: Rounded, lists: Shortlists, begin: int, end: int
) -> None:
    for position in range(len(panels)):
        panel, base = panels[position], position * LANES
        for row in range(begin, end, PAIR):
            if metric.term == GAP:  # a constant kind leaves no branch in the loop
                scores = pair_sums(np.int64(GAP), 1.0, panel, references.values, row)
            elif metric.term == CUBE:
                scores = pair_sums(np.int64(CUBE), 3.0, panel, references.values, row)
            elif metric.term == SHARE:
                scores = share_scores(panel, references.values, row)
            else:
                scores = power_scores(panel, references.values, row, metric.power)
            if below(least(scores), load(lists.limits, base, 1)):
                store(lists.latest, 0, scores)
                for line in range(min(PAIR, end - row)):
                    append_below(lists, base, line * LANES, row + line)


@inlined
def _byte_score(estimate: np.float32, error: np.float32, is_root: bool) -> Any:
    """For a distance: the coded query is at least this far from the true reference."""
    return math.sqrt(max(estimate, np.float32(0))) - error if is_root else estimate


@entry
def scan_bytes(
    is_root: bool, queries: BytePanels, references: Rounded, lists: Shortlists, begin: int, end: int
) -> None:
    align_stack()
    for base in range(0, len(queries.weights), LANES):
        for row in range(begin, end, ROWS):
            estimates = byte_scores(queries, base, references, row, None)
            widest = load(lists.limits, base, 1)
            if is_root:
                widest = widest - least(-down(references.facts, row, ERROR, ROWS))
                widest = widest * widest
            if not below(least(estimates), widest):
                continue
            store(lists.latest, 0, estimates)
            for line in range(min(ROWS, end - row)):
                error, bars = references.facts[row + line, ERROR], load(lists.limits, base, 1)
                if is_root:
                    bars = (bars + error) * (bars + error)
                lanes = below(load(lists.latest, line * LANES, 1), bars)
                while lanes:
                    lane = first_lane(lanes)
                    lanes &= lanes - 1
                    estimate = lists.latest[np.uint64(line * LANES + lane)]
                    append(lists, base + lane, _byte_score(estimate, error, is_root), row + line)


@entry
def scan_bytes_singly(
    is_root: bool,
    codes: np.ndarray,
    code_sums: np.ndarray,
    queries: BytePanels,
    references: Rounded,
    lists: Shortlists,
    begin: int,
    end: int,
) -> None:
    """For too few queries to fill a panel, the lanes run along the row.

    `codes` has the queries' rows, with zeros up to a whole panel's width. These cancel what is read
    beyond the end of a reference, for which the array leaves room.
    """
    width, facts = references.values.shape[1], references.facts
    for row in range(begin, end):
        for query in range(len(codes)):
            dots = zeros(codes, 1)
            for column in range(0, width, LANES):
                own = load(codes, query * codes.shape[1] + column, 1)
                other = load(references.values, row * width + column, 1)
                dots = add_run(dots, add_dots(zeros(codes, 1), own, other))
            product = np.float32(add_up(dots) - OFFSET * code_sums[query]) * facts[row, STEP]
            squares = facts[row, SQUARED] + queries.squares[query]
            estimate = product * queries.weights[query] + squares
            score = _byte_score(estimate, facts[row, ERROR], is_root)
            if score < lists.limits[query]:
                append(lists, query, score, row)
