"""Rows in float32, with a bound on what that costs in accuracy. docs/engine.md derives each."""

import math
from dataclasses import dataclass

import numpy as np

from nearkin.engine.kernels.block import PADDING
from nearkin.engine.kernels.metric import CANBERRA, COSINE, CUBIC, INNER_PRODUCT, MANHATTAN
from nearkin.engine.kernels.screen import round_rows
from nearkin.engine.search.problem import Problem

UNIT = 2.0**-24  # the relative error of one rounding to float32
_LARGEST_EXPONENT = 23  # scaled values stay under 2 ** 24, so that no sum of cubes overflows
_UNDERFLOW = 2.0**-70  # more than underflow can change a term of such values


@dataclass(frozen=True)
class Rounding:
    kind: int
    centre: np.ndarray
    factor: float  # a power of two, so that scaling rounds nothing

    @classmethod
    def fitted(cls, problem: Problem, sample: np.ndarray) -> "Rounding":
        """Centre on the median, which no outlier moves, where a shift changes no distance."""
        kind, middle = problem.metric.kind, len(sample) // 2
        if kind in (CANBERRA, INNER_PRODUCT):
            centre = np.zeros(sample.shape[1])
        else:
            centre = np.sort(sample, axis=0)[middle]
        exponent = math.frexp(1.0 if kind == COSINE else problem.largest)[1]
        return cls(kind, centre, 2.0 ** (_LARGEST_EXPONENT - exponent))

    def apply(self, rows: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Write the rounded rows to the first columns of `out`, and give their squared lengths."""
        squares = np.empty(len(rows))
        round_rows(rows, self.centre, self.factor, out, squares)
        return squares

    def rounded(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        out = np.empty(rows.shape, np.float32)
        return out, self.apply(rows, out)

    def underflows(self, rows: np.ndarray) -> bool:
        """Canberra compares tiny values as it does large ones, so no slack can cover their loss."""
        if self.kind != CANBERRA:
            return False
        tiny = PADDING / UNIT / self.factor
        return bool(np.any((rows < tiny) & (rows > -tiny) & (rows != 0)))

    def margins(self, squares: np.ndarray, longest_square: float) -> tuple[float, np.ndarray]:
        """The `relative` and `slack` of kernels/screen.py, from the rows' squared lengths.

        A reference is no further from the centre than the query's length plus their distance. So a
        margin needs only those two, and an outlier widens no other row's.
        """
        width = len(self.centre)
        summing = 1.1 * (width + 8) * UNIT
        if self.kind == INNER_PRODUCT:
            relative, slack = 0.0, summing * np.sqrt(squares * longest_square)
        elif self.kind == CANBERRA:
            relative, slack = summing, np.full(len(squares), 16 * UNIT * width)
        elif self.kind == MANHATTAN:
            relative, slack = summing, 3 * UNIT * np.sqrt(width * squares)
        elif self.kind == CUBIC:
            relative, slack = 2 * summing + 2.0**-10, 2.0**25 * (2 * UNIT * np.sqrt(squares)) ** 3
        else:
            relative, slack = 3 * summing, 5 * summing * squares
        return relative, slack + width * _UNDERFLOW
