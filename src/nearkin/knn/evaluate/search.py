"""The neighbours of the scored rows, for each setting of the line-up."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from nearkin.data.dataset import Dataset
from nearkin.knn.evaluate.lineup import Entrant
from nearkin.knn.neighbours import SplitSearch
from nearkin.knn.split.splits import Queries, Splits
from nearkin.methods.neighbours import Neighbours, tie_order
from nearkin.methods.scalers.scaler import Scaler, fit_scaler

_NEIGHBOURS_SHOWN = 5


def split_scaler(
    name: str, dataset: Dataset, splits: Splits, settings: Mapping[str, Any], split: int
) -> Scaler:
    rows = np.flatnonzero(splits.trains(split))
    return fit_scaler(name, dataset, rows, settings["min_count"], settings["seed"])


def search_lineup(
    dataset: Dataset,
    splits: Splits,
    queries: Queries,
    entrants: Mapping[str, Entrant],
    settings: Mapping[str, Any],
) -> dict[str, Neighbours]:
    # One more than k, so that a tie at the k-th place can be seen.
    largest_k = max(setting.k for entrant in entrants.values() for setting in entrant.by_split)
    depth = min(max(largest_k + 1, _NEIGHBOURS_SHOWN), int(splits.training_sizes.min()))
    order = tie_order(len(dataset.features), settings["ties"], settings["seed"])
    search = SplitSearch(dataset, splits, order, depth, settings["p"])
    found, done = {}, {}
    for name, entrant in entrants.items():
        searches = tuple((setting.scaler, setting.distance) for setting in entrant.by_split)
        if searches not in done:  # entrants that differ in k or weights alone share a search
            done[searches] = Neighbours.blank(len(queries), depth)
            for setting, which in entrant.groups(queries):
                fitted = partial(split_scaler, setting.scaler, dataset, splits, settings)
                done[searches].put(
                    which, search(queries.take(which), setting.scaler, fitted, setting.distance)
                )
        found[name] = done[searches]
    return found
