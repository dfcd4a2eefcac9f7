"""Scoring the chosen candidate on the held-out rows."""

from dataclasses import replace

import numpy as np

from nearkin.common.tables import Columns
from nearkin.config.settings import EvaluateSettings
from nearkin.data.copies import equal_means_copied, equal_rows_agree
from nearkin.data.dataset import Dataset
from nearkin.knn.evaluate import cautions
from nearkin.knn.evaluate.baseline import constant_outcome, verdict
from nearkin.knn.evaluate.candidates import scored_candidates
from nearkin.knn.evaluate.duplicates import copies_training_row
from nearkin.knn.evaluate.evaluation import Evaluation, Mistake, Summary
from nearkin.knn.evaluate.leaks import Leaks
from nearkin.knn.evaluate.misses import describe_misses
from nearkin.knn.evaluate.rivals import RivalAnswers
from nearkin.knn.evaluate.scoring import Scoring, resampling_of
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.held_out import HeldOut
from nearkin.knn.tune.tuning import Chosen, Misses
from nearkin.methods.bounds import disagreement
from nearkin.methods.neighbours import Neighbours, Searches
from nearkin.methods.scores import SCORES, scores_for
from nearkin.methods.votes import Prediction

_MOST_RANKED_CLASSES = 20
_MISTAKES_SHOWN = 8
_OWED_TO_COPIES = 0.25  # of the lead over the baseline


def evaluate(
    dataset: Dataset,
    design: Design,
    chosen: Chosen,
    searches: Searches,
    misses: Misses,
    leaks: Leaks,
    rivals: RivalAnswers,
    settings: EvaluateSettings,
) -> Evaluation:
    description, splits, score = dataset.description, design.scored, chosen.score
    held_out = HeldOut(dataset, splits, splits.held, chosen.positive)
    voter = held_out.voter(settings.ties, settings.temperature)
    candidates = scored_candidates(design, chosen, settings.compare)
    outcomes = {
        name: held_out.outcome(candidate.predict(voter, splits.held, searches.find(name)))
        for name, candidate in candidates.items()
    }
    outcome, names = outcomes["chosen"], _score_names(description.task, held_out.classes, score)
    resampling = resampling_of(design, held_out, outcome, settings.seed)
    scoring = Scoring(held_out, names, settings.confidence, resampling)
    baselines = {name: constant_outcome(held_out, name) for name in names}
    answer = baselines[score].prediction.predicted[0]

    fresh = np.flatnonzero(~copies_training_row(dataset.features, splits))
    are_copies = len(fresh) < len(splits.held) and equal_means_copied(dataset.features)
    without = scoring.without_duplicates(outcome, fresh)
    # Finding a row's own copy is no skill, so copies get no say where they make much of the lead.
    whole, constant = (scoring.score(score, side) for side in (outcome, baselines[score]))
    owed = whole - (without["scores"].get(score, np.nan) if without else whole)
    is_small = SCORES[score].sign * owed <= _OWED_TO_COPIES * abs(whole - constant)
    judged = replace(resampling, rows=fresh) if are_copies and not is_small else resampling
    chosen_among = 1 if design.test else chosen.validation.settings
    first_repeat = splits.held.rows[held_out.by_repeat.part == 0]
    others = {name: held_out.outcome(rivals.prediction(name)) for name in rivals.answers}
    # The rivals have no tuned threshold, so a score that depends on one would favour k-NN.
    contest = "roc_auc" if any(chosen.thresholds) and not SCORES[score].reads_shares else score
    summary = Summary(
        task=description.task,
        rows=description.rows,
        features=description.features,
        target=description.target,
        best=chosen.best,
        score=score,
        scores=scoring.scores(outcome),
        confidence=settings.confidence,
        intervals=scoring.intervals(outcome, np.abs(misses.errors).max(initial=0)),
        std={name: held_out.summarise(name, outcome)[1] for name in names},
        baseline={name: scoring.score(name, baselines[name]) for name in names},
        baseline_answer=description.classes[answer] if held_out.classes else answer,
        verdict=verdict(outcome, baselines[score], score, judged, chosen_among),
        scored_on="test" if design.test else "validation",
        scored_rows=scoring.rows,
        scored_groups=None if design.groups is None else len(set(design.groups[first_repeat])),
        splits=len(splits),
        repeats=len(splits.folds),
        validation=chosen.validation,
        without_duplicates=without,
        cautions=[],
        chosen_by=chosen.chosen_by,
        rivals={name: scoring.scores(other) for name, other in others.items()},
        against_rivals={
            n: scoring.standing(contest, outcome, other) for n, other in others.items()
        },
    )
    summary["cautions"] = [
        *cautions.leak_cautions(summary, leaks),
        *design.cautions,
        *cautions.size_cautions(summary, held_out),
        *cautions.duplicate_cautions(summary, are_copies, are_copies and equal_rows_agree(dataset)),
        *cautions.verdict_cautions(summary),
        *description.cautions,
        *chosen.notes,
    ]
    if held_out.class_sizes is not None:
        classes, positive = description.classes, chosen.positive
        summary["positive"] = None if positive is None else classes[positive]
        summary["threshold"] = chosen.threshold
        summary["error_intervals"] = scoring.error_intervals(outcome)
        summary["training_rows"] = dict(zip(classes, held_out.class_sizes.mean(0), strict=True))
    if not held_out.classes:
        predicted = outcome.prediction.predicted
        summary["misses"] = describe_misses(held_out.target, held_out.actual, predicted)
    if design.test and len(splits) > 1:
        summary["best_by_test_split"] = candidates["chosen"].by_split
    if settings.compare:
        sides = [(candidates[name].overall, outcomes[name]) for name in ("first", "second")]
        summary["comparison"] = scoring.compare(score, sides)
    if description.image and held_out.classes:
        summary["mistakes"] = _mistakes(held_out, outcome.prediction, searches.find("chosen"))
    answers = outcome.prediction.columns(description.classes)
    if not held_out.classes:
        found = searches.find("chosen")
        answers |= _bounds(held_out, design, outcome.prediction, found, misses, settings.confidence)
        is_inside = (answers["lower"] <= outcome.actual) & (outcome.actual <= answers["upper"])
        summary["coverage"] = float(is_inside.mean())
    return Evaluation(summary, _predictions_table(held_out, answers))


