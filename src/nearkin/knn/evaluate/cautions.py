"""Reasons not to take a k-NN study's headline score at its word."""

import math
from typing import Any

from nearkin.common.errors import counted, listing
from nearkin.knn.tune.judge import Judge
from nearkin.knn.tune.names import SCORE_TITLES

_FEW_ROWS = 10


def score_cautions(summary: dict[str, Any], judge: Judge) -> list[str]:
    cautions = []
    score, rows = summary["score"], summary["scored_rows"]
    low, high = summary["intervals"][score]
    if math.isnan(summary["scores"][score]) or rows < _FEW_ROWS:
        cautions.append(
            f"{counted(rows, 'held-out row')} cannot give a reliable {SCORE_TITLES[score]}. "
            "On small data, score every row with `test: {folds: 5}`."
        )
    elif judge.classes and low == high:
        low, high = summary["intervals"]["accuracy"]
        cautions.append(
            f"Every redraw of the held-out rows gives the same {SCORE_TITLES[score]}, so its "
            f"interval claims too much. Go by that of the accuracy: {low:.3f} to {high:.3f}."
        )
    if judge.class_sizes is not None:
        untaught = judge.actual[judge.class_sizes[judge.queries.split, judge.actual] == 0]
        if len(untaught):
            names = [judge.dataset.description.classes[c] for c in sorted(set(untaught.tolist()))]
            cautions.append(
                f"For {len(untaught) / len(judge.actual):.1%} of the held-out rows, no training "
                f"row has their class ({listing(names, 5)}), so they cannot be right."
            )
    return cautions
