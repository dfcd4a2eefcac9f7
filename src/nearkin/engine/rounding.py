"""Rows in float32 or in bytes, laid out for the estimates of kernels/scores.py."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.common.threads import map_in_threads
from nearkin.engine.arrays import PIECE_VALUES, aligned, spans
from nearkin.engine.kernels.block import LANES
from nearkin.engine.kernels.bytewise import IN_HALVES, QUERY_CODING, REFERENCE_CODING, RUN
from nearkin.engine.kernels.metric import PRODUCT, SHARE, SQUARE, Metric
from nearkin.engine.kernels.rounding import (
    ERROR,
    SQUARED,
    STEP,
    add_up_offsets,
    code_rows,
    round_rows,
)
from nearkin.engine.kernels.scores import BytePanels, Rounded
from nearkin.engine.kernels.tiles import Stored

CENTRE_ROWS = 64  # the sample whose median is the centre
BYTE_WIDTHS = range(48, 2**15)  # narrower rows gain nothing, and wider ones could overflow int32
_TASK_VALUES = 2**20


def scaling_factor(metric: Metric, largest: float) -> float:
    """A power of two, which rounds nothing, that brings the terms well within float32's range."""
    power = max(metric.power, 1)
    wanted = min(23, math.floor(100 / power) - 2) - math.frexp(largest)[1]
    return 2.0 ** min(wanted, math.floor(800 / power))


@dataclass(frozen=True)
class Rounding:
    metric: Metric
    centre: np.ndarray
    factor: float
    in_bytes: bool

    @classmethod
    def fitted(
        cls, metric: Metric, sample: np.ndarray, largest: float, in_bytes: bool
    ) -> "Rounding":
        """Centre on the median, which no outlier moves, where a shift changes no distance."""
        centre = np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64)
        if metric.term in (SHARE, PRODUCT):
            centre[:] = 0
        if metric.unit_rows:
            centre[-2:] = 0  # `round_rows` does not centre the columns that mark rows of zeros
        return cls(metric, centre, scaling_factor(metric, largest), in_bytes)

    @property
    def width(self) -> int:
        """In elements of four bytes."""
        return -(-len(self.centre) // 4) if self.in_bytes else len(self.centre)

    @property
    def dtype(self) -> Any:
        return np.int32 if self.in_bytes else np.float32

    def room_for_references(self, count: int) -> Rounded:
        """With room to spare after the last row, which `scan_bytes_singly` reads."""
        values = aligned((count * self.width + LANES,), self.dtype, np.empty)
        return Rounded(values[:-LANES].reshape(count, -1), np.zeros((count, 3), np.float32))

    def references(self, stored: Stored, order: np.ndarray, threads: int = 1) -> Rounded:
        """The rows named in `order`."""
        values, facts = rounded = self.room_for_references(len(order))

        def convert(piece: slice, spare: np.ndarray) -> None:
            floats = spare if self.in_bytes else values[piece]
            round_rows(stored, order[piece], self.centre, self.factor, floats, facts[piece])
            if self.in_bytes:
                codes = values[piece].view(np.uint8)
                code_rows(floats, REFERENCE_CODING, codes, facts[piece])

        self._by_pieces(convert, len(order), threads)
        return rounded

    def queries(
        self, stored: Stored, order: np.ndarray, threads: int = 1
    ) -> tuple[Any, np.ndarray]:
        """The rows named in `order` as panels, and their facts. Spare lanes hold zeros."""
        count, padded = len(order), len(order) + -len(order) % LANES
        panels = aligned((padded // LANES, self.width, LANES), self.dtype, np.empty)
        facts = np.zeros((padded, 3), np.float32)
        starts = aligned((len(panels) * self.in_bytes, -(-self.width // RUN), LANES), np.int32)
        # A product's score is |y|² − 2 x·y, short of the sum by |x|², or else −x·y.
        weight = {SQUARE: -2, PRODUCT: -1}.get(self.metric.term, 1)
        factor = self.factor * (1 if self.in_bytes else weight)

        def convert(piece: slice, values: np.ndarray) -> None:
            rows = order[piece]
            round_rows(stored, rows, self.centre, factor, values, facts[piece])
            values[len(rows) :] = 0
            if self.in_bytes:
                codes = np.zeros((len(values), 4 * self.width), np.uint8)
                code_rows(values[: len(rows)], QUERY_CODING, codes, facts[piece])
                values = codes.view(np.int32)
            lines = values.reshape(-1, LANES, self.width).transpose(0, 2, 1)
            own = slice(piece.start // LANES, piece.stop // LANES)
            panels[own] = lines
            if self.in_bytes:
                add_up_offsets(panels[own], starts[own])

        self._by_pieces(convert, padded, threads)
        if not self.in_bytes:
            facts[:, SQUARED] /= weight**2
            return panels, facts[:count]
        offsets = starts.view(np.int16 if IN_HALVES else np.int32)
        np.negative(offsets, out=offsets)
        weights, squares = weight * facts[:, STEP], facts[:, SQUARED] * (self.metric.term == SQUARE)
        return BytePanels(panels, starts, weights, squares, facts[:, ERROR].copy()), facts[:count]

    def _by_pieces(
        self, convert: Callable[[slice, np.ndarray], None], count: int, threads: int
    ) -> None:
        """Give `convert` each piece of the rows, and float32 room for it that stays in cache."""
        columns = len(self.centre)

        def convert_span(span: slice) -> None:
            pieces = spans(span.stop - span.start, 2 * PIECE_VALUES // columns, LANES)
            spare = np.empty((pieces[0].stop, columns), np.float32)
            for piece in pieces:
                place = slice(span.start + piece.start, span.start + piece.stop)
                convert(place, spare[: piece.stop - piece.start])

        map_in_threads(convert_span, spans(count, _TASK_VALUES // columns, LANES), threads)
