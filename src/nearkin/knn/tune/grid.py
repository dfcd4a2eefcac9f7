"""Scoring the whole grid from the searches, and choosing from it."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from itertools import product
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, listing
from nearkin.common.progress import track
from nearkin.common.tables import by_column
from nearkin.config.settings import TuneSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.held_out import HeldOut, positive_class
from nearkin.knn.tune.tuning import Chosen, Tuning, ValidationScore
from nearkin.methods.candidate import Candidate
from nearkin.methods.distances import DISTANCES
from nearkin.methods.neighbours import Searches
from nearkin.methods.scores import ERROR_SCORE, SCORES, Outcome

Row = dict[str, Any]  # of tuning.csv
SearchesBy = Callable[[str, str], Searches]  # by distance and part

_ROUNDING = 1e-12


def _weights_for(distance: str, settings: TuneSettings) -> list[str]:
    return ["uniform"] if DISTANCES[distance].negative else settings.weights


def tune(dataset: Dataset, design: Design, searches: SearchesBy, settings: TuneSettings) -> Tuning:
    splits, score = design.validation, settings.score
    ks, notes = usable_k(settings.k, int(splits.training_sizes.min()))
    positive = positive_class(dataset, splits, settings.positive)
    rows: dict[Candidate, Row] = {
        (candidate := Candidate(scaler, distance, k, weights)): dict(vars(candidate))
        for scaler, distance, k in product(settings.scalers, settings.distances, ks)
        for weights in _weights_for(distance, settings)
    }
    by_outer_split, worst_miss = {}, {}
    error = ERROR_SCORE[dataset.description.task]
    held_out = HeldOut(dataset, splits, splits.held, positive)
    for candidate, outcome in _outcomes(held_out, searches, "validation", settings, ks):
        by_outer_split[candidate], spread = held_out.summarise(score, outcome)
        rows[candidate] |= {"score": by_outer_split[candidate].mean(), "std": spread}
        if not outcome.classes:
            worst_miss[candidate] = np.abs(outcome.actual - outcome.prediction.predicted).max()
        if settings.training_error:
            errors, spread = held_out.summarise(error, outcome)
            rows[candidate] |= {"error": errors.mean(), "error_std": spread}
    if settings.training_error:
        trained = HeldOut(dataset, splits, splits.training_queries(), positive)
        for candidate, outcome in _outcomes(trained, searches, "training", settings, ks):
            errors, spread = trained.summarise(error, outcome)
            rows[candidate] |= {"training_error": errors.mean(), "training_error_std": spread}

    candidates = list(rows)
    scores = np.array([by_outer_split[candidate] for candidate in candidates])
    best = candidates[_first_best(scores.mean(axis=1), score)]
    if best.k == settings.k[-1] and len(settings.k) > 2:
        notes.append(f"The best k is the largest tried, {best.k}. A larger one may do better.")
    is_repeated = len(splits.folds) > splits.outer[-1] + 1
    std_over = "rows" if splits.leaves_one_out else "repeats" if is_repeated else "folds"
    chosen = Chosen(
        task=dataset.description.task,
        score=score,
        positive=positive,
        best=best,
        validation=ValidationScore(rows[best]["score"], rows[best]["std"], std_over, len(rows)),
        by_test_split=[candidates[_first_best(within, score)] for within in scores.T],
        worst_miss=float(worst_miss.get(best, 0)),
        notes=notes,
    )
    table = list(rows.values())
    return Tuning(by_column(table), by_column(_best_by(table, score)), chosen)


def usable_k(ks: list[int], training_rows: int) -> tuple[list[int], list[str]]:
    usable = [k for k in ks if k <= training_rows]
    if not usable:
        raise InputError(
            f"k: a split has {training_rows} training rows. Give a k no larger than that."
        )
    if usable == ks:
        return usable, []
    dropped = listing(ks[len(usable) :], 5)
    return usable, [
        f"A split has only {training_rows} training rows, so tuning dropped k = {dropped}."
    ]


def _outcomes(
    held_out: HeldOut, searches: SearchesBy, part: str, settings: TuneSettings, ks: list[int]
) -> Iterator[tuple[Candidate, Outcome]]:
    voter = held_out.voter(settings.ties, settings.temperature)
    for scaler, distance in track(list(product(settings.scalers, settings.distances)), "tuning"):
        found = searches(DISTANCES[distance].searched_as, part).find(scaler)
        for weights in _weights_for(distance, settings):
            for k, prediction in voter.each_k(found, held_out.queries.split, weights, set(ks)):
                yield Candidate(scaler, distance, k, weights), held_out.outcome(prediction)


def _first_best(scores: np.ndarray, name: str) -> int:
    if np.isnan(scores).all():
        raise InputError(
            f"score: {name} is undefined, because a split's validation rows all have the same "
            "target. Hold out more rows, or choose another score."
        )
    merit = SCORES[name].sign * scores
    top = np.nanmax(merit)
    return int(np.argmax(merit >= top - _ROUNDING * abs(top)))


def _best_by(rows: list[Row], score: str) -> list[Row]:
    table = []
    for key in (field.name for field in fields(Candidate)):
        groups: dict[Any, list[Row]] = {}
        for row in rows:
            groups.setdefault(row[key], []).append(row)
        for group in groups.values():
            best = _first_best(np.array([row["score"] for row in group]), score)
            table.append({"best_for": key, **group[best]})
    return table
