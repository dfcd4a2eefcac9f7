"""The candidates that meet the test rows: the chosen one, and the two of `compare`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nearkin.config.settings import Changes
from nearkin.knn.split.splits import Design, Queries
from nearkin.knn.tune.tuning import Chosen
from nearkin.methods.candidate import Candidate
from nearkin.methods.neighbours import Neighbours
from nearkin.methods.threshold import at_threshold
from nearkin.methods.votes import Prediction, Voter


@dataclass(frozen=True)
class CandidateBySplit:
    """With several test splits, each has the candidate that its own tuning chose."""

    overall: Candidate  # the one that stands for them all
    by_split: list[Candidate]
    positive: int | None = None
    thresholds: list[float | None] | None = None  # of each split

    def groups(self, queries: Queries) -> Iterator[tuple[Candidate, np.ndarray]]:
        """Each distinct candidate, with the positions of its queries."""
        number = {candidate: i for i, candidate in enumerate(dict.fromkeys(self.by_split))}
        of_query = np.array([number[candidate] for candidate in self.by_split])[queries.split]
        return ((candidate, np.flatnonzero(of_query == i)) for candidate, i in number.items())

    def predict(self, voter: Voter, queries: Queries, found: Neighbours) -> Prediction:
        predicted = np.empty(len(queries), voter.target.dtype)
        votes = np.empty((len(queries), voter.classes))
        for own, which in self.groups(queries):
            some = voter.predict(found.take(which), queries.split[which], own.weights, own.k)
            predicted[which] = some.predicted
            votes[which] = 0 if some.votes is None else some.votes
        prediction = Prediction(predicted, votes if voter.classes else None)
        if self.positive is None or self.thresholds is None:
            return prediction
        return at_threshold(
            prediction, self.positive, np.array(self.thresholds, float)[queries.split]
        )


def scored_candidates(
    design: Design, chosen: Chosen, compare: list[Changes] | None
) -> dict[str, CandidateBySplit]:
    best = chosen.best
    by_split = chosen.by_test_split if design.test else [best] * len(design.scored)
    thresholds = chosen.thresholds if design.test else [chosen.threshold] * len(by_split)
    candidates = {"chosen": CandidateBySplit(best, by_split, chosen.positive, thresholds)}
    # The two sides of a comparison go by the majority, so that neither has an advantage.
    for name, changes in zip(("first", "second"), compare or [], strict=False):
        changed = {candidate: candidate.changed(changes) for candidate in {best, *by_split}}
        candidates[name] = CandidateBySplit(changed[best], [changed[own] for own in by_split])
    return candidates
