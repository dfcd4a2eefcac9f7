"""A lower and an upper bound for each predicted amount, from the errors on validation rows.

This is conformal prediction. An error is measured against how much the row's neighbours disagree,
and low and high predictions each get their own quantiles, since skewed amounts err unevenly.
"""

import math
from dataclasses import dataclass

import numpy as np

NEIGHBOURS = 16  # whose disagreement sets the width
_ROWS_IN_BAND, _MOST_BANDS = 250, 5


def disagreement(target: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return np.asarray(target[neighbours[:, :NEIGHBOURS]].std(axis=1))


@dataclass(frozen=True)
class Bounds:
    floor: float  # added to the disagreement, which may be 0 by luck
    centres: list[float]  # of the bands of predictions
    below: list[float]  # for each band, in widths from the prediction
    above: list[float]

    @classmethod
    def fit(
        cls, predicted: np.ndarray, errors: np.ndarray, spreads: np.ndarray, confidence: float
    ) -> "Bounds":
        floor = float(0.5 * spreads.mean() or np.abs(errors).mean() or 1)
        count = int(np.clip(len(errors) // _ROWS_IN_BAND, 1, _MOST_BANDS))
        centres, below, above = [], [], []
        for band in np.array_split(np.argsort(predicted, kind="stable"), count):
            ratios = np.sort(errors[band] / (spreads[band] + floor))
            outside = max(1, math.floor((len(band) + 1) * (1 - confidence) / 2))
            centres.append(float(np.median(predicted[band])))
            below.append(min(0.0, float(ratios[outside - 1])))
            above.append(max(0.0, float(ratios[-outside])))
        return cls(floor, centres, below, above)

    def around(self, predicted: np.ndarray, spreads: np.ndarray) -> dict[str, np.ndarray]:
        return {
            name: predicted + (spreads + self.floor) * np.interp(predicted, self.centres, widths)
            for name, widths in (("lower", self.below), ("upper", self.above))
        }
