"""Estimates for a panel of queries against a few references. The search and k-means share them."""

from typing import Any, NamedTuple

import numpy as np

from nearkin.engine.kernels.block import LANES, multiply_add
from nearkin.engine.kernels.bytewise import IN_HALVES, RUN, add_dots, add_run, as_floats, stacked
from nearkin.engine.kernels.compiler import inlined
from nearkin.engine.kernels.memory import down, load, prefetch, store, zeros
from nearkin.engine.kernels.rounding import SQUARED, STEP
from nearkin.engine.kernels.series import rough_exp2, rough_log2
from nearkin.engine.kernels.tiles import PAIR

ROWS = 6  # of references, in a block of products
SUMMED_COLUMNS = 256  # wider rows are summed in parts, which keeps the bound on rounding small
_LEAD = 2048  # values, which take about as long to use as memory takes to answer
_PADDING = 2.0**-62  # keeps a product of two Canberra denominators above 0 in float32


class Rounded(NamedTuple):
    """References in float32, or in bytes, four to an int32."""

    values: np.ndarray
    facts: np.ndarray  # see kernels/rounding.py


class BytePanels(NamedTuple):
    """Queries in bytes. The last three arrays have an entry for each lane."""

    values: np.ndarray  # (panels, columns / 4, lanes)
    starts: np.ndarray  # (panels, runs, lanes): what cancels the references' offset
    weights: np.ndarray  # the step times −2, or times −1 for the inner product
    squares: np.ndarray
    errors: np.ndarray


@inlined
def _fetch_ahead(panel: np.ndarray, row: int, column: int, pace: int | None) -> None:
    """Where each panel is used once, `pace` values of a later one are fetched with each column."""
    if pace is not None:
        step = row // ROWS * len(panel) + column
        prefetch(panel, max(panel.size, _LEAD) + step * pace, pace if LANES > 16 else 1)


@inlined
def product_scores(
    panel: np.ndarray, references: Rounded, row: int, spare: np.ndarray, pace: int | None
) -> Any:
    """Each reference's SQUARED plus its inner product with each lane."""
    total, column = down(references.facts, row, SQUARED, ROWS), 0
    while True:
        is_first, end = column == 0, min(column + SUMMED_COLUMNS, len(panel))
        while column < end:
            lanes = load(panel, column * LANES, 1)
            total = multiply_add(lanes, down(references.values, row, column, ROWS), total)
            _fetch_ahead(panel, row, column, pace)
            column += 1
        if not is_first:
            total = total + load(spare, 0, ROWS)
        if column == len(panel):
            return total
        store(spare, 0, total)
        total = zeros(panel, ROWS)


@inlined
def byte_scores(
    queries: BytePanels, base: int, references: Rounded, row: int, pace: int | None
) -> Any:
    """At most the squared distance between the coded rows, for the queries from `base` on."""
    panel, starts = queries.values[base // LANES], queries.starts[base // LANES]
    dots = zeros(panel, ROWS)
    for first in range(0, len(panel) if IN_HALVES else 1, RUN):
        run = stacked(load(starts, first // RUN * LANES, 1), ROWS)
        for column in range(first, min(first + RUN, len(panel))):
            lanes = load(panel, column * LANES, 1)
            run = add_dots(run, lanes, down(references.values, row, column, ROWS))
            _fetch_ahead(panel, row, column, pace)
        dots = add_run(dots, run)
    products = as_floats(dots) * down(references.facts, row, STEP, ROWS)
    squares = down(references.facts, row, SQUARED, ROWS) + load(queries.squares, base, 1)
    return multiply_add(products, load(queries.weights, base, 1), squares)


@inlined
def share_scores(panel: np.ndarray, references: np.ndarray, row: int) -> Any:
    """Canberra's terms two at a time, by one slow division: a/b + c/d = (ad + cb)/bd."""
    total, last = zeros(panel, PAIR), len(panel) - 1
    for column in range(0, len(panel), 2):
        x, y = load(panel, column * LANES, 1), down(references, row, column, PAIR)
        a, b = abs(x - y), abs(x) + (abs(y) + _PADDING)
        if column == last:
            return total + a / b
        x, y = load(panel, (column + 1) * LANES, 1), down(references, row, column + 1, PAIR)
        c, d = abs(x - y), abs(x) + (abs(y) + _PADDING)
        total = total + multiply_add(a, d, c * b) / (b * d)
    return total


@inlined
def power_scores(panel: np.ndarray, references: np.ndarray, row: int, power: float) -> Any:
    """Each term is within a share (power + 1) / 2 ** 14 of the true one."""
    total = zeros(panel, PAIR)
    for column in range(len(panel)):
        gap = abs(load(panel, column * LANES, 1) - down(references, row, column, PAIR))
        total = total + rough_exp2(rough_log2(gap) * power)
    return total
