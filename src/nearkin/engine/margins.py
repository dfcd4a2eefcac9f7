"""How far a score can be from the exact sum. docs/engine.md derives each bound."""

import math
from dataclasses import dataclass

import numpy as np

from nearkin.engine.kernels.metric import CUBE, GAP, HALVES, POWER, PRODUCT, SHARE, SQUARE, Metric
from nearkin.engine.kernels.rounding import ERROR, SQUARED, TINY, UNIT
from nearkin.engine.kernels.scores import SUMMED_COLUMNS
from nearkin.engine.rounding import Rounding

_POWERS = (GAP, CUBE, HALVES, POWER)
_OPEN = 3e38  # above every score in float32
_UNDERFLOW = 2.0**-70  # more than underflow can change a product of scaled values
_SPLIT = 2.0**-12  # the t of (d + e)ᵖ ≤ (1 + t)ᵖ⁻¹dᵖ + (1 + 1/t)ᵖ⁻¹eᵖ


def has_margins(metric: Metric, width: int) -> bool:
    """Whether a bound is known here. If not, every pair is measured."""
    is_known = metric.term in (SQUARE, PRODUCT, SHARE, *_POWERS)
    return is_known and 0.1 <= (metric.power or 1) <= 64 and width <= 2**17


@dataclass(frozen=True)
class Margins:
    """With S a row's exact sum times `scale`, `score + shift <= S + relative * |S| + slack`.

    Exactness rests on that alone. The score is expected to be no further below S, which makes
    `gain` and `additions` a good guess.
    """

    relative: float
    shifts: np.ndarray  # of each query
    slacks: np.ndarray
    scale: float
    is_root: bool = False  # read √S for S
    likely: float = 1.0  # the share of the slack that an error seldom passes
    ceiling: float = _OPEN

    def limits(self, sums: np.ndarray) -> np.ndarray:
        """A row whose exact sum is at most its query's in `sums` scores below this."""
        scaled = np.clip(sums, -1e300 / max(self.scale, 1), 1e300 / max(self.scale, 1)) * self.scale
        scaled = np.sqrt(np.maximum(scaled, 0)) if self.is_root else scaled
        limits = scaled + np.abs(scaled) * self.relative + self.slacks - self.shifts
        return np.where(sums < np.inf, limits + np.abs(limits) * 2.0**-21, np.inf).clip(
            max=self.ceiling
        )

    @property
    def gain(self) -> float:
        """A row no farther than one with score s should score below `gain * s + addition`."""
        return (1 + self.relative) / (1 - self.relative)

    @property
    def additions(self) -> np.ndarray:
        return (self.gain - 1) * self.shifts + (1 + self.gain * self.likely) * self.slacks


def dense_margins(
    rounding: Rounding, facts: np.ndarray, longest: float = 0, largest_error: float = 0
) -> Margins:
    """From the queries' facts. Only the inner product needs the references' greatest of each.

    A reference is no further from the centre than the query's length plus their distance. So a
    margin needs only those two, and an outlier widens no other row's.
    """
    metric, width = rounding.metric, len(rounding.centre)
    scale, nothing = rounding.factor**metric.power, np.zeros(len(facts))
    squares = facts[:, SQUARED].astype(np.float64)
    additions = width
    if metric.term in (SQUARE, PRODUCT):
        additions = min(width, SUMMED_COLUMNS) + width // SUMMED_COLUMNS
    summing, underflow = 1.1 * (additions + 12) * UNIT, width * _UNDERFLOW
    if metric.term == SQUARE and not rounding.in_bytes:
        return Margins(3 * summing, squares, 5 * summing * squares + underflow, scale)

    lengths = np.sqrt(squares) + TINY
    if rounding.in_bytes:
        # The bound has the errors all in line, but they point in unrelated directions.
        errors, likely = facts[:, ERROR].astype(np.float64), min(1.0, 4 / math.sqrt(width))
        if metric.term == SQUARE:
            return Margins(metric.rounding, nothing, errors, scale, is_root=True, likely=likely)
        slacks = errors * (longest + largest_error) + lengths * (largest_error + 8 * UNIT * longest)
        return Margins(0.0, nothing, 1.01 * slacks + underflow, scale, likely=likely)
    if metric.term == PRODUCT:
        return Margins(0.0, nothing, summing * lengths * longest + underflow, scale)
    if metric.term == SHARE:
        return Margins(summing, nothing, nothing + 16 * UNIT * width, scale)

    # Rounding the rows moves their distance by `moved`, apart from a share of itself.
    power = metric.power
    moved = 2.1 * UNIT * lengths * width ** max(0, 1 / power - 1 / 2)
    relative = summing + 4 * power * UNIT + ((1 + _SPLIT) ** max(0, power - 1) - 1) * 1.1
    if metric.term in (HALVES, POWER):
        relative += (power + 1) * 2.0**-14
    slacks = 1.1 * (moved * (1 + 1 / _SPLIT) ** max(0, 1 - 1 / power)) ** power
    return Margins(relative, nothing, slacks + width * (2.0 ** (-124 * power) + 2.0**-118), scale)
