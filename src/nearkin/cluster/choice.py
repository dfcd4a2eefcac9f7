"""The one rule for the number of clusters, and what the classic criteria would say instead.

1. Take the largest k at which every boundary between neighbouring clusters lies in a clear valley.
2. Overlapping or small clusters may leave a few valleys in doubt. A larger k is taken if none of
   its boundaries cuts through a crowd, they show valleys when taken together, and either the elbow
   bends sharply there or its clear valleys alone set apart more groups. Of several, the sharpest
   bend wins, or else the most groups for the fewest clusters in doubt.
3. With no such k there are no clear clusters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nearkin.cluster.trial import CLEAR, Trial

SHARP = 1.6  # how many times faster log cost falls before k than after it, against log k
_VERY_SHARP = 3  # a gentler bend must also be sharper than that of the k which it would replace
_MOSTLY_APART = 0.8  # the share of k that clear valleys must set apart, where the bend is gentle
_COVERAGE = 0.9  # the share of the rows that must be in clusters large enough to test


@dataclass(frozen=True)
class Choice:
    k: int  # 1 when there are no clear clusters
    basis: str  # fixed, copies, valleys, overlapping or none
    shown: Trial  # the clusters that are written out: at k, or else the best segmentation
    criteria: dict[str, int | None]  # the k that each classic criterion prefers


def distinct_trials(trials: Sequence[Trial]) -> list[Trial]:
    """Without the repeats that come from asking for more clusters than there are distinct rows."""
    return list({trial.k: trial for trial in reversed(trials)}.values())[::-1]


def is_clear(trial: Trial) -> bool:
    return _is_testable(trial) and trial.valleys.depths.min() >= CLEAR


def _is_testable(trial: Trial) -> bool:
    return len(trial.valleys.depths) > 0 and trial.valleys.coverage >= _COVERAGE


def _together(depths: np.ndarray) -> float:
    """Stouffer's z of several tests."""
    return float(depths.sum() / np.sqrt(max(len(depths), 1)))


def _slopes(trials: Sequence[Trial]) -> dict[int, tuple[float, float]]:
    """How steeply the cost falls before and after each k, on log axes."""
    inertias = {1: trials[0].total} | {trial.k: trial.inertia for trial in trials}
    ks = [k for k, inertia in inertias.items() if inertia > 0]
    slopes = -np.diff(np.log([inertias[k] for k in ks])) / np.diff(np.log(ks))
    return dict(zip(ks[1:], pairwise(slopes.tolist()), strict=False))


def bends(trials: Sequence[Trial]) -> dict[int, float]:
    """Without clusters the cost is a power of k, so its slope is steady and each bend is near 1."""
    return {k: before / after for k, (before, after) in _slopes(trials).items() if after > 0}


def knee(trials: Sequence[Trial]) -> int | None:
    """The k at which the cost, on log axes, flattens most."""
    # A fit that is worse than a smaller k's must not make that k look like a knee.
    flattening = {k: before - max(after, 0) for k, (before, after) in _slopes(trials).items()}
    return max(flattening, key=flattening.__getitem__, default=None)


def _is_overlapping(trial: Trial, clear_clusters: int, is_sharp: bool) -> bool:
    valleys, depths = trial.valleys, trial.valleys.depths
    if not _is_testable(trial) or valleys.clusters <= clear_clusters:
        return False
    if depths.min() <= -CLEAR or _together(depths) < CLEAR:
        return False
    if is_sharp and (clear_clusters == 1 or _together(depths[depths < CLEAR]) >= 0):
        return True
    return valleys.groups >= max(clear_clusters + 2, _MOSTLY_APART * valleys.clusters)


def _is_copies(trial: Trial) -> bool:
    """Whether the rows are copies of k points, and those are more than the steps of a scale."""
    if trial.inertia > 0 or not 2 <= trial.k <= trial.rows / 2:
        return False
    levels = [values for column in trial.centroids.T if len(values := np.unique(column)) > 1]
    even = all(np.allclose(np.diff(values), values[1] - values[0], atol=0) for values in levels)
    return trial.k == 2 or not (even and np.prod([float(len(v)) for v in levels]) == trial.k)


def _apply_rule(trials: Sequence[Trial]) -> tuple[Trial | None, str]:
    if _is_copies(trials[-1]):
        return trials[-1], "copies"
    # Of two ks that differ only by stray rows set apart, `max` keeps the first.
    clear = max(filter(is_clear, trials), key=lambda trial: trial.valleys.clusters, default=None)
    bend, clusters = bends(trials), clear.valleys.clusters if clear else 1
    sharp = float(np.clip(bend.get(clear.k, 1) if clear else 1, SHARP, _VERY_SHARP))

    def merit(trial: Trial) -> tuple[float, int]:
        sharpness, valleys = bend.get(trial.k, 1), trial.valleys
        doubtful = valleys.clusters - valleys.groups
        return sharpness if sharpness >= sharp else 0, valleys.groups - doubtful

    if finer := [t for t in trials if _is_overlapping(t, clusters, bend.get(t.k, 1) >= sharp)]:
        return max(finer, key=merit), "overlapping"
    return clear, "valleys" if clear else "none"


def choose(trials: Sequence[Trial]) -> Choice:
    is_fixed, trials = len(trials) == 1, distinct_trials(trials)
    if is_fixed:
        return Choice(trials[0].k, "fixed", trials[0], {})
    criteria = _classic_choices(trials)
    chosen, basis = _apply_rule(trials)
    if chosen:
        return Choice(chosen.k, basis, chosen, criteria)
    segmentation = next(t for t in trials if t.k == (criteria["silhouette"] or trials[0].k))
    return Choice(1, basis, segmentation, criteria)


def _classic_choices(trials: Sequence[Trial]) -> dict[str, int | None]:
    def column(name: str) -> np.ndarray:
        return np.array([getattr(trial, name) for trial in trials])

    ks, gaps = column("k"), column("gap")
    return {
        "knee": knee(trials),
        "calinski_harabasz": _highest(ks, column("calinski_harabasz")),
        "silhouette": _highest(ks, column("silhouette")),
        "gap": _within_error_of_highest(ks, gaps, column("gap_error")),
    }


def _highest(ks: np.ndarray, values: np.ndarray) -> int | None:
    return None if np.isnan(values).all() else int(ks[np.nanargmax(values)])


def _within_error_of_highest(ks: np.ndarray, gaps: np.ndarray, errors: np.ndarray) -> int | None:
    if np.isnan(gaps).all():
        return None
    peak = np.nanargmax(gaps)
    return int(ks[np.argmax(gaps >= gaps[peak] - errors[peak])])
