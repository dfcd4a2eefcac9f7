"""For two classes: the share of the vote from which a row is called positive."""

import numpy as np

from nearkin.config.settings import ThresholdRule
from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Draws
from nearkin.methods.scores import SCORES
from nearkin.methods.votes import Prediction

_GRID = np.arange(1, 200) / 200
# A score jumps about from one threshold to the next, so each is averaged with those near it.
_NEAR = np.exp(
    -0.5 * np.square((np.log(_GRID / (1 - _GRID))[:, None] - np.log(_GRID / (1 - _GRID))) / 0.25)
)
_WORTH_MOVING = 0.005
_ROUNDING = 1e-12


def at_threshold(
    prediction: Prediction, positive: int, thresholds: np.ndarray | float
) -> Prediction:
    """Where a threshold is NaN, the majority decides."""
    is_positive = prediction.shares[:, positive] >= thresholds - _ROUNDING
    answers = np.where(is_positive, positive, 1 - positive)
    return Prediction(
        np.where(np.isnan(thresholds), prediction.predicted, answers), prediction.votes
    )


def _called(shares: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """How many of the rows each threshold calls positive."""
    return np.asarray(len(shares) - np.searchsorted(np.sort(shares), thresholds - _ROUNDING))


def choose_threshold(
    rule: ThresholdRule, shares: np.ndarray, is_positive: np.ndarray, score: str
) -> float:
    """From validation rows' positive shares. It is NaN where the majority does as well."""
    if rule.share is not None:
        return rule.share
    if is_positive.all() or not is_positive.any():
        return np.nan
    thresholds = np.unique(shares) if rule.recall or rule.precision else _GRID
    hits, alarms = (_called(shares[side], thresholds) for side in (is_positive, ~is_positive))
    misses, quiet = is_positive.sum() - hits, (~is_positive).sum() - alarms
    if rule.recall:
        return float(thresholds[hits / is_positive.sum() >= rule.recall].max())
    if rule.precision:  # the most rows at that precision, or else the nearest that can be had
        precision = hits / (hits + alarms)
        return float(thresholds[np.argmax(precision >= min(rule.precision, precision.max()))])
    if rule.costs:
        merits = -(rule.costs["missed"] * misses + rule.costs["false_alarm"] * alarms)
        return float(_GRID[(_NEAR @ merits / _NEAR.sum(axis=1)).argmax()])
    if SCORES[score].reads_shares or score in ("recall", "precision"):
        score = "f1"  # no threshold changes the former, and the latter would run to an extreme
    cells = Outcome(np.array([1, 0, 1, 0]), Prediction(np.array([1, 1, 0, 0])), 2, 1)
    sizes = Draws(np.arange(4), np.column_stack([hits, alarms, misses, quiet]))
    merits = SCORES[score].sign * SCORES[score].of(cells, sizes)
    steady, half = _NEAR @ merits / _NEAR.sum(axis=1), len(_GRID) // 2
    gain = steady.max() - max(steady[half], merits[half])
    return float(_GRID[steady.argmax()]) if gain > _WORTH_MOVING else np.nan
