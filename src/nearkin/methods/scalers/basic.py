"""The plain scaler steps, and the training rows as every step sees them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nearkin.methods.scalers.encoding import Encoded


@dataclass(frozen=True)
class Training:
    """The training rows as a step finds them: in blocks, so they need not fit in memory."""

    blocks: Callable[[], Iterable[Encoded]]
    rows: int
    numeric: int  # the leading dense columns, which are not indicators
    target: np.ndarray | None  # integers for classes
    seed: int

    def numeric_blocks(self) -> Iterator[np.ndarray]:
        return (block.dense[:, : self.numeric] for block in self.blocks())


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


def fit_tfidf(training: Training) -> np.ndarray:
    """ln((1 + n) / (1 + documents with the word)) + 1 for counts; 1 for columns beside them."""
    documents = 0
    for block in training.blocks():
        beside = np.full(block.dense.shape[1], len(block.dense))
        if block.sparse is None:
            beside[: training.numeric] = np.count_nonzero(
                block.dense[:, : training.numeric], axis=0
            )
            documents += beside
        else:
            documents += np.concatenate([beside, block.sparse.count_nonzero(axis=0)])
    return np.asarray(np.log((1 + training.rows) / (1 + documents)) + 1)
