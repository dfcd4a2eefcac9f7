"""How much the chosen model loses on held-out rows when one input column is shuffled."""

from dataclasses import replace

import numpy as np

from nearkin.common.tables import Columns
from nearkin.config.settings import ModelSettings
from nearkin.data.dataset import Dataset, Features
from nearkin.data.description import Description
from nearkin.knn.evaluate.candidates import scored_candidates
from nearkin.knn.split.splits import Design, Queries
from nearkin.knn.tune.held_out import HeldOut
from nearkin.knn.tune.tuning import Chosen
from nearkin.methods.distances import DISTANCES
from nearkin.methods.neighbours import search_in_blocks, tie_order
from nearkin.methods.scalers.scaler import fit_scaler
from nearkin.methods.scores import SCORES

_QUERIES_IN_ALL, _FEWEST_QUERIES, _MOST_QUERIES = 20_000, 300, 2000  # the latter for each column


def _shuffled(features: Features, data: Description, name: str, order: np.ndarray) -> Features:
    if name in data.text:  # the words of several texts are counted together
        return replace(features, counts=features.take(order).counts)
    block, names = (
        ("numbers", data.numeric) if name in data.numeric else ("categories", [*data.levels])
    )
    cells, place = getattr(features, block).copy(), names.index(name)
    cells[:, place] = cells[order, place]
    return replace(features, **{block: cells})


def rank_columns(
    dataset: Dataset, design: Design, chosen: Chosen, settings: ModelSettings
) -> Columns:
    """The first scored split stands for them all. Few rows are shuffled several times over."""
    from nearkin.engine.search.index import Index  # here, so that importing needs no Numba

    data, splits, rng = (
        dataset.description,
        design.scored,
        np.random.default_rng([settings.seed, 9]),
    )
    names, own = (
        [*data.numeric, *data.levels, *data.text],
        scored_candidates(design, chosen, None)["chosen"],
    )
    count = int(np.clip(_QUERIES_IN_ALL / len(names), _FEWEST_QUERIES, _MOST_QUERIES))
    trains, held = splits.trains(0), splits.held.rows[splits.held.split == 0]
    if splits.leaves_one_out:  # one row cannot be shuffled, so a fifth of them is held out
        held = rng.permutation(splits.held.rows)[: 1 + len(splits) // 5]
        trains = np.isin(np.arange(len(trains)), np.setdiff1d(splits.held.rows, held))
    queries = Queries(np.resize(rng.permutation(held), count), np.zeros(count, int))
    best, order = own.by_split[0], tie_order(len(trains), settings.ties, settings.seed)
    rows = order[trains[order]]
    scale = fit_scaler(
        best.scaler, dataset, np.sort(rows), settings.min_count, settings.seed
    ).for_search
    index = Index(scale(dataset.features, rows), DISTANCES[best.distance].searched_as, p=settings.p)
    held_out = HeldOut(dataset, splits, queries, chosen.positive)
    voter = held_out.voter(settings.ties, settings.temperature)
    own = replace(own, by_split=[replace(best, k=min(best.k, len(rows)))])

    def merit(features: Features) -> float:
        found = search_in_blocks(index.nearest, scale(features), rows, own.by_split[0].k)
        score = SCORES[chosen.score].of(held_out.outcome(own.predict(voter, queries, found)))[0]
        return SCORES[chosen.score].sign * float(score)

    features, shuffle = dataset.features.take(queries.rows), rng.permutation(count)
    whole = merit(features)
    losses = np.array([whole - merit(_shuffled(features, data, name, shuffle)) for name in names])
    ranks = np.argsort(-losses, kind="stable")
    return {"column": [names[rank] for rank in ranks], "importance": losses[ranks]}
