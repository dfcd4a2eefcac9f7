"""Filling a blank from the most similar row.

One value for every blank, such as the median, piles rows up where few belong, and k-means then
finds the pile. Values borrowed from similar rows lie where the other rows do.
"""

import numpy as np

_MOST_DONORS, _FEWEST_DONORS = 500, 50
_COMPARISONS = 50_000_000  # of a row with a donor; a long table gets fewer donors
_ROWS_AT_ONCE = 4096


def donor_rows(rows: np.ndarray) -> np.ndarray:
    """The rows that lend their values."""
    count = np.clip(_COMPARISONS // len(rows), _FEWEST_DONORS, _MOST_DONORS)
    return np.sort(np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False))


def _places(rows: np.ndarray, ordered: np.ndarray, numeric: int) -> np.ndarray:
    """Numbers as their rank among the donors', so that neither units nor a slip sway the search.

    Places are whole numbers, whose sums are exact: a row gets the same donor in any batch.
    """
    places = rows * len(ordered)  # another level is as far as half of the donors' range
    for column in range(numeric):
        values, known = rows[:, column], ordered[:, column]
        places[:, column] = known.searchsorted(values) + known.searchsorted(values, "right")
    return np.where(np.isnan(rows), 0, places)


def _gaps(places: np.ndarray, known: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Each row's squared distance to each donor in the columns that it has, less a constant."""
    return np.asarray(known @ np.square(donors).T - 2 * places @ donors.T)


def completed(donors: np.ndarray, medians: np.ndarray) -> np.ndarray:
    """The donors with their own blanks filled, each from the nearest that has that column."""
    blank, numeric = np.isnan(donors), len(medians)
    filled = donors.copy()
    np.copyto(filled[:, :numeric], medians, where=blank[:, :numeric])
    places = _places(filled, np.sort(filled, axis=0), numeric)
    gaps = _gaps(places * ~blank, ~blank, places)
    for column in np.flatnonzero(blank.any(axis=0) & ~blank.all(axis=0)):
        lacking, having = np.flatnonzero(blank[:, column]), np.flatnonzero(~blank[:, column])
        filled[lacking, column] = donors[having[gaps[lacking][:, having].argmin(axis=1)], column]
    return filled


def fill_blanks(dense: np.ndarray, donors: np.ndarray, numeric: int) -> None:
    """In place. `dense` and `donors` hold `numeric` numbers, and then indicators."""
    lacking, ordered = np.flatnonzero(np.isnan(dense).any(axis=1)), np.sort(donors, axis=0)
    lenders = _places(donors, ordered, numeric)
    for start in range(0, len(lacking), _ROWS_AT_ONCE):
        rows = lacking[start : start + _ROWS_AT_ONCE]
        known = ~np.isnan(block := dense[rows])
        nearest = _gaps(_places(block, ordered, numeric), known, lenders).argmin(axis=1)
        dense[rows] = np.where(known, block, donors[nearest])
