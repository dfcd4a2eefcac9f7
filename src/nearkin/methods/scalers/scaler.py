"""A scaler: an encoder and a chain of steps, fitted on training rows and applied in memory."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.common.threads import map_in_threads
from nearkin.data.dataset import Dataset, Features
from nearkin.data.description import Description
from nearkin.methods.scalers.basic import Training
from nearkin.methods.scalers.encoding import Encoded, Encoder, fit_encoder
from nearkin.methods.scalers.steps import steps_of

_CELLS_IN_BLOCK = 4_000_000
_CELLS_IN_CACHE, _FEWEST_ROWS = 200_000, 256


@dataclass(frozen=True)
class Scaler:
    name: str
    encoder: Encoder
    learnt: list[np.ndarray]  # one array for each step

    def apply(self, features: Features) -> Any:
        """The scaled rows: an array, or a CSR matrix if the data has counts."""
        return (
            features.numbers if self._changes_nothing(features) else self.encode(features).matrix()
        )

    def for_search(self, features: Features, rows: np.ndarray | None = None) -> Any:
        """The scaled `rows`, as a CSR matrix also if they are mostly zeros of one-hot columns."""
        count, numeric = len(features if rows is None else rows), features.numbers.shape[1]
        if self._changes_nothing(features):
            return features.numbers if rows is None else features.numbers[rows]

        def scaled(span: slice) -> Any:
            return self.encode(features.take(span if rows is None else rows[span])).compact()

        # In blocks, so that the steps work in the cache, and only their result is held whole.
        size = max(_FEWEST_ROWS, _CELLS_IN_CACHE // max(1, self.encoder.dense_width(numeric)))
        if count <= size or not isinstance(one := scaled(slice(1)), np.ndarray):
            return scaled(slice(None))
        whole = np.empty((count, one.shape[1]))

        def fill(start: int) -> None:
            whole[start : start + size] = scaled(slice(start, start + size))

        map_in_threads(fill, range(0, count, size))
        return whole

    def _changes_nothing(self, features: Features) -> bool:
        encodes = len(self.encoder.medians) or self.encoder.indicators
        return self.name == "none" and features.counts is None and not encodes

    def encode(self, features: Features) -> Encoded:
        rows = self.encoder.apply(features)
        for step, learnt in zip(steps_of(self.name), self.learnt, strict=False):
            step.apply(learnt, rows)
        return rows

    def feature_weights(self) -> np.ndarray:
        """The weight that the supervised steps give each column."""
        steps = zip(steps_of(self.name), self.learnt, strict=True)
        return np.prod([learnt for step, learnt in steps if step.ranks_columns], axis=0)

    def arrays(self) -> dict[str, np.ndarray]:
        learnt = {f"step_{position}": array for position, array in enumerate(self.learnt)}
        return {**vars(self.encoder), **learnt}

    @classmethod
    def from_arrays(cls, name: str, arrays: dict[str, np.ndarray]) -> Scaler:
        encoder = Encoder(**{f.name: arrays[f.name] for f in fields(Encoder) if f.name in arrays})
        return cls(name, encoder, [arrays[f"step_{i}"] for i in range(len(steps_of(name)))])


def learns_nothing(name: str, description: Description) -> bool:
    """Whether the scaler is the same whichever rows it is fitted on."""
    encodes = description.has_missing or description.levels or description.text
    return not encodes and all(step.fit is None for step in steps_of(name))


def fit_scaler(
    name: str,
    dataset: Dataset,
    rows: np.ndarray,
    min_count: int = 1,
    seed: int = 0,
    for_new_rows: bool = False,
) -> Scaler:
    """Fit on `rows` alone. `for_new_rows` prepares for blanks even if the data has none."""
    description, features = dataset.description, dataset.features
    _refuse_filling(name, description)
    impute = description.has_missing or for_new_rows
    scaler = Scaler(name, fit_encoder(features, description, rows, min_count, impute), [])
    width = scaler.encoder.dense_width(len(description.numeric))
    size = max(1, _CELLS_IN_BLOCK // max(1, width))
    target = None if dataset.target is None else dataset.target[rows]

    def take(positions: np.ndarray) -> Encoded:
        return scaler.encode(features.take(rows[positions]))

    def blocks() -> Iterable[Encoded]:
        return (scaler.encode(features.take(rows[i : i + size])) for i in range(0, len(rows), size))

    for step in steps_of(name):
        if step.fit is None:
            scaler.learnt.append(np.empty(0))
            continue
        # Rows that fit in one block are encoded once, however many passes the step makes.
        passes = list(blocks()).copy if len(rows) <= size else blocks
        training = Training(
            passes,
            len(rows),
            len(description.numeric),
            target,
            seed,
            take,
            scaler.encoder.indicator_owners(),
            width,
        )
        scaler.learnt.append(step.fit(training))
    return scaler


def _refuse_filling(name: str, description: Description) -> None:
    for step in steps_of(name):
        if step.needs_numbers and description.count_columns and not description.numeric:
            raise InputError(
                f"The scaler step `{step.name}` would fill this sparse matrix. "
                "Use none, tfidf or normalize."
            )
