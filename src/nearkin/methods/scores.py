"""The table of scores: each one's formula, range, direction and meaning."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.methods import formulas
from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Parts, Sets


@dataclass(frozen=True)
class Score:
    name: str
    title: str
    task: str
    compute: formulas.Compute
    bounds: tuple[float, float]  # an interval is cut to these
    meaning: str = "a score"  # for the report; {each} marks where it is a mean over the classes
    lower_is_better: bool = False
    reads_shares: bool = False  # it looks at the vote shares, and not at the answer
    counts_rows: bool = False  # it is a share of the rows, so Wilson's interval applies
    centre: Callable[[np.ndarray], Any] = np.mean  # the best constant answer for an amount

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def of(self, outcome: Outcome, parts: Sets | None = None) -> np.ndarray:
        """The score of each part, or of all rows as one. NaN where it is undefined."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.compute(outcome, parts or Parts(np.zeros(len(outcome.actual), int), 1))


_SHARE, _SIZE = (0, 1), (0, np.inf)
SCORES = {
    score.name: score
    for score in (
        Score(
            "f1",
            "F1",
            "classify",
            formulas.f1,
            _SHARE,
            meaning="a score from 0 to 1 that is high only when a class's rows are found and "
            "false alarms are few{each}",
        ),
        Score(
            "accuracy",
            "accuracy",
            "classify",
            formulas.mean_of(np.equal),
            _SHARE,
            counts_rows=True,
            meaning="the share of rows that get the right answer",
        ),
        Score(
            "error",
            "error rate",
            "classify",
            formulas.mean_of(np.not_equal),
            _SHARE,
            lower_is_better=True,
            counts_rows=True,
            meaning="the share of rows that get a wrong answer",
        ),
        Score(
            "balanced_accuracy",
            "balanced accuracy",
            "classify",
            formulas.balanced_accuracy,
            _SHARE,
            meaning="the share of a class's rows that are found, averaged over the classes",
        ),
        Score(
            "roc_auc",
            "ROC AUC",
            "classify",
            formulas.each_against_rest(formulas.roc_auc),
            _SHARE,
            reads_shares=True,
            meaning="the chance that a row of a class gets more votes for it than another row "
            "does{each}; 0.5 is guessing, and 1 is perfect",
        ),
        Score(
            name="average_precision",
            title="average precision",
            task="classify",
            compute=formulas.each_against_rest(formulas.average_precision),
            bounds=_SHARE,
            reads_shares=True,
            meaning="how pure the list of the likeliest rows stays as it grows{each}; 1 is perfect",
        ),
        Score(
            "recall",
            "recall",
            "classify",
            formulas.share_of_hits(of_answers=False),
            _SHARE,
            meaning="the share of a class's rows that are found{each}",
        ),
        Score(
            "precision",
            "precision",
            "classify",
            formulas.share_of_hits(of_answers=True),
            _SHARE,
            meaning="the share of the answers of a class that are right{each}",
        ),
        Score(
            "log_loss",
            "log loss",
            "classify",
            formulas.log_loss,
            _SIZE,
            lower_is_better=True,
            reads_shares=True,
            meaning="a penalty for giving the actual class a small share of the vote; 0 is perfect",
        ),
        Score(
            "brier",
            "Brier score",
            "classify",
            formulas.brier,
            (0, 2),
            lower_is_better=True,
            reads_shares=True,
            meaning="the mean squared error of the vote shares; 0 is perfect",
        ),
        Score(
            "r2",
            "R²",
            "regress",
            formulas.r2,
            (-np.inf, 1),
            meaning="the share of the variation that the model accounts for; 1 is perfect, and 0 "
            "is no better than the mean",
        ),
        Score(
            "rmse",
            "RMSE",
            "regress",
            formulas.root_squared_error,
            _SIZE,
            lower_is_better=True,
            meaning="the root of the mean squared error, in the target's units, in which large "
            "misses count extra",
        ),
        Score(
            "mae",
            "MAE",
            "regress",
            formulas.absolute_error,
            _SIZE,
            lower_is_better=True,
            centre=np.median,
            meaning="the mean size of an error, in the target's units",
        ),
    )
}
# What tuning goes by when no `score` is set. The best F1 of many settings is mostly luck.
STEADY_SCORE = {"classify": "brier", "regress": "r2"}
ERROR_SCORE = {"classify": "error", "regress": "rmse"}


def scores_for(task: str) -> list[str]:
    """The first is the task's default."""
    return [name for name, score in SCORES.items() if score.task == task]
