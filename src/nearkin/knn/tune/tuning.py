"""The result of tuning."""

from dataclasses import dataclass
from pathlib import Path

from nearkin.common.files import write_json
from nearkin.common.inputs import Inputs
from nearkin.common.plain import from_plain
from nearkin.common.tables import Columns, write_table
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
    worst_miss: float  # the best candidate's largest error in an amount, on the validation rows
    notes: list[str]

    @classmethod
    def open(cls, inputs: Inputs) -> "Chosen":
        return from_plain(cls, inputs.json("choice.json"))


@dataclass(frozen=True)
class Tuning:
    table: Columns  # a row for each candidate, in the order that breaks ties
    best_by: Columns  # the best row for each scaler, distance, k and weighting
    chosen: Chosen

    def save(self, folder: Path) -> None:
        write_table(folder / "tuning.csv", self.table)
        write_table(folder / "best_by.csv", self.best_by)
        write_json(folder / "choice.json", self.chosen)
