"""How far a regression misses, where it misses most, and whether its target has a ceiling."""

from itertools import pairwise
from typing import TypedDict

import numpy as np

_MOST_BANDS, _ROWS_IN_A_BAND = 5, 10
_RIVAL_VALUES = 20  # a pile must stand out from this many of the values next to it


class Band(TypedDict):
    """The held-out rows whose actual value is at least `low` and under `high`."""

    low: float | None
    high: float | None
    share: float
    miss: float  # the mean size of an error
    bias: float  # the mean of predicted less actual


class Pile(TypedDict):
    """Many rows at the target's very end, as when larger values were recorded as a cap."""

    end: str  # highest or lowest
    value: float
    share: float  # of all labelled rows
    miss: float | None  # of the held-out rows at this value
    miss_elsewhere: float | None


class Misses(TypedDict):
    median: float
    nine_in_ten: float
    bands: list[Band]
    piles: list[Pile]


def describe_misses(target: np.ndarray, actual: np.ndarray, predicted: np.ndarray) -> Misses:
    """`target` has every labelled row, and the other two the held-out rows."""
    errors = predicted - actual
    median, nine_in_ten = np.quantile(np.abs(errors), [0.5, 0.9]).tolist()
    return Misses(
        median=median,
        nine_in_ten=nine_in_ten,
        bands=_bands(actual, errors),
        piles=_piles(target, actual, np.abs(errors)),
    )


def _bands(actual: np.ndarray, errors: np.ndarray) -> list[Band]:
    count = min(_MOST_BANDS, len(actual) // _ROWS_IN_A_BAND)
    if count < 2:
        return []
    low, high = np.quantile(actual, [0.25, 0.75])
    places = 1 - int(np.floor(np.log10(high - low or np.ptp(actual) or 1)))
    cuts = np.quantile(actual, np.arange(1, count) / count, method="higher").round(places)
    cuts = np.unique(cuts[cuts > actual.min()])
    band = np.searchsorted(cuts, actual, "right")
    return [
        Band(low=low, high=high, share=rows.mean(), miss=np.abs(own).mean(), bias=own.mean())
        for place, (low, high) in enumerate(pairwise([None, *cuts.tolist(), None]))
        if len(cuts) and len(own := errors[(rows := band == place)])
    ]


def _piles(target: np.ndarray, actual: np.ndarray, sizes: np.ndarray) -> list[Pile]:
    values, rows = np.unique(target, return_counts=True)
    piles: list[Pile] = []
    if len(values) <= _RIVAL_VALUES:  # on a short scale, every value is shared by many rows
        return piles
    for end, step in (("highest", -1), ("lowest", 1)):
        value, (own, *rivals) = values[::step][0], rows[::step][: 1 + _RIVAL_VALUES]
        if own >= max(10, 0.01 * len(target), 3 * max(rivals)):
            there, elsewhere = (
                sizes[side].mean() if side.any() else None
                for side in (actual == value, actual != value)
            )
            share = own / len(target)
            piles.append(
                Pile(end=end, value=value, share=share, miss=there, miss_elsewhere=elsewhere)
            )
    return piles
