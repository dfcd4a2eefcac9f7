"""The k that each classic criterion prefers. They are shown beside the rule, for comparison."""

from collections.abc import Sequence

import numpy as np

from nearkin.cluster.trial import Trial

_CORNER = 2  # how many times more steeply log cost falls into a corner than anywhere after it
_BENT = 0.25  # how far a bend lies below the line between the curve's ends, which are 1 apart


def knee(ks: np.ndarray, costs: np.ndarray) -> int | None:
    """A sharp corner of the cost, or else where it bends most. A straight line has none."""
    if len(ks) < 3 or costs[0] <= costs[-1]:
        return None
    if costs[-1] > 0:
        slopes = -np.diff(np.log(costs)) / np.diff(np.log(ks))
        # One flat step may be chance, so a corner needs two after it.
        corners = [slopes[i] / max(*slopes[i + 1 :], 1e-9) for i in range(len(slopes) - 2)]
        if max(corners, default=0) >= _CORNER:
            return int(ks[1 + np.argmax(corners)])
    below = (ks[-1] - ks) / (ks[-1] - ks[0]) - (costs - costs[-1]) / (costs[0] - costs[-1])
    return int(ks[below.argmax()]) if below.max() >= _BENT else None


def classic_choices(trials: Sequence[Trial]) -> dict[str, int | None]:
    def column(name: str) -> np.ndarray:
        return np.array([getattr(trial, name) for trial in trials])

    ks = column("k")
    return {
        "knee": knee(ks, column("cost")),
        "calinski_harabasz": _highest(ks, column("calinski_harabasz")),
        "silhouette": _highest(ks, column("silhouette")),
        "gap": _within_error_of_highest(ks, column("gap"), column("gap_error")),
    }


def _highest(ks: np.ndarray, values: np.ndarray) -> int | None:
    return None if np.isnan(values).all() else int(ks[np.nanargmax(values)])


def _within_error_of_highest(ks: np.ndarray, gaps: np.ndarray, errors: np.ndarray) -> int | None:
    if np.isnan(gaps).all():
        return None
    peak = np.nanargmax(gaps)
    return int(ks[np.argmax(gaps >= gaps[peak] - errors[peak])])
