"""What a clustering's scaler did: the columns that it logged, and the cells that it clipped."""

from dataclasses import dataclass, replace

import numpy as np

from nearkin.common.words import joined
from nearkin.data.dataset import Dataset, Features
from nearkin.methods.scalers import basic, tails
from nearkin.methods.scalers.scaler import Scaler
from nearkin.methods.scalers.steps import steps_of

_BLOCK = 2**20  # values read at a time
_MOST_NAMED = 5  # columns, and rows of each


def log_knees(scaler: Scaler, columns: int) -> np.ndarray:
    """For each numeric column on a log scale, the size below which the scale is even; else 0."""
    steps = zip(steps_of(scaler.name), scaler.learnt, strict=True)
    logs = (learnt for step, learnt in steps if step.apply is basic.take_logs)
    return next(logs, np.zeros(columns))


@dataclass(frozen=True)
class Strays:
    """The cells that lie far from all others in their column, by rising row."""

    rows: np.ndarray
    columns: np.ndarray

    @classmethod
    def of(cls, features: Features, scaler: Scaler) -> "Strays":
        cells = [np.empty((0, 2), int)]
        size = 1 + _BLOCK // (1 + features.numbers.shape[1] + scaler.encoder.indicators)
        if "clip" in (steps := scaler.name.split("+")):
            place = steps.index("clip")
            before = replace(scaler, learnt=scaler.learnt[:place])
            for start in range(0, len(features), size):
                block = features.take(slice(start, start + size))
                if (stray := tails.strays(scaler.learnt[place], before.encode(block))).any():
                    cells.append(
                        np.argwhere(stray & ~np.isnan(block.numbers)) + np.array([start, 0])
                    )
        return cls(*np.vstack(cells).T)

    def blanked(self, numbers: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """These rows of the numbers, with NaN for each stray. `rows` rise."""
        values, among = numbers[rows].astype(np.float64), np.isin(self.rows, rows)
        values[rows.searchsorted(self.rows[among]), self.columns[among]] = np.nan
        return values

    def cautions(self, dataset: Dataset) -> list[str]:
        if not len(self.rows):
            return []
        columns, places = np.unique(self.columns), []
        for column in columns[:_MOST_NAMED]:
            rows = dataset.row[self.rows[self.columns == column]]
            named = [*map(str, rows[:_MOST_NAMED])]
            named += [f"{len(rows) - _MOST_NAMED:,} more"] * (len(rows) > _MOST_NAMED)
            name = dataset.description.numeric[column]
            places.append(f"'{name}' in row{'s' * (len(rows) > 1)} {joined(named)}")
        places += [f"and {len(columns) - _MOST_NAMED:,} more columns"] * (
            len(columns) > _MOST_NAMED
        )
        count = "One value lies" if len(self.rows) == 1 else f"{len(self.rows):,} values lie"
        return [
            f"{count} far from the rest, perhaps by mistake: {'; '.join(places)}. Such a value is "
            "clustered as the nearest ordinary one, and is left out of the averages."
        ]
