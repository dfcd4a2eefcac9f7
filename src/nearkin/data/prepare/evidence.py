"""How much one column says about another. Roles are judged on these measures."""

from typing import NamedTuple

import numpy as np

from nearkin.data.prepare.words import count_words
from nearkin.data.read.column import Column

_BEYOND_CHANCE = 4.0  # standard deviations; so high because every column of a file is tried
_NOTABLE = 0.05  # of the variance
_MOST_LEVELS = 10
_TEXT_AXES = 16


class Share(NamedTuple):
    """The share of a variance that something explains, less what chance would."""

    size: float
    z: float

    @property
    def is_real(self) -> bool:
        return self.size >= _NOTABLE and self.z >= _BEYOND_CHANCE


NOTHING = Share(0.0, 0.0)


def level_axes(codes: np.ndarray) -> np.ndarray:
    """Indicators of the commonest levels, with a total variance of 1."""
    levels, counts = np.unique(codes, return_counts=True)
    return _standardised(codes[:, None] == levels[np.argsort(-counts)[:_MOST_LEVELS]])


def number_axis(numbers: np.ndarray) -> np.ndarray:
    """The numbers with a variance of 1, and with no blank or outlier to decide a measure."""
    known = numbers[np.isfinite(numbers)]
    if not len(known):
        return np.zeros((len(numbers), 1))
    low, middle, high = np.quantile(known, [0.01, 0.5, 0.99])
    return _standardised(np.where(np.isnan(numbers), middle, numbers).clip(low, high)[:, None])


def text_axes(column: Column) -> np.ndarray:
    """Random mixtures of the words used, which keep the distances between the texts."""
    counts = count_words([column])[0]
    mixtures = counts @ np.random.default_rng(0).normal(size=(counts.shape[1], _TEXT_AXES))
    return _standardised(mixtures / np.linalg.norm(mixtures, axis=1, keepdims=True).clip(min=1e-9))


def _standardised(values: np.ndarray) -> np.ndarray:
    values = values - values[0].astype(float)  # so that a constant becomes exactly 0
    values /= np.abs(values).max() or 1
    values -= values.mean(axis=0)
    return np.asarray(values / (np.sqrt(values.var(axis=0).sum()) or 1))


def explained(codes: np.ndarray, axes: np.ndarray) -> Share:
    """How far rows with the same code agree on the axes: an analysis of variance."""
    order = np.argsort(codes, kind="stable")
    _, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
    between, within = len(sizes) - 1, len(codes) - len(sizes)
    if not between or not within:
        return NOTHING
    centred = axes[order] - axes.mean(axis=0)
    total = float(np.square(centred).sum())
    if not total:
        return NOTHING
    apart = float((np.square(np.add.reduceat(centred, starts)).sum(axis=1) / sizes).sum())
    noise = max(total - apart, 1e-12 * total) / within
    # Paulson's approximation turns the F ratio into a normal deviate.
    root, a, b = np.cbrt(apart / between / noise), 2 / (9 * between), 2 / (9 * within)
    z = (root * (1 - b) - (1 - a)) / np.sqrt(a + root**2 * b)
    return Share(1 - noise * (len(codes) - 1) / total, float(z))


def bands(numbers: np.ndarray) -> np.ndarray:
    """Codes for about equally full ranges of the numbers, and one for the blanks."""
    known = numbers[np.isfinite(numbers)]
    count = int(np.clip(len(known) // 15, 3, 12))
    edges = np.quantile(known, np.arange(1, count) / count) if len(known) else np.empty(0)
    return np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers))


def serial_correlation(axes: np.ndarray) -> Share:
    """How much each row is like the one before it."""
    variance = axes.var(axis=0).sum()
    if len(axes) < 3 or not variance:
        return NOTHING
    size = float(1 - np.square(np.diff(axes, axis=0)).sum(axis=1).mean() / (2 * variance))
    return Share(size, size * np.sqrt(len(axes)))


def predicted_share(predictions: np.ndarray, target: np.ndarray) -> Share:
    """What out-of-sample predictions explain of the target, once they are best scaled."""
    predictions, target = predictions - predictions.mean(axis=0), target - target.mean(axis=0)
    lengths = np.linalg.norm(predictions) * np.linalg.norm(target)
    correlation = max(0.0, float((predictions * target).sum() / lengths)) if lengths else 0.0
    return Share(correlation**2, correlation * np.sqrt(len(target)))


def _halves(rows: int) -> list[tuple[np.ndarray, np.ndarray]]:
    first, second = np.array_split(np.random.default_rng(0).permutation(rows), 2)
    return [(first, second), (second, first)]


def said_by_words(column: Column, target: np.ndarray) -> Share:
    """Each word votes for the mean target of the other half's rows that use it."""
    used = count_words([column])[0].sign()
    predictions = np.zeros_like(target)
    for train, held in _halves(len(target)):
        centred = target[train] - target[train].mean(axis=0)
        votes = (used[train].T @ centred) / (used[train].sum(axis=0)[:, None] + 5)
        predictions[held] = used[held] @ votes / np.sqrt(used[held].sum(axis=1)[:, None] + 1)
    return predicted_share(predictions, target)


def said_by_columns(axes: np.ndarray, target: np.ndarray) -> Share:
    """The same for a ridge regression on the axes."""
    predictions = np.zeros_like(target)
    for train, held in _halves(len(target)):
        gram = axes[train].T @ axes[train] + 10 * np.eye(axes.shape[1])
        predictions[held] = axes[held] @ np.linalg.solve(gram, axes[train].T @ target[train])
    return predicted_share(predictions, target)
