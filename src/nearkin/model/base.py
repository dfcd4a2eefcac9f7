"""What the k-NN and the k-means model share: reading new rows, and their place in a file."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.data.description import Description
from nearkin.data.dataset import Dataset
from nearkin.methods.scalers.scaler import Scaler

logger = logging.getLogger(__name__)


@dataclass
class Model(ABC):
    description: Description  # the columns, their roles, and how their file was read
    vocabulary: np.ndarray | None
    scaler: Scaler
    setting: dict[str, Any]
    arrays: dict[str, np.ndarray]  # the labelled rows, or the centroids

    def predict(self, rows: Any) -> np.ndarray:
        """The class, value or cluster of each row of a file, data frame, matrix or text list."""
        return self.explain(rows)["predicted"]

    def explain(self, rows: Any) -> dict[str, np.ndarray]:
        """The predictions with their grounds, as columns that `pandas.DataFrame` accepts."""
        from nearkin.data.prepare.new_rows import (
            load_new_rows,  # here, so that fitting needs no reader
        )

        new: Dataset = load_new_rows(rows, self.description, self.vocabulary)
        for note in new.description.notes:
            logger.info("%s", note)
        for caution in new.description.cautions:
            logger.warning("%s", caution)
        return new.identify() | self.answer(self.scaler.apply(new.features))

    @abstractmethod
    def answer(self, scaled: Any) -> dict[str, np.ndarray]:
        """The columns of `explain`, for scaled rows."""
