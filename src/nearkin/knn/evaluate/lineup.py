"""The settings that meet the test rows: the chosen one, and the two of `compare`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.knn.split.splits import Design, Queries
from nearkin.knn.tune.setting import Setting
from nearkin.methods.neighbours import Neighbours
from nearkin.methods.votes import Prediction, Voter


@dataclass(frozen=True)
class Entrant:
    """With several test splits, each has the setting that its own tuning chose."""

    setting: Setting  # the one that stands for them all
    by_split: list[Setting]

    def groups(self, queries: Queries) -> Iterator[tuple[Setting, np.ndarray]]:
        """Each distinct setting, with the positions of its queries."""
        number = {setting: i for i, setting in enumerate(dict.fromkeys(self.by_split))}
        of_query = np.array([number[setting] for setting in self.by_split])[queries.split]
        return ((setting, np.flatnonzero(of_query == i)) for setting, i in number.items())

    def predict(self, voter: Voter, queries: Queries, found: Neighbours) -> Prediction:
        predicted = np.empty(len(queries), voter.target.dtype)
        votes = np.empty((len(queries), voter.classes))
        for setting, which in self.groups(queries):
            some = voter.predict(
                found.take(which), queries.split[which], setting.weights, setting.k
            )
            predicted[which] = some.predicted
            votes[which] = 0 if some.votes is None else some.votes
        return Prediction(predicted, votes if voter.classes else None)


def lineup(
    design: Design, choice: dict[str, Any], compare: list[dict[str, Any]] | None
) -> dict[str, Entrant]:
    best = Setting(**choice["best"])
    chosen = (
        [Setting(*s) for s in choice["by_test_split"]]
        if design.test
        else [best] * len(design.scored)
    )
    entrants = {"chosen": Entrant(best, chosen)}
    for name, changes in zip(("first", "second"), compare or [], strict=False):
        changed = {setting: setting.changed(changes) for setting in {best, *chosen}}
        entrants[name] = Entrant(changed[best], [changed[setting] for setting in chosen])
        if changed[best].k > (rows := design.scored.training_sizes.min()):
            raise InputError(
                f"compare: k = {changed[best].k} is above the {rows} training rows. Lower it."
            )
    return entrants
