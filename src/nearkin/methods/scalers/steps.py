"""The table of scaler steps. A scaler is one step, or several joined by `+`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nearkin.methods.scalers import basic, tails
from nearkin.methods.scalers.correlation import fit_correlation
from nearkin.methods.scalers.encoding import Encoded
from nearkin.methods.scalers.nca import apply_nca, fit_nca
from nearkin.methods.scalers.relief import fit_relief


@dataclass(frozen=True)
class Step:
    name: str
    title: str  # follows "the features were"
    fit: Callable[[basic.Training], np.ndarray] | None  # None if there is nothing to learn
    apply: Callable[[np.ndarray, Encoded], None]  # changes the rows in place
    needs_numbers: bool = False  # it would fill a wholly sparse matrix
    needs_target: bool = False
    comes_last: bool = False  # it replaces the columns, so no step can follow it

    @property
    def ranks_columns(self) -> bool:
        """Whether what it learns is a weight that says how much each column matters."""
        return self.needs_target and self.apply is basic.weigh_columns


STEPS = {
    step.name: step
    for step in (
        Step("none", "left as they are", None, lambda learnt, rows: None),
        Step(
            "min_max",
            "scaled to [0, 1]",
            basic.fit_min_max,
            basic.shift_and_divide,
            needs_numbers=True,
        ),
        Step(
            "standard",
            "standardised",
            basic.fit_standard,
            basic.shift_and_divide,
            needs_numbers=True,
        ),
        Step(
            "robust",
            "scaled by their median and quartiles",
            basic.fit_robust,
            basic.shift_and_divide,
            needs_numbers=True,
        ),
        Step("log", "put on a log scale where skewed", basic.fit_log, basic.take_logs),
        Step("amounts", "put on a log scale where amounts", tails.fit_amounts, basic.take_logs),
        Step("clip", "rid of stray values", tails.fit_clip, tails.clip),
        Step("normalize", "scaled to rows of unit length", None, basic.normalize),
        Step(
            "tfidf", "weighted by inverse document frequency", basic.fit_tfidf, basic.weigh_columns
        ),
        Step(
            "correlation",
            "weighted by their correlation with the target",
            fit_correlation,
            basic.weigh_columns,
            needs_target=True,
        ),
        Step(
            "nca",
            "mapped to a learnt space",
            fit_nca,
            apply_nca,
            needs_target=True,
            comes_last=True,
        ),
        Step("relief", "weighted by ReliefF", fit_relief, basic.weigh_columns, needs_target=True),
    )
}


def steps_of(scaler: str) -> list[Step]:
    return [STEPS[name] for name in scaler.split("+")]


def ranks_columns(scaler: str) -> bool:
    return any(step.ranks_columns for step in steps_of(scaler))
