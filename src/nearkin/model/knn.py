"""The k-NN model: the chosen setting over all labelled rows."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from nearkin.data.dataset import Dataset, Features
from nearkin.knn.evaluate.summary import answer_columns
from nearkin.methods.neighbours import Neighbours, tie_order
from nearkin.methods.scalers.scaler import fit_scaler
from nearkin.methods.votes import Prediction, Voter
from nearkin.model.base import Model

_FILE_PREFIXES = np.array(["", "test:", "validation:"], object)  # by Dataset.source


class KnnModel(Model):
    @cached_property
    def features(self) -> Features:
        return Features.from_arrays(self.arrays)

    @cached_property
    def _references(self) -> Any:
        return self.scaler.apply(self.features.take(self.arrays["order"]))

    def search(self, scaled: Any, depth: int) -> Neighbours:
        from nearkin.knn.neighbours import search_rows  # here, so that fitting needs no Numba

        distance, p = self.setting["distance"], self.setting["p"]
        return search_rows(scaled, self._references, self.arrays["order"], depth, distance, p)

    def vote(self, found: Neighbours, weights: str | None = None) -> Prediction:
        """The vote of all the neighbours found."""
        setting, target, classes = (
            self.setting,
            self.arrays["target"],
            len(self.description.classes),
        )
        sizes = np.bincount(target, minlength=classes)[None] if classes else None
        voter = Voter(target, classes, setting["ties"], setting["temperature"], sizes)
        queries, k = found.rows.shape
        return voter.predict(found, np.zeros(queries, int), weights or setting["weights"], k)

    def answer(self, scaled: Any) -> dict[str, np.ndarray]:
        found = self.search(scaled, self.setting["k"])
        return {
            **answer_columns(self.vote(found), self.description.classes),
            "nearest_distance": found.distances[:, 0],
            **self.name_neighbours(found),
        }

    @cached_property
    def row_names(self) -> np.ndarray:
        """Each labelled row's number, marked if it is in the test or the validation file."""
        return np.asarray(
            _FILE_PREFIXES[self.arrays["source"]] + self.arrays["row"].astype(str).astype(object)
        )

    def name_neighbours(self, found: Neighbours) -> dict[str, np.ndarray]:
        names = {"neighbours": self.row_names}
        if "ids" in self.arrays:
            names["neighbour_ids"] = self.arrays["ids"].astype(str)
        return {column: _joined(labels, found.rows) for column, labels in names.items()}


def _joined(labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each line of `rows` as its labels, joined. Arrow is ten times quicker."""
    import pyarrow as pa  # here, so that fitting skips the import
    from pyarrow import compute

    cells = pa.array(labels, pa.large_string()).take(rows.ravel())
    lines = pa.LargeListArray.from_arrays(np.arange(len(rows) + 1) * rows.shape[1], cells)
    joined = compute.binary_join(lines, pa.scalar("; ", pa.large_string()))
    return np.asarray(joined.to_numpy(zero_copy_only=False))


def fit_knn(dataset: Dataset, best: Mapping[str, Any], settings: Mapping[str, Any]) -> KnnModel:
    rows, seed = len(dataset.features), settings["seed"]
    scaler = fit_scaler(
        best["scaler"], dataset, np.arange(rows), settings["min_count"], seed, for_new_rows=True
    )
    per_row = {
        "target": dataset.target,
        "row": dataset.row,
        "source": dataset.source,
        "ids": dataset.ids,
    }
    arrays = {
        **dataset.features.arrays(),
        **{name: values for name, values in per_row.items() if values is not None},
        "order": tie_order(rows, settings["ties"], seed),
    }
    return KnnModel(dataset.description, dataset.vocabulary, scaler, {**best, **settings}, arrays)
