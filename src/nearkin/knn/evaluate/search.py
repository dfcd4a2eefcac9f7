"""The neighbours of the scored rows, for the chosen and the compared candidates."""

from functools import cache, partial

from nearkin.config.settings import ScoredSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.evaluate.candidates import scored_candidates
from nearkin.knn.neighbours import SplitSearch
from nearkin.knn.scale import fit_on_split
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.tuning import Chosen
from nearkin.methods.bounds import NEIGHBOURS
from nearkin.methods.neighbours import Neighbours, Searches, tie_order


def search_scored(
    dataset: Dataset,
    design: Design,
    chosen: Chosen,
    settings: ScoredSettings,
    shard: tuple[int, int] = (1, 1),
) -> Searches:
    splits, candidates = design.scored, scored_candidates(design, chosen, settings.compare)
    queries = splits.held.shard(*shard)
    # One more than k, so that a tie at the k-th place can be seen.
    largest_k = max(own.k for candidate in candidates.values() for own in candidate.by_split)
    depth = min(max(largest_k + 1, NEIGHBOURS), int(splits.training_sizes.min()))
    order = tie_order(len(dataset.features), settings.ties, settings.seed)
    search = SplitSearch(dataset, splits, order, depth, settings.p)
    # Candidates that differ in k or weights alone share a search.
    needs = {
        name: [(own.scaler, own.distance) for own in candidate.by_split]
        for name, candidate in candidates.items()
    }

    @cache
    def find(name: str) -> Neighbours:
        first = next(other for other in needs if needs[other] == needs[name])
        if first != name:
            return find(first)
        found = Neighbours.blank(len(queries), depth)
        for own, which in candidates[name].groups(queries):
            fitted = partial(fit_on_split, own.scaler, dataset, splits, settings)
            found.put(which, search(queries.take(which), own.scaler, fitted, own.distance))
        return found

    return Searches(list(candidates), find)
