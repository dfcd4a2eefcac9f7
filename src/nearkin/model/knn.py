"""The k-NN model: the chosen candidate over all labelled rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.common.tables import Columns
from nearkin.config.settings import FitSettings, ModelSettings
from nearkin.data.copies import equal_means_copied, fingerprints
from nearkin.data.dataset import Dataset, Features
from nearkin.knn.tune.tuning import Chosen, Misses
from nearkin.methods.bounds import NEIGHBOURS, Bounds, disagreement
from nearkin.methods.candidate import Candidate
from nearkin.methods.distances import DISTANCES
from nearkin.methods.neighbours import Neighbours, search_in_blocks, tie_order
from nearkin.methods.scalers.encoding import column_medians
from nearkin.methods.scalers.scaler import Scaler, fit_scaler
from nearkin.methods.threshold import at_threshold
from nearkin.methods.votes import Prediction, Voter
from nearkin.model.base import Model
from nearkin.model.likeness import alike_in
from nearkin.model.typed import class_values, typed_labels
from nearkin.model.unfamiliar import Doubts, Ranges

_FILE_PREFIXES = np.array(["", "test:", "validation:"], object)  # by Dataset.source
_WORTH_ARROW = 5_000_000  # labels; fewer are joined in the time that its import takes


@dataclass(frozen=True)
class KnnSetting(ModelSettings, Candidate):
    """All that a prediction depends on, besides the rows."""

    positive: int | None = None
    threshold: float | None = None  # None where the majority decides
    bounds: Bounds | None = None


class KnnModel(Model):
    setting: KnnSetting

    def __repr__(self) -> str:
        return f"<k-NN model of '{self.description.target}': {self.setting}>"

    @property
    def classes(self) -> np.ndarray:
        """The classes, in the order of `predict_proba`'s columns."""
        return class_values(self.description)

    def predict_proba(self, rows: Any) -> Any:
        """Each class's share of the vote: a data frame for pandas input, and else an array."""
        if not self.description.classes:
            raise InputError("predict_proba needs classes, and this model predicts an amount.")
        columns, index = self._answered(rows, with_grounds=False)
        shares = np.column_stack([columns[f"share_{name}"] for name in self.description.classes])
        if index is None:
            return shares
        import pandas as pd

        return pd.DataFrame(shares, index, self.classes)

    @cached_property
    def features(self) -> Features:
        return Features.from_arrays(self.arrays)

    @cached_property
    def _index(self) -> Any:
        from nearkin.engine.search.index import Index  # here, so that fitting needs no Numba

        references = self.scaler.for_search(self.features, self.arrays["order"])
        if isinstance(references, np.ndarray):
            references.flags.writeable = False  # it is our own copy, so the index need make none
        return Index(references, DISTANCES[self.setting.distance].searched_as, p=self.setting.p)

    @cached_property
    def _scaler_for_blanks(self) -> Scaler:
        """Data without blanks has no medians yet, since they are slow and seldom needed."""
        medians = column_medians(self.features.numbers, np.arange(len(self.features)))
        return replace(self.scaler, encoder=replace(self.scaler.encoder, medians=medians))

    def search(self, features: Features, depth: int | None = None) -> Neighbours:
        """The nearest labelled rows: k of them, unless `depth` says otherwise."""
        lacks_medians = not len(self.scaler.encoder.medians) and np.isnan(features.numbers).any()
        scaled = (self._scaler_for_blanks if lacks_medians else self.scaler).for_search(features)
        depth = depth or self.setting.k
        return search_in_blocks(self._index.nearest, scaled, self.arrays["order"], depth)

    @cached_property
    def voter(self) -> Voter:
        target, classes = self.arrays["target"], len(self.description.classes)
        sizes = np.bincount(target, minlength=classes)[None] if classes else None
        return Voter(target, classes, self.setting.ties, self.setting.temperature, sizes)

    def vote(self, found: Neighbours, weights: str | None = None) -> Prediction:
        """The vote of all the neighbours found. Other `weights` also set the threshold aside."""
        queries, k = found.rows.shape
        setting, one_split = self.setting, np.zeros(queries, int)
        prediction = self.voter.predict(found, one_split, weights or setting.weights, k)
        if weights or setting.threshold is None or setting.positive is None:
            return prediction
        return at_threshold(prediction, setting.positive, setting.threshold)

    @cached_property
    def _knows_its_rows(self) -> bool:
        return equal_means_copied(self.features)

    def answer(self, new: Dataset, doubts: Doubts, with_grounds: bool) -> Columns:
        k, bounds, target = self.setting.k, self.setting.bounds, self.arrays["target"]
        near = self.search(new.features, min(max(k, NEIGHBOURS), len(target)) if bounds else k)
        found = Neighbours(near.distances[:, :k], near.rows[:, :k])
        is_held = fingerprints(new.features) == fingerprints(self.features.take(found.rows[:, 0]))
        if is_held.any() and self._knows_its_rows:
            remark = "the model holds this very row"
            doubts.add(is_held, remark, f"{remark}, so its answer is a look-up and no prediction")
        columns = self.vote(found).columns(self.description.classes)
        if bounds:
            columns |= bounds.around(columns["predicted"], disagreement(target, near.rows))
        if not with_grounds:
            return columns
        return columns | {"nearest_distance": found.distances[:, 0], **self.name_neighbours(found)}

    def neighbours(self, rows: Any, most: int = 10) -> Any:
        """A data frame that explains each prediction, with a line for each of its `most` voters."""
        import pandas as pd

        table = self.tabulate_neighbours(rows, most)
        if self.description.classes:
            table["outcome"] = typed_labels(table["outcome"], self.description)
        return pd.DataFrame(table)

    def tabulate_neighbours(self, rows: Any, most: int = 10) -> Columns:
        new, classes = self.read(rows), np.array(self.description.classes, object)
        found = self.search(new.features)
        weights = self.voter.weigh(found, np.zeros(len(found.rows), int), self.setting.weights)
        voters = found.rows[:, :most]
        own, others = np.arange(len(voters)).repeat(voters.shape[1]), voters.ravel()
        outcomes, ids = self.arrays["target"][others], self.arrays.get("ids")
        return {
            **new.identify(own),
            "neighbour": self.row_names[others],
            **({} if ids is None else {"neighbour_id": ids[others]}),
            "outcome": classes[outcomes] if len(classes) else outcomes,
            "weight": (weights / weights.sum(axis=0)).T[:, :most].ravel(),
            "distance": found.distances[:, :most].ravel(),
            "alike_in": alike_in(new.features.take(own), self.features, others, self.description),
        }

    @cached_property
    def row_names(self) -> np.ndarray:
        """Each labelled row's number, marked if it is in the test or the validation file."""
        return np.asarray(
            _FILE_PREFIXES[self.arrays["source"]] + self.arrays["row"].astype(str).astype(object)
        )

    @cached_property
    def _labels(self) -> Columns:
        names = {"neighbours": self.row_names}
        if "ids" in self.arrays:
            names["neighbour_ids"] = self.arrays["ids"].astype(str).astype(object)
        return names

    def name_neighbours(self, found: Neighbours) -> Columns:
        return {column: _joined(labels, found.rows) for column, labels in self._labels.items()}


