"""How much a score would differ on other held-out rows.

Each draw gives the rows, or their groups, random weights (Rubin's Bayesian bootstrap). Draws alone
know nothing of what the rows happen to lack, such as a missed rare case or a huge error. So one
imagined row joins them: a bad one for the lower end, and a good one for the upper. For a share of
rows this is exactly Clopper and Pearson's interval.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearkin.knn.evaluate.evaluation import Interval
from nearkin.methods.parts import Draws

Measure = Callable[[Draws], np.ndarray]

FEWEST_UNITS = 5
_MOST_DRAWS, _FEWEST_DRAWS, _ROWS_DRAWN = 1000, 200, 1_000_000
_MOST_ROWS = 20_000  # beyond this, a sample of the units is drawn and its spread is scaled down
_ROWS_AT_ONCE = 300_000


def time_blocks(moments: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Runs of consecutive rows, so long that their errors hardly depend on the run before."""
    order = np.argsort(moments, kind="stable")
    centred = losses[order] - losses.mean()
    length = 1
    while len(means := centred[: len(centred) // length * length].reshape(-1, length).mean(1)) > 9:
        if means[1:] @ means[:-1] <= max(0.15, 1 / math.sqrt(len(means))) * (means @ means):
            break
        length *= 2
    return np.asarray(order.argsort() // length)


@dataclass(frozen=True)
class Resampling:
    repeat: np.ndarray  # of each held-out row; repeats add no rows, so a draw stays within one
    unit: np.ndarray  # the row itself, or the group that it rises and falls with
    seed: int
    rows: np.ndarray  # the positions of the rows that take part

    @cached_property
    def _by_repeat(self) -> list[tuple[np.ndarray, np.ndarray, float]]:
        """Each repeat's rows, their units from 0, and the share of its units that those are."""
        rng, found = np.random.default_rng([self.seed, 3]), []
        for number in np.unique(self.repeat[self.rows])[:_FEWEST_DRAWS]:
            rows = self.rows[self.repeat[self.rows] == number]
            units = np.unique(self.unit[rows], return_inverse=True)[1]
            count = int(units.max()) + 1
            kept = min(count, max(1000, count * _MOST_ROWS // len(rows)))
            units = rng.permutation(count)[units] if kept < count else units
            found.append((rows[units < kept], units[units < kept], kept / count))
        return found

    @cached_property
    def units(self) -> float:
        """How many independent units a repeat has. Unequal groups count for fewer (Kish)."""
        counts = [
            len(rows) ** 2 / np.square(np.bincount(units), dtype=float).sum() / share
            for rows, units, share in self._by_repeat
        ]
        return float(np.mean(counts))

    def _batches(self, stream: int) -> Iterator[tuple[int, int, np.random.Generator]]:
        """A repeat, how many draws to make of it at once, and their random numbers."""
        rng = np.random.default_rng([self.seed, stream])
        for position, (rows, _, _) in enumerate(self._by_repeat):
            wanted = int(np.clip(_ROWS_DRAWN / len(rows), _FEWEST_DRAWS, _MOST_DRAWS))
            draws, batch = -(-wanted // len(self._by_repeat)), max(1, _ROWS_AT_ONCE // len(rows))
            for done in range(0, draws, batch):
                yield position, min(batch, draws - done), rng

    @cached_property
    def _draws(self) -> list[tuple[int, Draws, np.ndarray]]:
        """A repeat, some draws of it, and each one's weight for the imagined row."""
        draws = []
        for position, count, rng in self._batches(5):
            rows, units, _ = self._by_repeat[position]
            weights = rng.standard_exponential((count, units.max() + 2))
            imagined = weights[:, -1] * (len(rows) / (units.max() + 1))
            draws.append((position, Draws(rows, weights.take(units, axis=1)), imagined))
        return draws

    def deviations(self, measure: Measure, imagined: int | None = None) -> np.ndarray:
        """Each draw's score, less that of the rows that it was drawn from."""
        found = []
        centres = [measure(_evenly(rows)) for rows, _, _ in self._by_repeat]
        for position, draws, weights in self._draws:
            scores = measure(draws if imagined is None else draws.joined_by(imagined, weights))
            found.append((scores - centres[position]) * math.sqrt(self._by_repeat[position][2]))
        deviations = np.concatenate(found)
        return np.asarray(deviations[np.isfinite(deviations)])

    def interval(
        self,
        measure: Measure,
        estimate: float,
        imagined: np.ndarray,
        confidence: float,
        per_class: float | None = None,
    ) -> Interval:
        """The worst and the best imagined row are taken from those at the positions `imagined`.

        `per_class` is the usual number of rows in a class, for a mean over several classes.
        """
        if self.units < FEWEST_UNITS or not math.isfinite(estimate):
            return math.nan, math.nan
        real = _evenly(self._by_repeat[0][0])
        with_each = [measure(real.joined_by(row, np.ones(1)))[0] for row in imagined]
        effects = np.nan_to_num(with_each, nan=estimate)
        low, high = (
            self.deviations(measure, imagined[i]) for i in (effects.argmin(), effects.argmax())
        )
        if not (len(low) and len(high)):
            return math.nan, math.nan
        if per_class:
            # Draws of a few rows vary too little, and pull a mean over classes down. The estimate
            # was pulled down in the same way, so the upper end makes up for that.
            pull, widening = np.median([*low, *high]), math.sqrt(1 + 2 / max(per_class - 1, 0.5))
            low, high = (low - pull) * widening, (high - pull) * widening - min(pull, 0)
        return (
            estimate + min(0.0, float(np.quantile(low, (1 - confidence) / 2))),
            estimate + max(0.0, float(np.quantile(high, (1 + confidence) / 2))),
        )

    def shuffles(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches of rows, and for each draw the rows whose answers they get. Units stay whole."""
        for position, count, rng in self._batches(6):
            rows, units, _ = self._by_repeat[position]
            places = rng.random((count, units.max() + 1))[:, units]
            yield rows[np.argsort(units, kind="stable")], rows[places.argsort(axis=1)]


def _evenly(rows: np.ndarray) -> Draws:
    return Draws(rows, np.ones((1, len(rows))))
