"""summary.json and predictions.csv of a k-NN study."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nearkin.data.dataset import Dataset
from nearkin.knn.evaluate.cautions import score_cautions
from nearkin.knn.evaluate.lineup import lineup
from nearkin.knn.evaluate.scoring import Scoring
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.judge import Judge
from nearkin.knn.tune.names import RANKING_SCORES, SCORES
from nearkin.methods.neighbours import Neighbours
from nearkin.methods.votes import Prediction

_MOST_RANKED_CLASSES = 20
_MISTAKES_SHOWN = 8


def evaluate(
    dataset: Dataset,
    design: Design,
    choice: dict[str, Any],
    searches: Callable[[str], Neighbours],
    settings: Mapping[str, Any],
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The summary, and the table of predictions."""
    description, splits, score = dataset.description, design.scored, choice["score"]
    judge = Judge(dataset, splits, splits.held, choice["positive"])
    voter = judge.voter(settings["ties"], settings["temperature"])
    entrants = lineup(design, choice, settings["compare"])
    outcomes = {
        name: judge.outcome(entrant.predict(voter, splits.held, searches(name)))
        for name, entrant in entrants.items()
    }
    outcome = outcomes["chosen"]
    skipped = set(RANKING_SCORES) - {score} if judge.classes > _MOST_RANKED_CLASSES else set()
    names = [name for name in SCORES[description.task] if name not in skipped]
    rows, group = splits.held.rows, settings["group"]
    groups = rows if group is None else dataset.keys[str(group)][rows]
    scoring = Scoring(judge, names, settings["confidence"], groups, settings["seed"])
    summary = {
        "task": description.task,
        "rows": description.rows,
        "features": description.features,
        "target": description.target,
        "best": choice["best"],
        "score": score,
        "scores": scoring.scores(outcome),
        "confidence": settings["confidence"],
        "intervals": scoring.intervals(outcome),
        "std": {name: judge.summarise(name, outcome)[1] for name in names},
        "baseline": scoring.baseline(),
        "scored_on": "test" if design.test else "validation",
        "scored_rows": scoring.rows,
        "splits": len(splits),
        "repeats": len(splits.folds),
        "validation": choice["validation"],
        "without_duplicates": scoring.without_duplicates(outcome),
    }
    summary["cautions"] = score_cautions(summary, judge) + design.cautions + choice["notes"]
    if judge.class_sizes is not None:
        summary["positive"] = (
            None if judge.positive is None else description.classes[judge.positive]
        )
        summary["error_intervals"] = scoring.error_intervals(outcome)
        summary["training_rows"] = dict(
            zip(description.classes, judge.class_sizes.mean(axis=0), strict=True)
        )
    if design.test and len(splits) > 1:
        summary["best_by_test_split"] = [
            setting._asdict() for setting in entrants["chosen"].by_split
        ]
    if settings["compare"]:
        sides = [(entrants[name].setting, outcomes[name]) for name in ("first", "second")]
        summary["comparison"] = scoring.compare(score, sides)
    if description.image and judge.classes:
        summary["mistakes"] = _mistakes(judge, outcome.prediction, searches("chosen"))
    return summary, _predictions_table(judge, outcome.prediction)


def answer_columns(prediction: Prediction, classes: list[str]) -> dict[str, np.ndarray]:
    """A prediction as table columns, with classes written as they were typed."""
    if not classes:
        return {"predicted": prediction.predicted}
    shares = {
        f"share_{name}": share for name, share in zip(classes, prediction.shares.T, strict=True)
    }
    return {"predicted": np.array(classes, object)[prediction.predicted], **shares}


def _predictions_table(judge: Judge, prediction: Prediction) -> dict[str, np.ndarray]:
    classes, held = judge.dataset.description.classes, judge.queries
    table = {
        **judge.dataset.identify(held.rows),
        "actual": np.array(classes, object)[judge.actual] if classes else judge.actual,
        **answer_columns(prediction, classes),
        **({} if classes else {"residual": judge.actual - prediction.predicted}),
        "repeat": judge.by_repeat.part + 1,
        "fold": judge.splits.fold[held.split] + 1,
    }
    in_file_order = np.lexsort((held.rows, table["repeat"]))
    return {name: column[in_file_order] for name, column in table.items()}


def _mistakes(judge: Judge, prediction: Prediction, found: Neighbours) -> list[dict[str, Any]]:
    """A few misread pictures and their neighbours, as positions in the data set."""
    wrong = np.flatnonzero((judge.actual != prediction.predicted) & (judge.by_repeat.part == 0))
    return [
        {
            "position": judge.queries.rows[i],
            "predicted": prediction.predicted[i],
            "neighbours": found.rows[i, :5],
        }
        for i in wrong[:: max(1, len(wrong) // _MISTAKES_SHOWN)][:_MISTAKES_SHOWN]
    ]
