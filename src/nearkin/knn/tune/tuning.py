"""The result of tuning."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nearkin.common.files import read_arrays, write_arrays, write_json
from nearkin.common.inputs import Inputs
from nearkin.common.plain import from_plain
from nearkin.common.tables import Columns, write_table
from nearkin.methods.bounds import Bounds
from nearkin.methods.candidate import Candidate


@dataclass(frozen=True)
class ValidationScore:
    score: float
    std: float | None
    std_over: str  # rows, folds or repeats
    settings: int  # how many candidates it was the best of


@dataclass(frozen=True)
class Chosen:
    """The content of choice.json."""

    task: str
    score: str
    positive: int | None
    best: Candidate
    validation: ValidationScore
    by_test_split: list[Candidate]  # what the tuning inside each test split chose
    notes: list[str]
    chosen_by: str  # the score that ranked the candidates
    threshold: float | None  # None where the majority decides
    thresholds: list[float | None]  # of each test split

    @classmethod
    def open(cls, inputs: Inputs) -> "Chosen":
        return from_plain(cls, inputs.json("choice.json"))


@dataclass(frozen=True)
class Misses:
    """For an amount: the errors on the validation rows of what each test split's tuning chose."""

    predicted: np.ndarray
    errors: np.ndarray
    spreads: np.ndarray  # how much each row's neighbours disagree
    test_split: np.ndarray

    def bounds(self, confidence: float, test_split: int | None = None) -> Bounds:
        rows = slice(None) if test_split is None else self.test_split == test_split
        return Bounds.fit(self.predicted[rows], self.errors[rows], self.spreads[rows], confidence)

    @classmethod
    def open(cls, inputs: Inputs) -> "Misses":
        return cls(**read_arrays(inputs.file("misses.npz")))


@dataclass(frozen=True)
class Tuning:
    table: Columns  # a row for each candidate, in the order that breaks ties
    best_by: Columns  # the best row for each scaler, distance, k and weighting
    chosen: Chosen
    misses: Misses

    def save(self, folder: Path) -> None:
        write_table(folder / "tuning.csv", self.table)
        write_table(folder / "best_by.csv", self.best_by)
        write_arrays(folder / "misses.npz", vars(self.misses))
        write_json(folder / "choice.json", self.chosen)
