"""Intervals for a score, and tests between two settings."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from nearkin.methods.scores import Parts

Interval = tuple[float, float]

_DRAWS, _FEWEST_DRAWS = 1000, 200
_ROWS_DRAWN = 20_000_000  # large test sets, whose intervals are narrow, get fewer draws
_ROWS_AT_ONCE = 500_000


def _z(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson_interval(rate: float, rows: float, confidence: float) -> Interval:
    z = _z(confidence)
    centre = rate + z**2 / (2 * rows)
    reach = z * math.sqrt(rate * (1 - rate) / rows + z**2 / (4 * rows**2))
    shrink = 1 + z**2 / rows
    return 0.0 if rate == 0 else (centre - reach) / shrink, 1.0 if rate == 1 else (
        centre + reach
    ) / shrink


def normal_interval(rate: float, rows: float, confidence: float) -> Interval:
    reach = _z(confidence) * math.sqrt(rate * (1 - rate) / rows)
    return rate - reach, rate + reach


def two_proportion_z(errors: Sequence[float], rows: float) -> float:
    """How many standard errors lie between two error rates."""
    gap, spread = abs(errors[0] - errors[1]), math.sqrt(sum(e * (1 - e) for e in errors) / rows)
    return gap / spread if spread else math.inf if gap else 0.0


def mcnemar_p(only_first_wrong: int, only_second_wrong: int) -> float:
    """The exact two-sided test, on the rows where one setting is right and the other wrong."""
    from scipy.special import bdtr  # here, because only `compare` needs it

    fewer, both = min(only_first_wrong, only_second_wrong), only_first_wrong + only_second_wrong
    return min(1.0, 2 * float(bdtr(fewer, both, 0.5))) if both else 1.0


def bootstrap_draws(
    repeat: np.ndarray, groups: np.ndarray, seed: int
) -> Iterator[tuple[int, Parts]]:
    """Batches of draws of whole groups, each from one repeat, since repeats add no rows."""
    rng = np.random.default_rng([seed, 3])
    repeats = repeat.max() + 1
    wanted = int(np.clip(_ROWS_DRAWN * repeats / len(repeat), _FEWEST_DRAWS, _DRAWS))
    for number in range(min(repeats, wanted)):
        rows = np.flatnonzero(repeat == number)
        rows = rows[np.argsort(groups[rows], kind="stable")]
        _, starts, sizes = np.unique(groups[rows], return_index=True, return_counts=True)
        draws, batch = -(-wanted // repeats), max(1, _ROWS_AT_ONCE // len(rows))
        for done in range(0, draws, batch):
            count = min(batch, draws - done)
            drawn = rng.integers(len(sizes), size=count * len(sizes))
            part = np.repeat(np.arange(count), len(sizes))
            if len(sizes) < len(rows):
                lengths = sizes[drawn]
                shift = np.repeat(starts[drawn] - (lengths.cumsum() - lengths), lengths)
                drawn, part = shift + np.arange(len(shift)), np.repeat(part, lengths)
            yield number, Parts(part, count, rows[drawn])


def percentile_interval(estimate: float, deviations: np.ndarray, confidence: float) -> Interval:
    """`deviations` are the draws' scores, less that of the repeat that each was drawn from.

    They are centred, because draws lose rare classes, which drags a macro average down.
    """
    deviations = deviations[np.isfinite(deviations)]
    if not len(deviations):
        return math.nan, math.nan
    deviations = deviations - np.median(deviations)
    low, high = estimate + np.quantile(deviations, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)
