"""Searching each split's training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from nearkin.common.memory import require_memory
from nearkin.common.progress import track
from nearkin.config.settings import SearchSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.scale import FittedScalers
from nearkin.knn.split.splits import UNUSED, Design, Queries, Splits
from nearkin.methods.distances import DISTANCES
from nearkin.methods.neighbours import Neighbours, Searches, search_in_blocks, tie_order
from nearkin.methods.scalers.scaler import Scaler, learns_nothing


@dataclass(frozen=True)
class SplitSearch:
    dataset: Dataset
    splits: Splits
    order: np.ndarray  # rows at equal distance are taken in this order
    depth: int
    p: float = 3.0

    def _nearest(self, references: Any, distance: str, queries: Any, depth: int) -> Any:
        from nearkin.engine.search.nearest import nearest  # here, so that a mere check skips Numba

        return nearest(queries, references, depth, DISTANCES[distance].searched_as, p=self.p)

    def __call__(
        self,
        queries: Queries,
        scaler: str,
        fitted: Callable[[int], Scaler],
        distance: str,
        held_out: bool = True,
    ) -> Neighbours:
        """`fitted` gives a split's fit of the scaler. Training queries find themselves."""
        splits, features = self.splits, self.dataset.features
        depth = min(self.depth, int(splits.training_sizes.min()))
        require_memory(
            24 * len(queries) * depth,
            f"Keeping {depth} neighbours of {len(queries):,} rows",
            "Use a smaller k or fewer repeats.",
        )
        # Leave-one-out with nothing to refit is one search of the rows against themselves.
        at_once = (
            held_out and splits.leaves_one_out and learns_nothing(scaler, self.dataset.description)
        )
        batch = splits.partition[queries.split] if at_once else queries.split
        edges = [*np.flatnonzero(np.diff(batch, prepend=-1)), len(queries)]
        found = Neighbours.blank(len(queries), depth)
        for start, stop in track(list(pairwise(edges)), f"splits scaled by {scaler}"):
            split, own_rows = queries.split[start], queries.rows[start:stop]
            trains = splits.folds[batch[start]] != UNUSED if at_once else splits.trains(split)
            rows, scale = self.order[trains[self.order]], fitted(split).for_search
            search = partial(self._nearest, scale(features, rows), distance)
            some = search_in_blocks(search, scale(features, own_rows), rows, depth + at_once)
            found.put(slice(start, stop), some.without(own_rows) if at_once else some)
        return found


def search_validation(
    dataset: Dataset,
    design: Design,
    scalers: FittedScalers,
    settings: SearchSettings,
    distance: str,
    part: str = "validation",
    shard: tuple[int, int] = (1, 1),
) -> Searches:
    """The search by one distance under each scaler. `part` is `validation` or `training`."""
    splits, held_out = design.validation, part == "validation"
    queries = (splits.held if held_out else splits.training_queries()).shard(*shard)
    order = tie_order(len(dataset.features), settings.ties, settings.seed)
    search = SplitSearch(dataset, splits, order, settings.depth, settings.p)
    return Searches(
        list(scalers.fits),
        lambda name: search(queries, name, partial(scalers.of, name), distance, held_out),
    )
