"""The headline scores with their intervals, the baseline, and the comparison of two settings."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from nearkin.knn.evaluate import statistics
from nearkin.knn.evaluate.duplicates import copies_training_row
from nearkin.knn.evaluate.statistics import Interval
from nearkin.knn.split.splits import TRAINS
from nearkin.knn.tune.judge import Judge
from nearkin.knn.tune.setting import Setting
from nearkin.methods.scores import Outcome, Parts
from nearkin.methods.votes import Prediction


@dataclass(frozen=True)
class Scoring:
    judge: Judge
    names: Sequence[str]
    confidence: float
    groups: np.ndarray  # for each held-out row, the unit that the bootstrap draws it in
    seed: int

    @property
    def rows(self) -> int:
        """The held-out rows of one repeat. Repeats add no new ones."""
        return round(len(self.judge.queries) / self.judge.by_repeat.count)

    def scores(self, outcome: Outcome, parts: Parts | None = None) -> dict[str, float]:
        return {
            name: float(outcome.score(name, parts or self.judge.by_repeat).mean())
            for name in self.names
        }

    def intervals(self, outcome: Outcome) -> dict[str, Interval]:
        drawn = [name for name in self.names if name not in ("accuracy", "error")]
        found = self._bootstrap({name: partial(outcome.score, name) for name in drawn})
        for name, (low, high) in found.items():
            floor, ceiling = (
                -np.inf if name == "r2" else 0,
                np.inf if name in ("rmse", "mae") else 1,
            )
            found[name] = tuple(np.clip([low, high], floor, ceiling))
        if self.judge.classes:
            low, high = found["error"] = self.error_intervals(outcome)["wilson"]
            found["accuracy"] = 1 - high, 1 - low
        return {name: found[name] for name in self.names}

    def error_intervals(self, outcome: Outcome) -> dict[str, Interval]:
        arguments = self._error(outcome), self.rows, self.confidence
        return {
            "wilson": statistics.wilson_interval(*arguments),
            "normal": statistics.normal_interval(*arguments),
        }

    def baseline(self) -> dict[str, float]:
        """The scores of always answering the commonest class, or the mean.

        It is taken over a repeat's folds together. Fold by fold, leaving a row out would tip
        the majority against that very row.
        """
        judge, answers = self.judge, []
        for folds in judge.splits.folds:
            target = judge.target[folds >= TRAINS if folds.max() > 0 else folds == TRAINS]
            answers.append(np.bincount(target).argmax() if judge.classes else target.mean())
        no_opinion = np.ones((len(judge.queries), judge.classes))
        return self.scores(
            judge.outcome(Prediction(np.array(answers)[judge.by_repeat.part], no_opinion))
        )

    def without_duplicates(self, outcome: Outcome) -> dict[str, Any] | None:
        judge = self.judge
        fresh = np.flatnonzero(~copies_training_row(judge.dataset.features, judge.splits))
        if len(fresh) == len(judge.queries):
            return None
        repeats, part = np.unique(judge.by_repeat.part[fresh], return_inverse=True)
        return {
            "duplicates": math.ceil((len(judge.queries) - len(fresh)) / judge.by_repeat.count),
            "scores": self.scores(outcome, Parts(part, len(repeats), fresh)) if len(fresh) else {},
        }

    def compare(self, score: str, sides: Sequence[tuple[Setting, Outcome]]) -> dict[str, Any]:
        (_, first), (_, second) = sides
        described = [
            {**setting._asdict(), "score": self.scores(outcome)[score]}
            for setting, outcome in sides
        ]
        gap = self._bootstrap({score: lambda p: first.score(score, p) - second.score(score, p)})
        comparison = {
            "settings": described,
            "difference": described[0]["score"] - described[1]["score"],
            "difference_interval": gap[score],
        }
        if not self.judge.classes:
            return comparison
        for side, (_, outcome) in zip(described, sides, strict=True):
            side |= {
                "error": self._error(outcome),
                "error_intervals": self.error_intervals(outcome),
            }
        z = statistics.two_proportion_z([side["error"] for side in described], self.rows)
        in_first_repeat = self.judge.by_repeat.part == 0
        wrong = [(o.actual != o.prediction.predicted) & in_first_repeat for o in (first, second)]
        alone = int((wrong[0] & ~wrong[1]).sum()), int((wrong[1] & ~wrong[0]).sum())
        return comparison | {
            "z": z,
            "probability": NormalDist().cdf(z),
            "wrong_alone": alone,
            "mcnemar_p": statistics.mcnemar_p(*alone),
        }

    def _error(self, outcome: Outcome) -> float:
        return float(outcome.score("error", self.judge.by_repeat).mean())

    def _bootstrap(
        self, measures: Mapping[str, Callable[[Parts], np.ndarray]]
    ) -> dict[str, Interval]:
        by_repeat = self.judge.by_repeat
        estimates = {name: measure(by_repeat) for name, measure in measures.items()}
        deviations: dict[str, list[np.ndarray]] = {name: [] for name in measures}
        for repeat, draws in statistics.bootstrap_draws(by_repeat.part, self.groups, self.seed):
            for name, measure in measures.items():
                deviations[name].append(measure(draws) - estimates[name][repeat])
        return {
            name: statistics.percentile_interval(
                estimates[name].mean(), np.concatenate(values), self.confidence
            )
            for name, values in deviations.items()
        }
