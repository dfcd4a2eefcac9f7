"""Scalers for the splits of a study, each fitted on its own split's training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common import limits
from nearkin.common.errors import InputError
from nearkin.common.inputs import Inputs
from nearkin.common.memory import require_memory
from nearkin.common.progress import track
from nearkin.common.tables import Columns, write_table
from nearkin.common.threads import map_in_threads
from nearkin.config.settings import ModelSettings, ScaleSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.split.splits import Design, Splits
from nearkin.methods.scalers.encoding import fit_encoder
from nearkin.methods.scalers.scaler import Scaler, fit_scaler, learns_nothing
from nearkin.methods.scalers.steps import ranks_columns, steps_of
from nearkin.methods.scalers.store import open_scalers, save_scalers

_WEIGHTS_LISTED = 1000


@dataclass(frozen=True)
class FittedScalers:
    """Each scaler's fit on each validation split, or one fit if it learns nothing."""

    fits: dict[str, list[Scaler]]

    def of(self, name: str, split: int) -> Scaler:
        return self.fits[name][split if len(self.fits[name]) > 1 else 0]

    def save(self, folder: Path, dataset: Dataset) -> None:
        write_table(folder / "feature_weights.csv", _weights_table(self.fits, dataset))
        save_scalers(folder / "scalers.npz", self.fits)

    @classmethod
    def open(cls, inputs: Inputs) -> "FittedScalers":
        return cls(open_scalers(inputs.file("scalers.npz")))


def fit_scalers(dataset: Dataset, design: Design, settings: ScaleSettings) -> FittedScalers:
    _check_scalers(dataset, design, settings)
    splits, fits = design.validation, {}
    for name in settings.scalers:
        fit = partial(fit_on_split, name, dataset, splits, settings)
        numbers = range(_refits(name, dataset, splits))
        if steps_of(name)[-1].comes_last:  # a learnt map is slow enough to repay threads
            fits[name] = map_in_threads(fit, numbers)
        else:
            fits[name] = list(map(fit, track(numbers, f"fitting {name}")))
    return FittedScalers(fits)


def fit_on_split(
    name: str, dataset: Dataset, splits: Splits, settings: ScaleSettings | ModelSettings, split: int
) -> Scaler:
    rows = np.flatnonzero(splits.trains(split))
    return fit_scaler(name, dataset, rows, settings.min_count, settings.seed)


def _refits(name: str, dataset: Dataset, splits: Splits) -> int:
    return 1 if learns_nothing(name, dataset.description) else len(splits)


def _check_scalers(dataset: Dataset, design: Design, settings: ScaleSettings) -> None:
    """Refuse now what would fail on the test rows or in the final model, after all the tuning."""
    description = dataset.description
    if description.levels:
        fit_encoder(dataset.features, description, np.arange(len(dataset.features)), 1, False)
    for name in settings.scalers:
        count = max(_refits(name, dataset, level) for level in (design.validation, design.scored))
        if count > limits.REFITS:
            why = "blanks, categories and words are" if name == "none" else "it is"
            raise InputError(
                f"The scaler `{name}` needs a refit for each of {count:,} splits, because {why} "
                f"learnt from the training rows; the limit is {limits.REFITS:,}. Use folds, such "
                "as `validation: {folds: 10}`."
            )
        width = len(description.numeric) + description.count_columns
        require_memory(
            48 * count * width, f"Fitting `{name}` {count:,} times", "Use folds, or fewer of them."
        )


def _weights_table(fits: Mapping[str, Sequence[Scaler]], dataset: Dataset) -> Columns:
    """The heaviest columns' learnt weights: the mean and the deviation over the splits."""
    table: dict[str, list[Any]] = {"scaler": [], "feature": [], "weight": [], "std": []}
    for name in filter(ranks_columns, fits):
        weights: dict[str, list[float]] = {}
        for scaler in fits[name]:
            columns = scaler.encoder.column_names(dataset.description, dataset.vocabulary)
            for column, weight in zip(columns, scaler.feature_weights().tolist(), strict=True):
                weights.setdefault(column, []).append(weight)
        for column in sorted(weights, key=lambda c: -sum(weights[c]) / len(weights[c]))[
            :_WEIGHTS_LISTED
        ]:
            values = weights[column]
            table["scaler"].append(name)
            table["feature"].append(column)
            table["weight"].append(float(np.mean(values)))
            table["std"].append(float(np.std(values, ddof=1)) if len(values) > 1 else None)
    return table
