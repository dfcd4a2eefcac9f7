"""Tables by class, from a study's predictions. Counts are means over the repeats."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.tables import Columns, write_tables
from nearkin.knn.evaluate.evaluation import Evaluation
from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Parts
from nearkin.methods.votes import Prediction

_MOST_CURVES = 8
_POINTS_ON_A_CURVE = 500


def outcome_of(predictions: Columns, classes: list[str]) -> Outcome:
    position = {name: i for i, name in enumerate(classes)}
    actual, predicted = (
        np.array([position[name] for name in predictions[c]]) for c in ("actual", "predicted")
    )
    shares = np.column_stack([predictions[f"share_{name}"] for name in classes])
    return Outcome(actual, _Shares(predicted, shares), len(classes))


class _Shares(Prediction):
    """Votes that are shares already. Dividing them again would break their ties by rounding."""

    @property
    def shares(self) -> np.ndarray:
        assert self.votes is not None
        return self.votes


def confusion_matrix(outcome: Outcome, repeats: int) -> np.ndarray:
    """Actual classes down, predicted across."""
    counts = Parts(outcome.actual, outcome.classes).tally(
        outcome.prediction.predicted, outcome.classes
    )
    return counts if repeats == 1 else counts / repeats


def confusion_table(matrix: np.ndarray, classes: list[str]) -> Columns:
    return {
        "actual": classes,
        **{f"as {name}": column for name, column in zip(classes, matrix.T, strict=True)},
    }


def classes_table(matrix: np.ndarray, training_rows: Mapping[str, float]) -> Columns:
    hits, actual, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return {
            "class": list(training_rows),
            "training_rows": list(training_rows.values()),
            "held_out_rows": actual,
            "true_positive": hits,
            "false_positive": predicted - hits,
            "false_negative": actual - hits,
            "true_negative": matrix.sum() - actual - predicted + hits,
            "precision": hits / predicted,
            "recall": hits / actual,
            "f1": 2 * hits / (actual + predicted),
        }


def curves_table(outcome: Outcome, classes: list[str], positive: str | None) -> Columns:
    """ROC and precision-recall points of the positive class, or else of the hardest few."""
    everyone = Parts(np.zeros(len(outcome.actual), int), 1)
    sizes = np.bincount(outcome.actual, minlength=len(classes))
    hits = np.bincount(outcome.actual, outcome.actual == outcome.prediction.predicted, len(classes))
    labels = np.flatnonzero((sizes > 0) & (sizes < sizes.sum())).tolist()
    if positive is not None:
        labels = [label for label in labels if classes[label] == positive]
    table: dict[str, list[Any]] = {
        "class": [],
        "false_positive_rate": [],
        "recall": [],
        "precision": [],
        "threshold": [],
    }
    for label in sorted(sorted(labels, key=lambda c: hits[c] / sizes[c])[:_MOST_CURVES]):
        by_level = outcome.by_level(label, outcome.levels(label), everyone)
        members, others = (counts[0].cumsum() for counts in by_level)
        kept = np.unique(np.linspace(0, len(members) - 1, _POINTS_ON_A_CURVE).round().astype(int))
        precision = (members / (members + others))[kept]
        table["class"] += [classes[label]] * (len(kept) + 1)
        table["false_positive_rate"] += [0.0, *(others[kept] / others[-1]).tolist()]
        table["recall"] += [0.0, *(members[kept] / members[-1]).tolist()]
        table["threshold"] += [None, *np.unique(outcome.shares[:, label])[::-1][kept].tolist()]
        table["precision"] += [float(precision[0]), *precision.tolist()]
    return table


def calibration_table(shares: np.ndarray, is_so: np.ndarray) -> Columns:
    """Rows with about the same vote share, and how often what it claims is so."""
    count = int(np.clip(len(shares) // 25, 3, 10))
    band = np.unique((shares * count).astype(int).clip(max=count - 1), return_inverse=True)[1]
    rows = np.bincount(band)
    means = {"share": np.bincount(band, shares) / rows, "observed": np.bincount(band, is_so) / rows}
    return means | {"rows": rows}


def gains_table(shares: np.ndarray, is_so: np.ndarray) -> Columns:
    """What the top tenths by vote share hold. Rows with equal shares count in equal parts."""
    levels, level = np.unique(-shares, return_inverse=True)
    rows, hits = (np.append(0, np.bincount(level, w).cumsum()) for w in (None, is_so))
    top = np.arange(1, 11) / 10
    found = np.interp(top * len(shares), rows, hits)
    with np.errstate(invalid="ignore"):
        recall = found / hits[-1]
    return {
        "top": top,
        "threshold": -levels[np.searchsorted(rows[1:], top * len(shares) - 1e-9)],
        "recall": recall,
        "precision": found / (top * len(shares)),
        "lift": recall / top,
    }


@dataclass(frozen=True)
class ClassTables:
    classes: Columns
    confusion: Columns
    curves: Columns
    calibration: Columns
    gains: Columns

    def save(self, folder: Path) -> None:
        write_tables(folder, vars(self))


def tabulate_classes(evaluation: Evaluation) -> ClassTables:
    summary = evaluation.summary
    names = list(summary["training_rows"])
    outcome = outcome_of(evaluation.predictions, names)
    matrix = confusion_matrix(outcome, summary["repeats"])
    if summary["positive"] is None:  # then the question is whether the answer is right
        shares, is_so = outcome.shares.max(axis=1), outcome.actual == outcome.prediction.predicted
    else:
        positive = names.index(summary["positive"])
        shares, is_so = outcome.shares[:, positive], outcome.actual == positive
    return ClassTables(
        classes_table(matrix, summary["training_rows"]),
        confusion_table(matrix, names),
        curves_table(outcome, names, summary["positive"]),
        calibration_table(shares, is_so),
        gains_table(shares, is_so),
    )
