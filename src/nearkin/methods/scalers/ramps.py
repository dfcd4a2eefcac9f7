"""The inputs of a learnt distance: each number as a soft z-score and ramps between its quantiles.

A weighted sum of ramps can bend a column's scale any way that the target asks for.
"""

from dataclasses import dataclass

import numpy as np

from nearkin.methods.scalers.encoding import Encoded

_MOST_RAMPS, _RAMPS_IN_ALL = 32, 1200
_MOST_WORDS = 1000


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
            words = np.argsort(-rows.sparse.count_nonzero(axis=0), kind="stable")[:_MOST_WORDS]
        return cls(
            numbers.mean(axis=0),
            np.where(np.ptp(numbers, axis=0) > 0, numbers.std(axis=0), np.inf),
            np.repeat(np.arange(numeric), [len(own[1:]) for own in edges]),
            np.concatenate([np.empty(0), *(own[:-1] for own in edges)]),
            np.concatenate([np.empty(0), *map(np.diff, edges)]),
            np.empty(0, int) if rows.blank is None else np.flatnonzero(rows.blank.any(axis=0)),
            words,
        )

    def expand(self, rows: Encoded) -> np.ndarray:
        """Scores, ramps, flags of blanks, indicators and words, in that order."""
        numbers, indicators = np.hsplit(rows.dense, [len(self.mean)])
        scores = (numbers - self.mean) / self.deviation
        ramps = ((numbers[:, self.column] - self.start) / self.width).clip(0, 1)
        flags = np.zeros((len(numbers), len(self.flagged)))
        if rows.blank is not None:
            flags[:] = rows.blank[:, self.flagged]
        parts = [scores / np.hypot(1, scores / 3), ramps, flags, indicators]
        if rows.sparse is not None:
            words = rows.sparse[:, self.words].toarray()
            words = np.sign(words) * np.sqrt(np.abs(words))
            parts.append(8 * words / np.linalg.norm(words, axis=1, keepdims=True).clip(min=1e-12))
        return np.hstack(parts)

    def owners(self, indicator_owners: np.ndarray) -> np.ndarray:
        """The input column behind each expanded one. A word is a column of its own."""
        numeric = len(self.mean)
        words = numeric + len(indicator_owners) + np.arange(len(self.words))
        owners = [np.arange(numeric), self.column, self.flagged, numeric + indicator_owners, words]
        return np.unique(np.concatenate(owners), return_inverse=True)[1]


def _edges(values: np.ndarray, count: int) -> np.ndarray:
    if count < 2 or len(np.unique(values)) <= 2:
        return np.empty(0)
    edges = np.unique(np.quantile(values, np.linspace(0, 1, count + 1)))
    unusual = values[values != np.median(values)]
    if len(edges) < count / 2 and len(unusual) > 20:  # most rows share one value, such as 0
        edges = np.union1d(edges, np.quantile(unusual, np.linspace(0, 1, count // 2 + 1)))
    return edges
