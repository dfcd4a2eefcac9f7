"""The result of scoring a k-NN study: summary.json and predictions.csv."""

from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from nearkin.common.files import write_json
from nearkin.common.inputs import Inputs
from nearkin.common.tables import Columns, write_table
from nearkin.knn.evaluate.misses import Misses
from nearkin.knn.tune.tuning import ValidationScore
from nearkin.methods.candidate import Candidate

Interval = tuple[float, float]  # NaN at both ends where the rows are too few to give one


class WithoutDuplicates(TypedDict):
    duplicates: int
    scores: dict[str, float]


class Mistake(TypedDict):
    """A misread picture and its neighbours, as positions in the data set."""

    position: int
    predicted: int
    neighbours: list[int]


class Comparison(TypedDict):
    settings: list[dict[str, object]]  # each candidate, with its score
    difference: float
    difference_interval: Interval
    z: NotRequired[float]
    probability: NotRequired[float]
    wrong_alone: NotRequired[tuple[int, int]]
    mcnemar_p: NotRequired[float]


class Standing(TypedDict):
    """k-NN against one rival."""

    score: str
    difference: float  # k-NN's score less the rival's
    interval: Interval
    standing: str  # ahead, level or behind


class Summary(TypedDict):
    task: str
    rows: int
    features: list[str] | int
    target: str | None
    best: Candidate
    score: str
    scores: dict[str, float]
    confidence: float
    intervals: dict[str, Interval]
    std: dict[str, float]
    baseline: dict[str, float]
    baseline_answer: str | float
    verdict: str
    scored_on: str
    scored_rows: int
    scored_groups: int | None
    splits: int
    repeats: int
    validation: ValidationScore
    without_duplicates: WithoutDuplicates | None
    cautions: list[str]
    chosen_by: str
    rivals: dict[str, dict[str, float]]
    against_rivals: dict[str, Standing]
    threshold: NotRequired[float | None]
    coverage: NotRequired[float]  # the share of the rows between `lower` and `upper`
    positive: NotRequired[str | None]
    error_intervals: NotRequired[dict[str, Interval]]
    training_rows: NotRequired[dict[str, float]]
    best_by_test_split: NotRequired[list[Candidate]]
    comparison: NotRequired[Comparison]
    mistakes: NotRequired[list[Mistake]]
    misses: NotRequired[Misses]


@dataclass(frozen=True)
class Evaluation:
    summary: Summary
    predictions: Columns

    def save(self, folder: Path) -> None:
        write_table(folder / "predictions.csv", self.predictions)
        write_json(folder / "summary.json", self.summary)

    @classmethod
    def open(cls, inputs: Inputs) -> "Evaluation":
        summary = inputs.json("summary.json")
        labels = ["actual", "predicted"] if summary["task"] == "classify" else []
        return cls(summary, inputs.table("predictions.csv", text=labels))
