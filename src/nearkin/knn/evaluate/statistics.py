"""The textbook intervals for an error rate, and tests between two of them."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from nearkin.knn.evaluate.evaluation import Interval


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
    return max(0.0, rate - reach), min(1.0, rate + reach)


def two_proportion_z(errors: Sequence[float], rows: float) -> float:
    """How many standard errors lie between two error rates."""
    gap, spread = abs(errors[0] - errors[1]), math.sqrt(sum(e * (1 - e) for e in errors) / rows)
    return gap / spread if spread else math.inf if gap else 0.0


def mcnemar_p(only_first_wrong: int, only_second_wrong: int) -> float:
    """The exact two-sided test, on the rows or groups where one setting does worse."""
    from scipy.special import bdtr  # here, because only `compare` needs it

    fewer, both = min(only_first_wrong, only_second_wrong), only_first_wrong + only_second_wrong
    return min(1.0, 2 * float(bdtr(fewer, both, 0.5))) if both else 1.0
