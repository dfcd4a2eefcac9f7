"""The inputs of a learnt distance for some rows, and their sums over the rows."""

from typing import NamedTuple

import numpy as np


class Expanded(NamedTuple):
    """A dense score for each number, and each row's entries in the other inputs.

    An entry on a ramp also stands for a 1 on each earlier ramp of the same column. So a number has
    one entry, however many ramps its column has.
    """

    scores: np.ndarray
    starts: np.ndarray  # of each row's entries
    positions: np.ndarray  # of each entry, among all the inputs
    values: np.ndarray
    continues: np.ndarray  # for each input, 1 if it is a ramp that follows another of its column

    def means(self) -> np.ndarray:
        return np.asarray(self._sums(np.ones(len(self.scores)))[0] / len(self.scores))

    def follows(self, rows: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Each input's squared covariance with the target over its variance, in these rows."""
        chosen = np.bincount(rows, minlength=len(target)).astype(float)
        [sums], [squares] = self._sums(chosen), self._sums(chosen, power=2)
        if target.dtype.kind == "f":
            along = self._sums(chosen * (target - target[rows].mean()))
        else:
            shares = np.bincount(target, chosen) / len(rows)
            along = self._sums(chosen, target) - shares[:, None] * sums
        spread = (squares - np.square(sums) / len(rows)).clip(min=0)
        return np.asarray(np.square(along).sum(axis=0) / (spread + 1e-6 * (1 + squares)))

    def _sums(
        self, weights: np.ndarray, groups: np.ndarray | None = None, power: int = 1
    ) -> np.ndarray:
        """Each input's weighted sum over each group of rows: groups × inputs."""
        groups = np.zeros(len(weights), int) if groups is None else groups.astype(int)
        shape, lengths = (groups.max() + 1, len(self.continues)), np.diff(self.starts)
        cells, own = groups.repeat(lengths) * shape[1] + self.positions, weights.repeat(lengths)
        sums, reached = (
            np.bincount(cells, amounts, shape[0] * shape[1]).reshape(shape).astype(float)
            for amounts in (own * self.values**power, own)
        )
        for ramp in np.flatnonzero(self.continues)[::-1]:
            sums[:, ramp - 1] += reached[:, ramp]
            reached[:, ramp - 1] += reached[:, ramp]
        for group in range(shape[0]):
            members = np.flatnonzero(groups == group) if shape[0] > 1 else slice(None)
            scores = self.scores[members] ** power if power > 1 else self.scores[members]
            sums[group, : scores.shape[1]] = np.einsum("i,ij->j", weights[members], scores)
        return sums