def _bounds(
    held_out: HeldOut,
    design: Design,
    prediction: Prediction,
    found: Neighbours,
    misses: Misses,
    confidence: float,
) -> Columns:
    """Each test split's bounds come from its own validation rows."""
    spreads = disagreement(held_out.target, found.rows)
    splits = held_out.queries.split * (design.test is not None)
    parts = [
        misses.bounds(confidence, split).around(
            prediction.predicted[splits == split], spreads[splits == split]
        )
        for split in np.unique(splits)
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _score_names(task: str, classes: int, chosen_by: str) -> list[str]:
    is_slow = classes > _MOST_RANKED_CLASSES
    names = scores_for(task)
    return [n for n in names if n == chosen_by or not (is_slow and SCORES[n].reads_shares)]


def _predictions_table(held_out: HeldOut, answers: Columns) -> Columns:
    classes, held = held_out.dataset.description.classes, held_out.queries
    table = {
        **held_out.dataset.identify(held.rows),
        "actual": np.array(classes, object)[held_out.actual] if classes else held_out.actual,
        **answers,
        **({} if classes else {"residual": held_out.actual - answers["predicted"]}),
        "repeat": held_out.by_repeat.part + 1,
        "fold": held_out.splits.fold[held.split] + 1,
    }
    in_file_order = np.lexsort((held.rows, table["repeat"]))
    return {name: column[in_file_order] for name, column in table.items()}


def _mistakes(held_out: HeldOut, prediction: Prediction, found: Neighbours) -> list[Mistake]:
    in_first_repeat = held_out.by_repeat.part == 0
    wrong = np.flatnonzero((held_out.actual != prediction.predicted) & in_first_repeat)
    return [
        Mistake(
            position=held_out.queries.rows[i],
            predicted=prediction.predicted[i],
            neighbours=found.rows[i, :5].tolist(),
        )
        for i in wrong[:: max(1, len(wrong) // _MISTAKES_SHOWN)][:_MISTAKES_SHOWN]
    ]
