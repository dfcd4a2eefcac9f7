"""The rows that held-out data may happen to lack. `resampling` adds one to each draw."""

import numpy as np

from nearkin.methods.outcome import Outcome
from nearkin.methods.votes import Prediction

_LONGEST_TAIL = 2  # a new record error is seldom more than this many times the old one


def _joined(outcome: Outcome, actual: np.ndarray, predicted: np.ndarray) -> Outcome:
    votes = outcome.prediction.votes
    if votes is not None:
        sure = np.eye(outcome.classes)[predicted] * 0.98 + 0.02 / outcome.classes
        is_surer = (outcome.prediction.shares[:, predicted] > sure.max()).any()
        votes = np.vstack([votes, np.eye(outcome.classes)[predicted] if is_surer else sure])
    prediction = Prediction(np.append(outcome.prediction.predicted, predicted), votes)
    return Outcome(np.append(outcome.actual, actual), prediction, outcome.classes, outcome.positive)


def _rare_and_common(outcome: Outcome) -> tuple[int, int]:
    if outcome.classes == 2:
        return 0, 1
    sizes = np.bincount(outcome.actual, minlength=outcome.classes)
    common = int(sizes.argmax())
    sizes = np.where(sizes > 0, sizes, sizes.max() + 1)
    sizes[common] = sizes.max() + 1
    return int(sizes.argmin()), common


def with_imagined(outcome: Outcome, target: np.ndarray, worst_miss: float) -> Outcome:
    """The outcome, followed by rows that are answered very well and very badly.

    For an amount they are as extreme as any in `target`, and miss by as much as any row has.
    """
    if outcome.classes:
        rare, common = _rare_and_common(outcome)
        actual, predicted = np.array([[rare, rare, common, common], [rare, common, rare, common]])
        return _joined(outcome, actual, predicted)
    misses = np.abs(outcome.actual - outcome.prediction.predicted)
    miss, mean = max(worst_miss, misses.max()), outcome.actual.mean()
    # Where these are most of the rows, no others show what they lack. A long tail then suggests it.
    large = np.quantile(misses, 0.97)
    miss *= (
        min(np.sqrt(miss / large), _LONGEST_TAIL) ** min(1, len(misses) / len(target))
        if large
        else 1
    )
    extreme, usual = target[np.abs(target - mean).argmax()], np.sqrt(np.square(misses).mean())
    actual, predicted = np.array([[mean + miss, mean, extreme], [mean, mean + usual, extreme]])
    return _joined(outcome, actual, predicted)


def pair_with_imagined(first: Outcome, second: Outcome) -> tuple[Outcome, Outcome]:
    """Both outcomes, followed by rows that favour one or the other."""
    if first.classes:
        rare, common = _rare_and_common(first)
        actual = np.array([rare, rare, common, common])
        answers = np.array([rare, common, rare, common])
    else:
        losses = [np.square(side.actual - side.prediction.predicted) for side in (first, second)]
        row = np.abs(losses[0] - losses[1]).argmax()
        actual = first.actual[[row, row]]
        answers = np.array([side.prediction.predicted[row] for side in (first, second)])
    return _joined(first, actual, answers), _joined(second, actual, answers[::-1])
