"""Scoring the whole grid from the searches, and choosing from it."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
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
from nearkin.knn.tune.tuning import Chosen, Misses, Tuning, ValidationScore
from nearkin.methods.bounds import disagreement
from nearkin.methods.candidate import Candidate
from nearkin.methods.distances import DISTANCES
from nearkin.methods.neighbours import Searches
from nearkin.methods.outcome import Outcome
from nearkin.methods.scores import ERROR_SCORE, SCORES, STEADY_SCORE, scores_for
from nearkin.methods.threshold import at_threshold, choose_threshold

Row = dict[str, Any]  # of tuning.csv
SearchesBy = Callable[[str, str], Searches]  # by distance and part

_ROUNDING = 1e-12
_AMPLE_K = 128  # more neighbours than this change little


def _weights_for(distance: str, settings: TuneSettings) -> list[str]:
    return ["uniform"] if DISTANCES[distance].negative else settings.weights


def tune(dataset: Dataset, design: Design, searches: SearchesBy, settings: TuneSettings) -> Tuning:
    splits, task = design.validation, dataset.description.task
    score, chosen_by = settings.score or scores_for(task)[0], settings.score or STEADY_SCORE[task]
    ks, notes = usable_k(settings.k, int(splits.training_sizes.min()))
    held_out = HeldOut(dataset, splits, splits.held, checked_positive(dataset, design, settings))
    rows: dict[Candidate, Row] = {
        (candidate := Candidate(scaler, distance, k, weights)): dict(vars(candidate))
        for scaler, distance, k in product(settings.scalers, settings.distances, ks)
        for weights in _weights_for(distance, settings)
    }
    merits, thresholds = {}, {}
    for candidate, outcome in _outcomes(held_out, searches, "validation", settings, ks):
        row = rows[candidate]
        outcome, thresholds[candidate] = _with_thresholds(held_out, outcome, settings, score)
        merits[candidate], spread = held_out.summarise(score, outcome)
        row |= {"score": merits[candidate].mean(), "std": spread}
        if chosen_by != score:
            merits[candidate] = held_out.by_test_split(chosen_by, outcome)
            row[chosen_by] = merits[candidate].mean()
        if settings.threshold:
            row["threshold"] = _usual(thresholds[candidate])
        if settings.training_error:
            errors, spread = held_out.summarise(ERROR_SCORE[task], outcome)
            row |= {"error": errors.mean(), "error_std": spread}
    if settings.training_error:
        trained = replace(held_out, queries=splits.training_queries())
        for candidate, outcome in _outcomes(trained, searches, "training", settings, ks):
            errors, spread = trained.summarise(ERROR_SCORE[task], outcome)
            rows[candidate] |= {"training_error": errors.mean(), "training_error_std": spread}

    candidates = list(rows)
    scores = np.array([merits[candidate] for candidate in candidates])
    best = candidates[_first_best(scores.mean(axis=1), chosen_by)]
    by_split = [candidates[_first_best(within, chosen_by)] for within in scores.T]
    if best.k == settings.k[-1] < min(_AMPLE_K, dataset.description.rows / 5) and len(ks) > 2:
        notes.append(f"The best k is the largest tried, {best.k}. A larger one may do better.")
    is_repeated = len(splits.folds) > splits.outer[-1] + 1
    std_over = "rows" if splits.leaves_one_out else "repeats" if is_repeated else "folds"
    chosen = Chosen(
        task=task,
        score=score,
        positive=held_out.positive,
        best=best,
        validation=ValidationScore(rows[best]["score"], rows[best]["std"], std_over, len(rows)),
        by_test_split=by_split,
        notes=notes,
        chosen_by=chosen_by,
        threshold=_usual(thresholds[best]),
        thresholds=[_usual(thresholds[own][[split]]) for split, own in enumerate(by_split)],
    )
    table, misses = list(rows.values()), _misses(held_out, searches, settings, by_split)
    best_by = _best_by(table, chosen_by, "score" if chosen_by == score else chosen_by)
    return Tuning(by_column(table), by_column(best_by), chosen, misses)


def checked_positive(dataset: Dataset, design: Design, settings: TuneSettings) -> int | None:
    positive = positive_class(dataset, design.validation, settings.positive)
    if positive is None and settings.threshold:
        raise InputError("threshold: this needs two classes, and there are more. Remove it.")
    return positive


def _with_thresholds(
    held_out: HeldOut, outcome: Outcome, settings: TuneSettings, score: str
) -> tuple[Outcome, np.ndarray]:
    """The outcome under the threshold that each test split's own validation rows give."""
    count, positive = held_out.splits.outer[-1] + 1, held_out.positive
    if settings.threshold is None or positive is None:
        return outcome, np.full(count, np.nan)
    shares, is_positive = outcome.shares[:, positive], outcome.actual == positive
    within = (held_out.test_split == split for split in range(count))
    found = np.array(
        [choose_threshold(settings.threshold, shares[w], is_positive[w], score) for w in within]
    )
    return held_out.outcome(
        at_threshold(outcome.prediction, positive, found[held_out.test_split])
    ), found


def _usual(thresholds: np.ndarray) -> float | None:
    """The median, where NaN stands for the majority."""
    if np.isnan(thresholds).mean() > 0.5:
        return None
    return float(np.median(np.nan_to_num(thresholds, nan=0.5)))


def _misses(
    held_out: HeldOut, searches: SearchesBy, settings: TuneSettings, by_split: list[Candidate]
) -> Misses:
    if held_out.classes:
        return Misses(*np.empty((4, 0)))
    predicted, spreads = np.empty((2, len(held_out.queries)))
    voter = held_out.voter(settings.ties, settings.temperature)
    for own in dict.fromkeys(by_split):
        rows = np.array([other == own for other in by_split])[held_out.test_split]
        found = searches(DISTANCES[own.distance].searched_as, "validation").find(own.scaler)
        found, split = found.take(rows), held_out.queries.split[rows]
        predicted[rows] = voter.predict(found, split, own.weights, own.k).predicted
        spreads[rows] = disagreement(held_out.target, found.rows)
    return Misses(predicted, held_out.actual - predicted, spreads, held_out.test_split)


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
        weightings = _weights_for(distance, settings)
        for weights, k, prediction in voter.each_k(found, held_out.queries.split, weightings, ks):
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


def _best_by(rows: list[Row], score: str, column: str) -> list[Row]:
    table = []
    for key in (field.name for field in fields(Candidate)):
        groups: dict[Any, list[Row]] = {}
        for row in rows:
            groups.setdefault(row[key], []).append(row)
        for group in groups.values():
            best = _first_best(np.array([row[column] for row in group]), score)
            table.append({"best_for": key, **group[best]})
    return table
