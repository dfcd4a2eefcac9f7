"""The inputs of a learnt distance: each number as a soft z-score and ramps between its quantiles.

A weighted sum of ramps can bend a column's scale any way that the target asks for.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nearkin.methods.scalers.encoding import Encoded
from nearkin.methods.scalers.expanded import Expanded

_MOST_RAMPS, _RAMPS_IN_ALL = 32, 1200
_MOST_WORDS = 1000


class _Cells(NamedTuple):
    """The cells of a matrix that are not zero."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int


@dataclass(frozen=True)
class Ramps:
    mean: np.ndarray  # of each numeric column
    deviation: np.ndarray
    column: np.ndarray  # of each ramp
    start: np.ndarray
    width: np.ndarray
    flagged: np.ndarray  # the columns that had blanks
    words: np.ndarray  # the count columns that most rows use

    @classmethod
    def fit(cls, rows: Encoded, numeric: int) -> "Ramps":
        numbers = rows.dense[:, :numeric]
        count = min(round(len(numbers) ** 0.5 / 6), _MOST_RAMPS, _RAMPS_IN_ALL // max(1, numeric))
        edges = [_edges(values, count) for values in numbers.T]
        words = np.empty(0, int)
        if rows.sparse is not None:
            words = np.argsort(-rows.words.count_nonzero(axis=0), kind="stable")[:_MOST_WORDS]
        return cls(
            numbers.mean(axis=0),
            np.where(np.ptp(numbers, axis=0) > 0, numbers.std(axis=0), np.inf),
            np.repeat(np.arange(numeric), [len(own[1:]) for own in edges]),
            np.concatenate([np.empty(0), *(own[:-1] for own in edges)]),
            np.concatenate([np.empty(0), *map(np.diff, edges)]),
            np.empty(0, int) if rows.blank is None else np.flatnonzero(rows.blank.any(axis=0)),
            words,
        )

    def is_ramp(self, inputs: int) -> np.ndarray:
        return np.isin(np.arange(inputs) - len(self.mean), np.arange(len(self.column)))

    def expand(self, rows: Encoded) -> Expanded:
        """Scores, ramps, flags of blanks, indicators and words, in that order."""
        numbers, indicators = np.hsplit(rows.dense, [len(self.mean)])
        blank = np.zeros(numbers.shape, bool) if rows.blank is None else rows.blank
        parts = [self._ramps(numbers), _cells(blank[:, self.flagged]), _cells(indicators)]
        if rows.sparse is not None:
            words = rows.words[:, self.words]
            parts += [_cells(rows.sparse[:, : rows.indicators]), _word_cells(words)]
        firsts = np.cumsum([len(self.mean), *(part.width for part in parts)])
        lines = np.concatenate([part.rows for part in parts])
        positions = [part.columns + first for part, first in zip(parts, firsts, strict=False)]
        by_row, continues = np.argsort(lines, kind="stable"), np.zeros(firsts[-1], np.float32)
        continues[firsts[0] : firsts[1]] = np.diff(self.column, prepend=-1) == 0
        return Expanded(
            _softly_clipped((numbers - self.mean) / self.deviation),
            np.append(0, np.bincount(lines, minlength=len(numbers)).cumsum()),
            np.concatenate(positions, dtype=np.int64)[by_row],
            np.concatenate([part.values for part in parts], dtype=np.float32)[by_row],
            continues,
        )

    def _ramps(self, numbers: np.ndarray) -> _Cells:
        """The ramp that each number lies on, and how far up it."""
        columns, firsts, counts = np.unique(self.column, return_index=True, return_counts=True)
        values = numbers[:, columns]
        ramps = np.empty(values.shape, np.int64)
        for line, (first, count) in enumerate(zip(firsts, counts, strict=True)):
            later = self.start[first + 1 : first + count]
            ramps[:, line] = first + np.searchsorted(later, values[:, line], "right")
        heights = ((values - self.start[ramps]) / self.width[ramps]).clip(0, 1)
        lines = np.arange(len(values)).repeat(len(columns))
        return _Cells(lines, ramps.ravel(), heights.ravel(), len(self.column))

    def owners(self, indicator_owners: np.ndarray) -> np.ndarray:
        """The input column behind each expanded one. A word is a column of its own."""
        numeric = len(self.mean)
        words = numeric + len(indicator_owners) + np.arange(len(self.words))
        owners = [np.arange(numeric), self.column, self.flagged, numeric + indicator_owners, words]
        return np.unique(np.concatenate(owners), return_inverse=True)[1]


def _softly_clipped(scores: np.ndarray) -> np.ndarray:
    near = scores.clip(-1e9, 1e9).astype(np.float32, order="C")
    return np.asarray(near / np.sqrt(1 + np.square(near / 3)))


def _cells(matrix: Any) -> _Cells:
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix != 0)
        return _Cells(rows, columns, matrix[rows, columns], matrix.shape[1])
    cells = matrix.tocoo()
    return _Cells(cells.row, cells.col, cells.data, matrix.shape[1])


def _word_cells(counts: Any) -> _Cells:
    """The roots of the counts, with each row brought to length 8."""
    cells = _cells(counts)
    lengths = np.sqrt(np.bincount(cells.rows, np.abs(cells.values))).clip(min=1e-12)
    roots = np.sign(cells.values) * np.sqrt(np.abs(cells.values))
    return cells._replace(values=8 * roots / lengths[cells.rows])


def _edges(values: np.ndarray, count: int) -> np.ndarray:
    if count < 2 or len(np.unique(values)) <= 2:
        return np.empty(0)
    edges = np.unique(np.quantile(values, np.linspace(0, 1, count + 1)))
    unusual = values[values != np.median(values)]
    if len(edges) < count / 2 and len(unusual) > 20:  # most rows share one value, such as 0
        edges = np.union1d(edges, np.quantile(unusual, np.linspace(0, 1, count // 2 + 1)))
    return edges
