"""What `load` hands to every later stage: the rows of a study, with nothing learnt from them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nearkin.common.files import read_arrays, write_arrays, write_json, writing
from nearkin.common.inputs import Inputs
from nearkin.common.plain import from_plain
from nearkin.data.description import Description

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MISSING = -1  # the code of a blank category, or of a blank label in a clustering study
UNSEEN = -2  # the code of a category that a file to predict has and the study's data lacks

FROM_DATA, FROM_TEST_FILE, FROM_VALIDATION_FILE = range(3)


@dataclass(frozen=True)
class Features:
    """Three blocks of columns over the same rows. A block that the data lacks has no columns."""

    numbers: np.ndarray  # any real dtype, NaN where missing; may be memory-mapped
    categories: np.ndarray  # int32 positions in each column's sorted levels
    counts: csr_array | None = None  # word counts, or a sparse matrix; sorted indices

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: np.ndarray | slice) -> Features:
        counts = None if self.counts is None else self.counts[rows]
        return Features(self.numbers[rows], self.categories[rows], counts)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"numbers": self.numbers, "categories": self.categories}
        if self.counts is not None:
            arrays |= {name: np.asarray(getattr(self.counts, name)) for name in _SPARSE_PARTS}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Features:
        counts = None
        if "indptr" in arrays:
            from scipy.sparse import csr_array  # here, so that dense studies skip the import

            *parts, shape = (arrays[name] for name in _SPARSE_PARTS)
            counts = csr_array(tuple(parts), shape=tuple(shape))
        return cls(arrays["numbers"], arrays["categories"], counts)


_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


@dataclass
class Dataset:
    """The rows of `data`, followed by those of a test file and of a validation file."""

    description: Description
    features: Features
    row: np.ndarray  # each row's number in its own file, from 1
    source: np.ndarray  # FROM_DATA, FROM_TEST_FILE or FROM_VALIDATION_FILE
    target: np.ndarray | None = None  # positions in `classes`, or float64 for regression
    ids: np.ndarray | None = None  # the id column, as typed
    vocabulary: np.ndarray | None = None  # the sorted word of each count column
    described: np.ndarray | None = None  # the numbers that only profile a clustering
    excerpts: np.ndarray | None = None  # how each text starts, in UTF-8
    # For each column that a split names, the rank of each row's value among the distinct values.
    keys: dict[str, np.ndarray] = field(default_factory=dict)

    def groups(self, columns: Sequence[str | int]) -> np.ndarray:
        """Each row's group under these columns of a split."""
        return linked_groups([self.keys[str(column)] for column in columns])

    def identify(self, rows: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """The leading columns of a per-row result."""
        columns = {"row": self.row[rows]}
        if self.ids is not None:
            columns[self.description.id_column] = self.ids[rows]
        return columns

    def save(self, folder: Path) -> None:
        """Three files, so that the plan reads only JSON and the numbers can be memory-mapped."""
        arrays = self.features.arrays()
        with writing(folder / "dataset/numbers.npy") as stream:
            np.save(stream, arrays.pop("numbers"))
        arrays |= {name: value for name in _PER_ROW if (value := getattr(self, name)) is not None}
        keys = {"key_names": np.array([*self.keys], str), "keys": np.array([*self.keys.values()])}
        write_arrays(folder / "dataset/rows.npz", arrays | keys)
        write_json(folder / "dataset/dataset.json", self.description)

    @classmethod
    def open(cls, inputs: Inputs) -> Dataset:
        arrays = read_arrays(inputs.file("rows.npz"))
        arrays["numbers"] = np.load(inputs.file("numbers.npy"), mmap_mode="r")
        per_row: dict[str, Any] = {name: arrays.get(name) for name in _PER_ROW}
        keys = dict(zip(arrays["key_names"].tolist(), arrays["keys"], strict=True))
        description = from_plain(Description, inputs.json("dataset.json"))
        return cls(description, Features.from_arrays(arrays), keys=keys, **per_row)

    def without(self, names: Collection[str]) -> Dataset:
        """The same rows, less these numeric or categorical columns."""
        old, features = self.description, self.features
        numeric = [name not in names for name in old.numeric]
        categorical = [name not in names for name in old.levels]
        description = replace(
            old,
            numeric=list(compress(old.numeric, numeric)),
            levels=dict(compress(old.levels.items(), categorical)),
        )
        blocks = features.numbers[:, numeric], features.categories[:, categorical]
        return replace(self, description=description, features=Features(*blocks, features.counts))


_PER_ROW = ("row", "source", "target", "ids", "vocabulary", "described", "excerpts")


def linked_groups(keys: Sequence[np.ndarray]) -> np.ndarray:
    """Each row's group, where rows that share a value of any key are in one group."""
    groups = np.unique(keys[0], return_inverse=True)[1]
    if len(keys) == 1:
        return groups
    from scipy.sparse import coo_array  # here, because one key is the usual case
    from scipy.sparse.csgraph import connected_components

    for key in keys[1:]:
        others = groups.max() + 1 + np.unique(key, return_inverse=True)[1]
        links = coo_array((np.ones(len(key)), (groups, others)), shape=(others.max() + 1,) * 2)
        groups = connected_components(links, directed=False)[1][groups]
    return np.asarray(groups)
