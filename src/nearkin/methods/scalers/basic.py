"""The plain scaler steps, and the training rows as every step sees them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.methods.scalers.encoding import Encoded

_SAMPLED_CELLS = 4_000_000
_SKEWED = 1.0
_QUARTILES_APART = 1.349  # standard deviations, in a normal distribution


@dataclass(frozen=True)
class Training:
    """The training rows as a step finds them: in blocks, so they need not fit in memory."""

    blocks: Callable[[], Iterable[Encoded]]
    rows: int
    numeric: int  # the leading dense columns, which are not indicators
    target: np.ndarray | None  # integers for classes
    seed: int
    take: Any = None  # gives the rows at some positions, as one block
    indicator_owners: Any = None  # the categorical column behind each indicator
    width: int = 0  # of the dense block

    def numeric_blocks(self) -> Iterator[np.ndarray]:
        return (block.dense[:, : self.numeric] for block in self.blocks())

    def sampled_numbers(self) -> np.ndarray:
        """The numeric columns of evenly spaced rows, enough for a median or a skew."""
        step, start, parts = 1 + self.rows * max(40, self.numeric) // _SAMPLED_CELLS, 0, []
        for block in self.numeric_blocks():
            parts.append(block[-start % step :: step].copy())
            start += len(block)
        return np.vstack(parts)


def shift_and_divide(learnt: np.ndarray, rows: Encoded) -> None:
    """`learnt` holds a shift for each numeric column, and then a divisor for each."""
    shift, divisor = learnt.reshape(2, -1)
    numeric = rows.dense[:, : len(shift)]
    numeric -= shift
    numeric /= divisor


def weigh_columns(learnt: np.ndarray, rows: Encoded) -> None:
    dense_columns = rows.dense.shape[1]
    rows.dense *= learnt[:dense_columns]
    if rows.sparse is not None:
        rows.sparse.data *= learnt[dense_columns:][rows.sparse.indices]


def normalize(learnt: np.ndarray, rows: Encoded) -> None:
    squares = np.square(rows.dense).sum(axis=1)
    if rows.sparse is not None:
        squares += rows.sparse.power(2).sum(axis=1)
    lengths = np.where(squares > 0, np.sqrt(squares), 1)
    rows.dense /= lengths[:, None]
    if rows.sparse is not None:
        rows.sparse.data /= np.repeat(lengths, np.diff(rows.sparse.indptr))


def _extremes(training: Training) -> tuple[np.ndarray, np.ndarray]:
    ends = np.array([(block.min(axis=0), block.max(axis=0)) for block in training.numeric_blocks()])
    return ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)


def fit_min_max(training: Training) -> np.ndarray:
    low, high = _extremes(training)
    # Dividing by infinity sends a constant column to 0, in held-out rows too.
    return np.concatenate([low, np.where(high > low, high - low, np.inf)])


def fit_standard(training: Training) -> np.ndarray:
    low, high = _extremes(training)
    mean = sum(block.sum(axis=0) for block in training.numeric_blocks()) / training.rows
    squares = sum(np.square(block - mean).sum(axis=0) for block in training.numeric_blocks())
    varies = (high > low) & (squares > 0)
    return np.concatenate([mean, np.where(varies, np.sqrt(squares / training.rows), np.inf)])


def fit_robust(training: Training) -> np.ndarray:
    """The median, and the spread of the middle half; or of all rows, where most are equal."""
    numbers = training.sampled_numbers()
    low, median, high = np.quantile(numbers, [0.25, 0.5, 0.75], axis=0)
    deviation = fit_standard(training)[training.numeric :]
    return np.concatenate(
        [median, np.where(high > low, (high - low) / _QUARTILES_APART, deviation)]
    )


def skew(values: np.ndarray) -> float:
    centred = (values - values.mean()) / np.ptp(values)
    return float((centred**3).mean() / centred.std() ** 3)


def fit_log(training: Training) -> np.ndarray:
    """For each skewed column, the size below which its scale stays even. It is 0 for the others."""
    knees = np.zeros(training.numeric)
    for column, values in enumerate(training.sampled_numbers().T):
        if len(np.unique(values)) > 2 and (lean := skew(values)) > _SKEWED and values.max() > 0:
            positive = values[values > 0]
            is_positive = len(positive) == len(values)
            knee = positive.min() / 100 if is_positive else np.quantile(positive, 0.1)
            knees[column] = knee if abs(skew(np.arcsinh(values / knee))) < lean else 0
    return knees


def take_logs(learnt: np.ndarray, rows: Encoded) -> None:
    """asinh is a logarithm that also takes zero and negative amounts."""
    skewed = np.flatnonzero(learnt)
    rows.dense[:, skewed] = np.arcsinh(rows.dense[:, skewed] / learnt[skewed])


def fit_tfidf(training: Training) -> np.ndarray:
    """ln((1 + n) / (1 + documents with the word)) + 1 for counts; 1 for columns beside them."""
    documents: Any = 0
    for block in training.blocks():
        beside = np.full(block.dense.shape[1] + block.indicators, len(block.dense))
        if block.sparse is None or block.sparse.shape[1] == block.indicators:
            beside[: training.numeric] = np.count_nonzero(
                block.dense[:, : training.numeric], axis=0
            )
            documents += beside
        else:
            documents += np.concatenate([beside, block.words.count_nonzero(axis=0)])
    return np.asarray(np.log((1 + training.rows) / (1 + documents)) + 1)
