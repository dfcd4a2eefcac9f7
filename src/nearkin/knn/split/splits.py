"""Splits as data: which rows train, and which are held out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from nearkin.common.files import read_arrays, write_arrays
from nearkin.common.inputs import Inputs

TRAINS = -1  # a row that is never held out
UNUSED = -2  # a row that takes no part


@dataclass(frozen=True)
class Queries:
    """Rows to find neighbours for, each with the number of its split, in split order."""

    rows: np.ndarray
    split: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray | slice) -> Queries:
        return Queries(self.rows[which], self.split[which])

    def shard(self, number: int, shards: int) -> Queries:
        """Shard `number`, counted from 1."""
        return self.take(slice(len(self) * (number - 1) // shards, len(self) * number // shards))


@dataclass(frozen=True)
class Splits:
    """The splits of one level, test or validation.

    A partition gives each row a fold, TRAINS or UNUSED. Each of its folds is a split: that fold
    is held out, and the partition's other rows train. A repeat is a partition.
    """

    folds: np.ndarray  # partitions × rows
    outer: np.ndarray  # for each partition, the test split that it lies in

    def __len__(self) -> int:
        return len(self.partition)

    @cached_property
    def _first_split(self) -> np.ndarray:
        return np.concatenate([[0], (self.folds.max(axis=1) + 1).cumsum()])

    @cached_property
    def partition(self) -> np.ndarray:
        """Each split's partition."""
        return np.repeat(np.arange(len(self.folds)), np.diff(self._first_split))

    @cached_property
    def fold(self) -> np.ndarray:
        """Each split's fold within its partition."""
        return np.arange(len(self)) - self._first_split[self.partition]

    @cached_property
    def held(self) -> Queries:
        partition, rows = np.nonzero(self.folds >= 0)
        split = self._first_split[partition] + self.folds[partition, rows]
        return Queries(rows, split).take(np.argsort(split, kind="stable"))

    @cached_property
    def training_sizes(self) -> np.ndarray:
        taking_part = (self.folds != UNUSED).sum(axis=1)
        return np.asarray(taking_part[self.partition] - np.bincount(self.held.split))

    @cached_property
    def leaves_one_out(self) -> bool:
        return len(self) == (self.folds != UNUSED).sum()

    def trains(self, split: int | np.integer) -> np.ndarray:
        """A mask of the split's training rows."""
        folds = self.folds[self.partition[split]]
        return np.asarray((folds != UNUSED) & (folds != self.fold[split]))

    def training_queries(self, most: int = 5000) -> Queries:
        """The rows that training error is measured on: evenly spaced ones, if there are many.

        Leave-one-out's training sets are all but equal, so the first stands for them.
        """
        splits = np.flatnonzero(self.fold == 0) if self.leaves_one_out else np.arange(len(self))
        rows = [np.flatnonzero(self.trains(split)) for split in splits]
        rows = [some[:: -(-len(some) // most)] for some in rows]
        return Queries(np.concatenate(rows), np.repeat(splits, list(map(len, rows))))

    def class_sizes(self, labels: np.ndarray, classes: int) -> np.ndarray:
        """Training rows of each class in each split."""
        taking_part = np.array(
            [np.bincount(labels[f != UNUSED], minlength=classes) for f in self.folds]
        )
        held = np.bincount(
            self.held.split * classes + labels[self.held.rows], minlength=len(self) * classes
        )
        return np.asarray(taking_part[self.partition] - held.reshape(-1, classes))


@dataclass(frozen=True)
class Design:
    """Both levels of a study."""

    test: Splits | None
    validation: Splits
    cautions: list[str]
    # Rows are not independent where the scored split has groups, or an order in time.
    groups: np.ndarray | None = None
    moments: np.ndarray | None = None

    @property
    def scored(self) -> Splits:
        """The splits that the study's scores and predictions come from."""
        return self.test or self.validation

    def save(self, folder: Path) -> None:
        arrays = {
            "test": self.test.folds if self.test else None,
            "validation": self.validation.folds,
            "outer": self.validation.outer,
            "cautions": np.array(self.cautions, str),
            "groups": self.groups,
            "moments": self.moments,
        }
        write_arrays(folder / "splits.npz", {n: a for n, a in arrays.items() if a is not None})

    @classmethod
    def open(cls, inputs: Inputs) -> Design:
        arrays = read_arrays(inputs.file("splits.npz"))
        test = arrays.get("test")
        return cls(
            None if test is None else Splits(test, np.zeros(len(test), int)),
            Splits(arrays["validation"], arrays["outer"]),
            arrays["cautions"].tolist(),
            arrays.get("groups"),
            arrays.get("moments"),
        )
