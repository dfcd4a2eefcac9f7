"""The one rule for the number of clusters and the verdict.

1. The clusters are distinct at the largest k at which the rows thin out between all neighbours.
2. They are overlapping at a larger k whose clusters are clearly tighter than those of look-alike
   tables without groups, and gain more for their number, unless its boundaries cut through crowds.
3. With neither, there are none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nearkin.cluster.classic import classic_choices
from nearkin.cluster.trial import CLEAR, Trial

Verdict = Literal["distinct", "overlapping", "none"]

_COVERAGE = 0.9  # the share of the rows that must be in clusters large enough to test
_LEAST_MERIT, _ERRORS = 0.015, 3  # a clear gain keeps this merit when so many errors are taken off
_AS_GOOD = 0.95  # of the best merit; the smallest k that reaches it is taken
_NUDGE = 0.4  # deviations; an answer that changes when the evidence moves so far is a close call


class Answer(NamedTuple):
    k: int  # 1 when there are no clear clusters
    verdict: Verdict


@dataclass(frozen=True)
class Choice:
    k: int
    verdict: Verdict
    basis: str  # fixed, copies, valleys, overlapping or none
    shown: Trial  # the clusters that are written out: at k, or else the best segmentation
    criteria: dict[str, int | None]  # the k that each classic criterion prefers
    runner_up: Answer | None = None  # of a close call


def distinct_trials(trials: Sequence[Trial]) -> list[Trial]:
    """Without the repeats that come from asking for more clusters than there are distinct rows."""
    return list({trial.k: trial for trial in reversed(trials)}.values())[::-1]


def _is_testable(trial: Trial) -> bool:
    return len(trial.valleys.depths) > 0 and trial.valleys.coverage >= _COVERAGE


def is_clear(trial: Trial, nudge: float = 0) -> bool:
    return _is_testable(trial) and trial.valleys.depths.min() + nudge >= CLEAR


def largest_clear(trials: Sequence[Trial], nudge: float = 0) -> Trial | None:
    # Of two ks that differ only by stray rows set apart, `max` keeps the first.
    clear = (trial for trial in trials if is_clear(trial, nudge))
    return max(clear, key=lambda trial: trial.valleys.clusters, default=None)


def _together(depths: np.ndarray) -> float:
    """Stouffer's z of several tests."""
    return float(depths.sum() / np.sqrt(max(len(depths), 1)))


def is_tight(trial: Trial, nudge: float = 0) -> bool:
    return merit(trial, _ERRORS - nudge) > _LEAST_MERIT


def merit(trial: Trial, errors: float = 1) -> float:
    """The gain for the number of clusters. It peaks when every group has a cluster of its own."""
    gain = trial.gain - errors * trial.gain_error
    return -np.inf if np.isnan(gain) else float(gain / np.sqrt(trial.k))


def _nearly_best(trials: Sequence[Trial]) -> list[Trial]:
    """The smallest k of those as good as the best, and then its rivals by falling merit."""
    best = max(map(merit, trials), default=0)
    if best <= 0:
        return []
    first = next(trial for trial in trials if merit(trial) >= _AS_GOOD * best)
    rivals = (t for t in trials if t is not first and merit(t, 0) >= _AS_GOOD * best)
    return [first, *sorted(rivals, key=merit, reverse=True)]


def _overlapping(trials: Sequence[Trial], clear: Trial | None, nudge: float) -> list[Trial]:
    """The trials that pass the second step and are about equally good, the chosen one first."""
    testable = list(filter(_is_testable, trials))
    if clear:  # only real groups may divide distinct clusters: their valleys must lean that way
        finer = [
            trial
            for trial in testable
            if trial.valleys.clusters > clear.valleys.clusters
            and _together(trial.valleys.depths[trial.valleys.depths < CLEAR]) + nudge >= 0
        ]
        best = _nearly_best([clear, *finer])
        is_finer = best and best[0] is not clear and is_tight(best[0], nudge)
        return [trial for trial in best if trial is not clear] if is_finer else []
    depth = {trial.k: _together(trial.valleys.depths) + nudge for trial in testable}
    if all(np.isnan(trial.gain) for trial in testable):  # text has no look-alikes
        deepest = sorted(testable, key=lambda trial: -depth[trial.k])[:1]
        return [trial for trial in deepest if depth[trial.k] >= CLEAR]
    best = _nearly_best(testable)
    return best if best and is_tight(best[0], nudge) and depth[best[0].k] > -CLEAR else []


def _answers(trials: Sequence[Trial], nudge: float = 0) -> list[Answer]:
    """The rule's answer, and then any that are about as good."""
    clear = largest_clear(trials, nudge)
    if finer := _overlapping(trials, clear, nudge):
        return [Answer(trial.k, "overlapping") for trial in finer]
    return [Answer(clear.k, "distinct") if clear else Answer(1, "none")]


def _is_copies(trial: Trial) -> bool:
    """Whether the rows are copies of k points, and those are more than the steps of a scale."""
    if trial.inertia > 0 or not 2 <= trial.k <= trial.rows / 2:
        return False
    if trial.has_categories:  # shuffled answers must make combinations that the table lacks
        return trial.gain == np.inf
    levels = [values for column in trial.centroids.T if len(values := np.unique(column)) > 1]
    even = all(np.allclose(np.diff(values), values[1] - values[0], atol=0) for values in levels)
    return trial.k == 2 or not (even and np.prod([float(len(v)) for v in levels]) == trial.k)


def choose(trials: Sequence[Trial]) -> Choice:
    is_fixed, trials = len(trials) == 1, distinct_trials(trials)
    last, criteria = trials[-1], {} if is_fixed else classic_choices(trials)
    if _is_copies(last):
        return Choice(last.k, "distinct", "fixed" if is_fixed else "copies", last, criteria)
    answer, *as_good = _answers(trials)
    if is_fixed:
        return Choice(last.k, answer.verdict, "fixed", last, criteria)
    others = [_answers(trials, nudge)[0] for nudge in (-_NUDGE, _NUDGE)] + as_good
    runner_up = next((other for other in others if other != answer), None)
    shown_k = (criteria["silhouette"] or trials[0].k) if answer.k == 1 else answer.k
    shown = next(trial for trial in trials if trial.k == shown_k)
    basis = "valleys" if answer.verdict == "distinct" else answer.verdict
    return Choice(*answer, basis, shown, criteria, runner_up)