def _joined(labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each line of `rows` as its labels, joined."""
    if rows.size < _WORTH_ARROW:
        return np.array(["; ".join(line) for line in labels[rows].tolist()], object)
    import pyarrow as pa  # here, so that fitting skips the import
    from pyarrow import compute

    cells = pa.array(labels, pa.large_string()).take(rows.ravel())
    lines = pa.LargeListArray.from_arrays(np.arange(len(rows) + 1) * rows.shape[1], cells)
    joined = compute.binary_join(lines, pa.scalar("; ", pa.large_string()))
    return np.asarray(joined.to_numpy(zero_copy_only=False))


def fit_chosen(dataset: Dataset, chosen: Chosen, misses: Misses, settings: FitSettings) -> KnnModel:
    bounds = misses.bounds(settings.confidence) if len(misses.errors) else None
    model = fit_knn(dataset, chosen.best, settings.model)
    model.setting = replace(
        model.setting, positive=chosen.positive, threshold=chosen.threshold, bounds=bounds
    )
    return model


def fit_knn(dataset: Dataset, best: Candidate, settings: ModelSettings) -> KnnModel:
    rows = len(dataset.features)
    scaler = fit_scaler(best.scaler, dataset, np.arange(rows), settings.min_count, settings.seed)
    per_row = {name: getattr(dataset, name) for name in ("target", "row", "source", "ids")}
    arrays = {
        **dataset.features.arrays(),
        **{name: values for name, values in per_row.items() if values is not None},
        "order": tie_order(rows, settings.ties, settings.seed),
    }
    setting = KnnSetting(**vars(best), **vars(settings))
    return KnnModel(
        dataset.description, dataset.vocabulary, scaler, setting, arrays, Ranges.of(dataset)
    )
