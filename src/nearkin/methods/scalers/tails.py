"""Steps that keep a column's long tail, or one slip in it, from deciding a clustering."""

import numpy as np

from nearkin.methods.scalers.basic import Training, skew
from nearkin.methods.scalers.encoding import Encoded

_ENOUGH_ROWS = 20  # to show a column's shape
_TAIL = 0.02  # the share of the rows at each end that a column's bulk leaves out
_SKEWED = 0.75
_WIDE = 8  # how many times the large amounts must exceed the small ones
_FAR = 1.5  # widths of the bulk, beyond its end
_SPARE_STEPS = 3
_UNSURE = 5  # times as far, where the rows are too few to show the bulk's width well
_CODES = 0.1  # the largest share of a column that a code may fill
_COMPANY = 10  # this many far values close together are a group, and no slips


def _bulk(ordered: np.ndarray) -> np.ndarray:
    tail = max(2, int(_TAIL * len(ordered)))
    return ordered[tail:-tail]


def _knee(values: np.ndarray) -> float:
    bulk = _bulk(np.sort(values))
    if len(values) < _ENOUGH_ROWS or bulk[0] < 0 or len(np.unique(bulk)) < _WIDE:
        return 0
    small, large = np.quantile(bulk[bulk > 0], [0.05, 0.95])
    if large < _WIDE * small or skew(bulk) < _SKEWED:
        return 0
    # With many zeros the even stretch is longer, lest the logarithm open a gap beside them.
    knee = np.quantile(bulk[bulk > 0], min(0.05 + 2 * (bulk == 0).mean(), 0.5))
    return float(knee) if abs(skew(np.arcsinh(bulk / knee))) < skew(bulk) else 0


def fit_amounts(training: Training) -> np.ndarray:
    """For each column of amounts, the size below which its scale stays even; 0 for the others.

    Amounts are not negative, lean to the right, and differ by ratios rather than by sums.
    """
    return np.array([_knee(values) for values in training.sampled_numbers().T], float)


def _without_codes(ordered: np.ndarray) -> np.ndarray:
    """A measurement's lowest and highest value count once: either may be a code, such as -999."""
    first, last = ordered.searchsorted(ordered[0], "right"), ordered.searchsorted(ordered[-1])
    if np.count_nonzero(np.diff(ordered)) < _ENOUGH_ROWS:
        return ordered
    start = first - 1 if first <= _CODES * len(ordered) else 0
    return ordered[start : last + 1 if last >= (1 - _CODES) * len(ordered) else None]


def _upper_end(ordered: np.ndarray) -> tuple[float, float]:
    """The limit beyond which a value is stray, and the highest value that is not."""
    bulk = _bulk(_without_codes(ordered))
    if len(ordered) < _ENOUGH_ROWS / 2 or not (width := bulk[-1] - bulk[0]):
        return np.inf, np.inf
    # A count's bulk may be only 0 to 2, and a 6 is then no slip.
    reach = _FAR * width + _SPARE_STEPS * np.diff(np.unique(bulk)).min()
    if len(ordered) < _ENOUGH_ROWS:
        reach *= _UNSURE
    limit = bulk[-1] + reach
    far = ordered[ordered > limit]
    starts, ends = far.searchsorted(far - width / 2), far.searchsorted(far + width / 2, "right")
    # A code such as 9999 may be common, but it is always the same.
    grouped = far[(ends - starts >= _COMPANY) & (far[ends - 1] > far[starts])]
    if len(grouped):
        limit = grouped[-1] + reach
    return limit, ordered[ordered <= limit][-1]


def limits(numbers: np.ndarray) -> np.ndarray:
    """Each column's lower and upper limit, and then the values that replace those beyond them."""
    learnt = np.empty((4, numbers.shape[1]))
    for column, ordered in enumerate(np.sort(numbers.T)):
        learnt[0::2, column] = np.negative(_upper_end(-ordered[::-1]))
        learnt[1::2, column] = _upper_end(ordered)
    return learnt


def fit_clip(training: Training) -> np.ndarray:
    return limits(training.sampled_numbers())


def strays(learnt: np.ndarray, rows: Encoded) -> np.ndarray:
    """Which numeric cells are beyond their limits."""
    numbers = rows.dense[:, : learnt.shape[1]]
    # Two passes over the whole block are several times quicker than a test by column.
    if numbers.size and learnt[0].max() <= numbers.min() and numbers.max() <= learnt[1].min():
        return np.zeros(numbers.shape, bool)
    return np.asarray((numbers < learnt[0]) | (numbers > learnt[1]))


def clip(learnt: np.ndarray, rows: Encoded) -> None:
    if (stray := strays(learnt, rows)).any():
        numbers = rows.dense[:, : learnt.shape[1]]
        np.copyto(numbers, numbers.clip(learnt[2], learnt[3]), where=stray)
