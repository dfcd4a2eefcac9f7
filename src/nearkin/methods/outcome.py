"""Predictions beside the truth, with what several scores need from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearkin.methods.parts import Sets
from nearkin.methods.votes import Prediction


@dataclass(frozen=True)
class Outcome:
    actual: np.ndarray
    prediction: Prediction
    classes: int = 0
    positive: int | None = None  # set when there are two classes

    @cached_property
    def shares(self) -> np.ndarray:
        return self.prediction.shares

    @cached_property
    def own_shares(self) -> np.ndarray:
        """The share of each row's vote that went to its actual class."""
        return np.asarray(self.shares[np.arange(len(self.actual)), self.actual])

    @cached_property
    def rankings(self) -> dict[int, np.ndarray]:
        """For each class that is scored, its `levels`, merged where that changes no area.

        Only a level with rows of the class counts on its own, so the runs between them are joined.
        """
        found = {}
        for label in range(self.classes) if self.positive is None else [self.positive]:
            level = self.levels(label)
            is_held = np.bincount(level, self.actual == label) > 0
            found[label] = np.append(0, (is_held[1:] | is_held[:-1]).cumsum())[level]
        return found

    def levels(self, label: int) -> np.ndarray:
        """Each row's level of vote share for a class; 0 is the highest."""
        return np.unique(-self.shares[:, label], return_inverse=True)[1]

    def by_level(self, label: int, level: np.ndarray, parts: Sets) -> tuple[np.ndarray, np.ndarray]:
        """The rows of a class, and the other rows, at each level."""
        counts = parts.tally(2 * level + (self.actual != label), 2 * (level.max() + 1))
        return counts[:, ::2], counts[:, 1::2]
