"""The scores of the held-out rows with their intervals, and the comparison of two candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist

import numpy as np

from nearkin.knn.evaluate import statistics
from nearkin.knn.evaluate.evaluation import Comparison, Interval, Standing, WithoutDuplicates
from nearkin.knn.evaluate.imagined import pair_with_imagined, with_imagined
from nearkin.knn.evaluate.resampling import Resampling, time_blocks
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.held_out import HeldOut
from nearkin.methods.candidate import Candidate
from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Parts
from nearkin.methods.scores import SCORES

_WIDEST = 100  # an R² that may be further than this below its estimate says nothing


def resampling_of(design: Design, held_out: HeldOut, outcome: Outcome, seed: int) -> Resampling:
    rows = units = held_out.queries.rows
    if design.groups is not None:
        units = design.groups[rows]
    elif design.moments is not None:
        misses = outcome.actual - outcome.prediction.predicted
        units = time_blocks(
            design.moments[rows], 1.0 * (misses != 0) if outcome.classes else misses
        )
    return Resampling(held_out.by_repeat.part, units, seed, np.arange(len(rows)))


@dataclass(frozen=True)
class Scoring:
    held_out: HeldOut
    names: Sequence[str]
    confidence: float
    resampling: Resampling

    @property
    def rows(self) -> int:
        """The held-out rows of one repeat. Repeats add no new ones."""
        return round(len(self.held_out.queries) / self.held_out.by_repeat.count)

    def score(self, name: str, outcome: Outcome, parts: Parts | None = None) -> float:
        return float(SCORES[name].of(outcome, parts or self.held_out.by_repeat).mean())

    def scores(self, outcome: Outcome, parts: Parts | None = None) -> dict[str, float]:
        return {name: self.score(name, outcome, parts) for name in self.names}

    def intervals(self, outcome: Outcome, worst_miss: float = 0) -> dict[str, Interval]:
        extended = with_imagined(outcome, self.held_out.target, worst_miss)
        imagined = np.arange(len(outcome.actual), len(extended.actual))
        found, per_class = {}, None
        if outcome.classes > 2:
            sizes = np.unique(outcome.actual, return_counts=True)[1] / self.held_out.by_repeat.count
            per_class = 1 / np.mean(1 / sizes) * self.resampling.units / self.rows
        for name, estimate in self.scores(outcome).items():
            if SCORES[name].counts_rows:
                ends = statistics.wilson_interval(estimate, self.resampling.units, self.confidence)
            else:
                measure = partial(SCORES[name].of, extended)
                ends = self.resampling.interval(
                    measure, estimate, imagined, self.confidence, per_class
                )
            low, high = np.clip(ends, *SCORES[name].bounds).tolist()
            says_nothing = low < 0 and estimate - low > _WIDEST
            found[name] = (math.nan, math.nan) if says_nothing else (low, high)
        return found

    def error_intervals(self, outcome: Outcome) -> dict[str, Interval]:
        arguments = self.score("error", outcome), self.resampling.units, self.confidence
        return {
            "wilson": statistics.wilson_interval(*arguments),
            "normal": statistics.normal_interval(*arguments),
        }

    def without_duplicates(self, outcome: Outcome, fresh: np.ndarray) -> WithoutDuplicates | None:
        """`fresh` holds the positions of the rows that equal no training row."""
        by_repeat, copies = self.held_out.by_repeat, len(outcome.actual) - len(fresh)
        if not copies:
            return None
        repeats, part = np.unique(by_repeat.part[fresh], return_inverse=True)
        return {
            "duplicates": math.ceil(copies / by_repeat.count),
            "scores": self.scores(outcome, Parts(part, len(repeats), fresh)) if len(fresh) else {},
        }

    def difference(self, name: str, first: Outcome, second: Outcome) -> tuple[float, Interval]:
        """The first score less the second, with its paired interval."""
        gap = self.score(name, first) - self.score(name, second)
        one, other = pair_with_imagined(first, second)
        imagined = np.arange(len(first.actual), len(one.actual))
        return gap, self.resampling.interval(
            lambda p: SCORES[name].of(one, p) - SCORES[name].of(other, p),
            gap,
            imagined,
            self.confidence,
        )

    def standing(self, name: str, ours: Outcome, rival: Outcome) -> Standing:
        gap, (low, high) = self.difference(name, ours, rival)
        worst, best = sorted(SCORES[name].sign * end for end in (low, high))
        standing = "ahead" if worst > 0 else "behind" if best < 0 else "level"
        return Standing(score=name, difference=gap, interval=(low, high), standing=standing)

    def compare(self, score: str, sides: Sequence[tuple[Candidate, Outcome]]) -> Comparison:
        (_, first), (_, second) = sides
        described = [vars(own) | {"score": self.score(score, outcome)} for own, outcome in sides]
        gap, interval = self.difference(score, first, second)
        comparison = Comparison(settings=described, difference=gap, difference_interval=interval)
        if not first.classes:
            return comparison
        for side, (_, outcome) in zip(described, sides, strict=True):
            side["error"] = self.score("error", outcome)
            side["error_intervals"] = self.error_intervals(outcome)
        z = statistics.two_proportion_z([s["error"] for s in described], self.resampling.units)
        in_first_repeat = self.held_out.by_repeat.part == 0
        wrong = [(o.actual != o.prediction.predicted) & in_first_repeat for o in (first, second)]
        surplus = np.bincount(self.resampling.unit, 1.0 * wrong[0] - wrong[1])
        comparison["z"], comparison["probability"] = z, NormalDist().cdf(z)
        comparison["wrong_alone"] = int(sum(wrong[0] > wrong[1])), int(sum(wrong[1] > wrong[0]))
        comparison["mcnemar_p"] = statistics.mcnemar_p((surplus > 0).sum(), (surplus < 0).sum())
        return comparison
