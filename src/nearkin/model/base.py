"""What the k-NN and the k-means model share: reading new rows, and their place in a file."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nearkin import __version__
from nearkin.common.errors import Caution
from nearkin.common.files import json_text, write_arrays
from nearkin.common.tables import Columns
from nearkin.data.dataset import Dataset
from nearkin.data.description import Description
from nearkin.methods.scalers.scaler import Scaler
from nearkin.model.typed import typed_labels
from nearkin.model.unfamiliar import Doubts, Ranges, find_doubts

FORMAT = 2


@dataclass(repr=False, eq=False)
class Model(ABC):
    description: Description  # the columns, their roles, and how their file was read
    vocabulary: np.ndarray | None
    scaler: Scaler
    setting: Any  # a dataclass
    arrays: dict[str, np.ndarray]  # the labelled rows, or the centroids
    ranges: Ranges | None = None  # a model of format 1 has none

    def predict(self, rows: Any) -> Any:
        """The class, value or cluster of each row, in the target's own dtype.

        `rows` is a file, a data frame, a matrix, a list of texts, or one row as a dict or a Series.
        pandas input gives a Series with the same index, and other input an array.
        """
        columns, index = self._answered(rows, with_grounds=False)
        predicted = self._typed(columns["predicted"], index)
        if index is None:
            return predicted
        import pandas as pd

        return pd.Series(predicted, index, name="predicted")

    def explain(self, rows: Any) -> Any:
        """The predictions with their grounds: the columns of `predicted/*.csv`.

        pandas input gives a data frame with the same index, and other input a dict of arrays.
        """
        columns, index = self._answered(rows, with_grounds=True)
        columns["predicted"] = self._typed(columns["predicted"], index)
        if index is None:
            return columns
        import pandas as pd

        return pd.DataFrame(columns, index)

    def tabulate(self, rows: Any) -> Columns:
        """The same columns with the classes as they were typed, for a file."""
        return self._answered(rows, with_grounds=True)[0]

    def read(self, rows: Any) -> Dataset:
        """New rows, matched to the model's columns."""
        from nearkin.data.prepare.new_rows import load_new_rows  # here: fitting needs no reader

        return load_new_rows(rows, self.description, self.vocabulary)

    def _typed(self, predicted: np.ndarray, index: Any) -> Any:
        if self.description.task != "classify":
            return predicted
        return typed_labels(predicted, self.description, for_pandas=index is not None)

    def _answered(self, rows: Any, with_grounds: bool) -> tuple[Columns, Any]:
        from nearkin.data.prepare.given import is_frame
        from nearkin.data.prepare.new_rows import as_rows

        rows = as_rows(rows, self.description)
        new = self.read(rows)
        doubts = find_doubts(new.features, self.description, self.ranges)
        columns = self.columns(new, doubts, with_grounds)
        for sentence in new.description.cautions + doubts.summary():
            warnings.warn(sentence, Caution, stacklevel=3)
        return columns, rows.index if is_frame(rows) else None

    def columns(self, new: Dataset, doubts: Doubts, with_grounds: bool) -> Columns:
        columns = new.identify() | self.answer(new, doubts, with_grounds)
        if with_grounds and self.ranges is not None:
            columns["caution"] = doubts.by_row()
        return columns

    @abstractmethod
    def answer(self, new: Dataset, doubts: Doubts, with_grounds: bool) -> Columns:
        """The model's own columns. It may add to the doubts."""

    def save(self, path: str | PathLike[str]) -> None:
        """Plain arrays and one JSON header, so opening a model runs no code from it."""
        header = {
            "format": FORMAT,
            "written_by": f"nearkin {__version__}",
            "description": self.description,
            "scaler": self.scaler.name,
            "setting": self.setting,
        }
        parts = {
            "scaler": self.scaler.arrays(),
            "model": self.arrays,
            "ranges": vars(self.ranges) if self.ranges else {},
        }
        arrays = {f"{part}/{name}": a for part in parts for name, a in parts[part].items()}
        if self.vocabulary is not None:
            arrays["vocabulary"] = self.vocabulary
        arrays["header"] = np.frombuffer(json_text(header).encode(), np.uint8)
        write_arrays(Path(path), arrays)
