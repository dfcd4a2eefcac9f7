"""Features that alone give the target, as a column filled in after the outcome does."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nearkin.common.files import write_json
from nearkin.common.inputs import Inputs
from nearkin.common.plain import from_plain
from nearkin.data.dataset import Dataset

SUSPICIOUS, CERTAIN = 0.85, 0.98  # shares of the baseline's error that the feature removes
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 30, 5000, 500_000


@dataclass(frozen=True)
class Leaks:
    """The content of checks.json."""

    alone: dict[str, float]  # each suspicious feature, and the share of the error that it removes
    score_without: float | None = None  # of the whole study; None if no feature is left

    def save(self, folder: Path) -> None:
        write_json(folder / "checks.json", self)

    @classmethod
    def open(cls, inputs: Inputs) -> "Leaks":
        return from_plain(cls, inputs.json("checks.json"))


def telling_features(dataset: Dataset, groups: np.ndarray | None) -> dict[str, float]:
    """Each half of the rows is predicted from the other, by one column at a time."""
    description, rng = dataset.description, np.random.default_rng(0)
    names = [*description.numeric, *description.levels]
    if description.rows < _FEWEST_ROWS or not names:
        return {}
    most = int(np.clip(_MOST_CELLS / len(names), 1000, _MOST_ROWS))
    rows = np.sort(rng.choice(description.rows, min(most, description.rows), replace=False))
    units = np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]
    first = rng.permutation(units.max() + 1)[units] % 2 == 0
    assert dataset.target is not None
    target, some = dataset.target[rows], dataset.features.take(rows)
    if not description.classes:  # ranks, so that a few large amounts do not decide
        target = np.searchsorted(np.sort(target), target).astype(float)
    baseline = _error(np.zeros(len(rows), int), target, first)
    found = {}
    for name, column in zip(names, [*some.numbers.T, *some.categories.T], strict=True):
        codes = column + 2 if name in description.levels else _narrow_bands(column.astype(float))
        if baseline and (share := 1 - _error(codes, target, first) / baseline) >= SUSPICIOUS:
            found[name] = share
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _narrow_bands(numbers: np.ndarray) -> np.ndarray:
    """A blank, and any value that fills a band, gets a band of its own."""
    known = np.sort(numbers[~np.isnan(numbers)])
    size = max(12, len(known) // 200)
    values, rows = np.unique(known, return_counts=True)
    common = values[(rows >= size) | (len(values) <= 10)]
    edges = np.union1d(known[size::size], [*common, *np.nextafter(common, np.inf)])
    return np.where(np.isnan(numbers), 0, 1 + np.searchsorted(edges, numbers, "right"))


def _error(codes: np.ndarray, target: np.ndarray, first: np.ndarray) -> float:
    """The mistakes, or the squared error, of answering as the other half does for each code."""
    error, levels = 0.0, codes.max() + 1
    for train in (first, ~first):
        if target.dtype.kind == "i":
            classes = target.max() + 1
            cells = np.bincount(codes[train] * classes + target[train], minlength=levels * classes)
            rates = np.bincount(target[train], minlength=classes) / (train.sum() + 1)
            answers = (cells.reshape(levels, classes) + rates).argmax(axis=1)
            error += np.count_nonzero(answers[codes[~train]] != target[~train])
        else:
            sums = np.bincount(codes[train], target[train], levels) + 1e-6 * target.mean()
            answers = sums / (np.bincount(codes[train], minlength=levels) + 1e-6)
            error += np.square(answers[codes[~train]] - target[~train]).sum()
    return error
