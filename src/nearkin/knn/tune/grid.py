"""Scoring the whole grid from the stored searches, and choosing from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, listing
from nearkin.common.progress import track
from nearkin.data.dataset import Dataset
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.judge import Judge, positive_class
from nearkin.knn.tune.names import ERROR_SCORE, LOWER_IS_BETTER
from nearkin.knn.tune.setting import Setting
from nearkin.methods.distances import DISTANCES
from nearkin.methods.neighbours import Neighbours
from nearkin.methods.scores import Outcome

Record = dict[str, Any]
Searches = Callable[[str, str, str], Neighbours]  # by part, scaler and distance

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Grid:
    scalers: list[str]
    distances: list[str]
    k: list[int]
    weights: list[str]
    score: str
    ties: str
    temperature: float
    positive: Any
    training_error: bool

    def weights_for(self, distance: str) -> list[str]:
        return ["uniform"] if DISTANCES[distance].negative else self.weights


@dataclass(frozen=True)
class Tuning:
    records: list[Record]  # a row for each setting, in the order that breaks ties
    best_by: list[Record]  # the best row for each scaler, distance, k and weighting
    choice: Record


def tune(dataset: Dataset, design: Design, searches: Searches, grid: Grid) -> Tuning:
    splits = design.validation
    ks, notes = _usable_k(grid.k, int(splits.training_sizes.min()))
    positive = positive_class(dataset, splits, grid.positive)
    records: dict[Setting, Record] = {
        (setting := Setting(scaler, distance, k, weights)): setting._asdict()
        for scaler, distance, k in product(grid.scalers, grid.distances, ks)
        for weights in grid.weights_for(distance)
    }
    by_outer_split = {}
    error = ERROR_SCORE[dataset.description.task]
    judge = Judge(dataset, splits, splits.held, positive)
    for setting, outcome in _outcomes(judge, searches, "validation", grid, ks):
        by_outer_split[setting], spread = judge.summarise(grid.score, outcome)
        records[setting] |= {"score": by_outer_split[setting].mean(), "std": spread}
        if grid.training_error:
            errors, spread = judge.summarise(error, outcome)
            records[setting] |= {"error": errors.mean(), "error_std": spread}
    if grid.training_error:
        judge = Judge(dataset, splits, splits.training_queries(), positive)
        for setting, outcome in _outcomes(judge, searches, "training", grid, ks):
            errors, spread = judge.summarise(error, outcome)
            records[setting] |= {"training_error": errors.mean(), "training_error_std": spread}

    settings, rows = list(records), list(records.values())
    best = _best_record(rows, grid.score)
    each_split = np.array([by_outer_split[setting] for setting in settings]).T
    if best["k"] == grid.k[-1] and len(grid.k) > 2:
        notes.append(f"The best k is the largest tried, {best['k']}. A larger one may do better.")
    is_repeated = len(splits.folds) > splits.outer[-1] + 1
    choice = {
        "task": dataset.description.task,
        "score": grid.score,
        "positive": positive,
        "best": {key: best[key] for key in Setting._fields},
        "validation": {
            "score": best["score"],
            "std": best["std"],
            "std_over": "rows" if splits.leaves_one_out else "repeats" if is_repeated else "folds",
            "settings": len(rows),
        },
        "by_test_split": [settings[_first_best(scores, grid.score)] for scores in each_split],
        "notes": notes,
    }
    return Tuning(rows, _best_by(rows, grid.score), choice)


def _usable_k(ks: list[int], training_rows: int) -> tuple[list[int], list[str]]:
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
    judge: Judge, searches: Searches, part: str, grid: Grid, ks: list[int]
) -> Iterator[tuple[Setting, Outcome]]:
    voter = judge.voter(grid.ties, grid.temperature)
    for scaler, distance in track(list(product(grid.scalers, grid.distances)), "searches scored"):
        found = searches(part, scaler, DISTANCES[distance].searched_as)
        for weights in grid.weights_for(distance):
            for k, prediction in voter.each_k(found, judge.queries.split, weights, set(ks)):
                yield Setting(scaler, distance, k, weights), judge.outcome(prediction)


def _first_best(scores: np.ndarray, name: str) -> int:
    if np.isnan(scores).all():
        raise InputError(
            f"score: {name} is undefined, because a split's validation rows all have the same "
            "target. Hold out more rows, or choose another score."
        )
    merit = -scores if name in LOWER_IS_BETTER else scores
    top = np.nanmax(merit)
    return int(np.argmax(merit >= top - _ROUNDING * abs(top)))


def _best_record(records: list[Record], score: str) -> Record:
    return records[_first_best(np.array([record["score"] for record in records]), score)]


def _best_by(records: list[Record], score: str) -> list[Record]:
    table = []
    for key in Setting._fields:
        groups: dict[Any, list[Record]] = {}
        for record in records:
            groups.setdefault(record[key], []).append(record)
        table += [{"best_for": key, **_best_record(group, score)} for group in groups.values()]
    return table
