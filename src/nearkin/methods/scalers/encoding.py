"""From a data set's columns to numbers: imputed, one-hot encoded, and cut to the vocabulary."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from nearkin.common import limits
from nearkin.common.errors import InputError
from nearkin.data.dataset import MISSING, UNSEEN, Features
from nearkin.data.description import Description
from nearkin.methods.scalers.donors import completed, donor_rows, fill_blanks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROWS_FOR_MEDIAN = 100_000
_COMMON_COUNT, _COMMON_SHARE = 10, 0.01  # a level that reaches neither is pooled
_NO_COLUMN = -1
_MANY_INDICATORS = 200


@dataclass
class Encoded:
    """Rows as numbers: the numeric columns, the indicators and the words, in that order.

    The numbers are dense and the words sparse. The indicators are sparse if they are many.
    """

    dense: np.ndarray
    sparse: csr_array | None
    blank: np.ndarray | None = None  # which numbers were imputed
    indicators: int = 0  # among the sparse columns

    @property
    def words(self) -> Any:
        assert self.sparse is not None
        return self.sparse[:, self.indicators :] if self.indicators else self.sparse

    def take(self, rows: slice) -> Encoded:
        sparse, blank = (None if part is None else part[rows] for part in (self.sparse, self.blank))
        return Encoded(self.dense[rows], sparse, blank, self.indicators)

    def matrix(self) -> Any:
        """An array, or a CSR matrix if there are words."""
        if self.sparse is not None and self.sparse.shape[1] == self.indicators:
            return np.hstack([self.dense, self.sparse.toarray()])
        return self.compact()

    def compact(self) -> Any:
        """An array, or a CSR matrix if any columns are sparse."""
        if self.sparse is None:
            return self.dense
        if self.dense.shape[1] == 0:
            return self.sparse
        from scipy.sparse import csr_array, hstack

        return hstack([csr_array(self.dense), self.sparse], format="csr")


@dataclass(frozen=True)
class Encoder:
    medians: np.ndarray  # of each numeric column; empty if no row needs them
    # Row c maps a code of categorical column c to its indicator. The last two entries serve the
    # negative codes, UNSEEN and MISSING.
    indicator: np.ndarray
    dropped_words: np.ndarray  # the count columns that the training rows use too seldom
    # Encoded rows that fill a clustering's blanks. Without them, the medians do.
    donors: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))

    @property
    def indicators(self) -> int:
        return int(self.indicator.max(initial=_NO_COLUMN)) + 1

    def dense_width(self, numeric: int) -> int:
        """Indicators are dense unless nearly all of a row would be their zeros."""
        filled = numeric + len(self.indicator)
        are_many = self.indicators > max(_MANY_INDICATORS, 20 * filled) and not len(self.donors)
        return numeric if are_many else numeric + self.indicators

    def apply(self, features: Features) -> Encoded:
        """A new float64 copy, which the caller may change."""
        rows, numeric = features.numbers.shape
        dense = np.zeros((rows, self.dense_width(numeric)))
        dense[:, :numeric] = features.numbers
        blank = np.isnan(dense[:, :numeric]) if len(self.medians) else None
        if blank is not None and not len(self.donors):
            np.copyto(dense[:, :numeric], self.medians, where=blank)
        counts = None if features.counts is None else features.counts.astype(np.float64)
        if counts is not None and len(self.dropped_words):
            counts = counts[:, self.kept_words(counts.shape[1])]
        used = len(self.indicator)  # a clustering of format 1 uses no category
        chosen = self.indicator[np.arange(used), features.categories[:, :used]]
        is_known = chosen != _NO_COLUMN
        if dense.shape[1] < numeric + self.indicators:
            from scipy.sparse import csr_array, hstack  # here, so that other tables skip the import

            starts = np.append(0, is_known.sum(axis=1).cumsum()).astype(np.int32)
            ones = np.ones(starts[-1]), chosen[is_known], starts
            parts = [
                csr_array(ones, (rows, self.indicators)),
                *([] if counts is None else [counts]),
            ]
            return Encoded(dense, hstack(parts, format="csr"), blank, self.indicators)
        dense[is_known.nonzero()[0], numeric + chosen[is_known]] = 1
        if len(self.donors):
            fill_blanks(dense, self.donors, numeric)
        return Encoded(dense, counts, blank)

    def indicator_owners(self) -> np.ndarray:
        """The categorical column behind each indicator."""
        return np.searchsorted(
            np.maximum.accumulate(self.indicator.max(axis=1)), range(self.indicators)
        )

    def kept_words(self, count_columns: int) -> np.ndarray:
        return np.delete(np.arange(count_columns), self.dropped_words)

    def column_names(self, description: Description, vocabulary: np.ndarray | None) -> list[str]:
        """A name for each column that `apply` makes."""
        indicators: dict[int, str] = {}
        for indicator_of, (name, levels) in zip(
            self.indicator, description.levels.items(), strict=False
        ):
            indicators |= {
                i: f"{name} = {level}" for i, level in zip(indicator_of, levels, strict=False)
            }
            indicators[indicator_of[MISSING]] = f"{name} = (blank)"
            indicators[indicator_of[UNSEEN]] = f"{name} = (rare levels)"
        words = self.kept_words(description.count_columns)
        names = [f"column {i + 1}" for i in words] if vocabulary is None else vocabulary[words]
        return [*description.numeric, *(indicators[i] for i in range(self.indicators)), *names]


def fit_encoder(
    features: Features, description: Description, rows: np.ndarray, min_count: int, impute: bool
) -> Encoder:
    """Learn from `rows` alone."""
    medians = column_medians(features.numbers, rows) if impute else np.empty(0)
    levels = list(description.levels.values())
    indicator = np.full((len(levels), max(map(len, levels), default=0) + 2), _NO_COLUMN, np.int32)
    for column, (name, indicator_of) in enumerate(zip(description.levels, indicator, strict=True)):
        if name not in description.only_described:
            _number_levels(features.categories[rows, column], indicator_of, indicator.max() + 1)
    dropped = np.empty(0, np.int32)
    if description.text and features.counts is not None:
        dropped = np.flatnonzero(features.counts[rows].sum(axis=0) < min_count).astype(np.int32)
        if len(dropped) == description.count_columns:
            raise InputError(
                f"No word occurs {min_count} times in the training rows. Lower `min_count`."
            )
    encoder = Encoder(medians, indicator, dropped)
    if encoder.indicators > limits.ONE_HOT_COLUMNS:
        raise InputError(
            f"The categories make {encoder.indicators:,} one-hot columns, and the limit is "
            f"{limits.ONE_HOT_COLUMNS:,}. Put the columns with most levels under `ignore`."
        )
    if (
        description.task == "cluster"
        and description.has_missing
        and np.isnan(features.numbers.max(initial=0))
    ):
        some = replace(features.take(donor_rows(rows)), counts=None)
        donors = replace(encoder, medians=np.empty(0)).apply(some).matrix()
        return replace(encoder, donors=completed(donors, medians))
    return encoder


def column_medians(numbers: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sample = numbers[rows[:: -(-len(rows) // _ROWS_FOR_MEDIAN)]]
    with warnings.catch_warnings(action="ignore"):  # a column may be blank in all these rows
        return np.nan_to_num([np.nanmedian(column.astype(np.float64)) for column in sample.T])


def _number_levels(codes: np.ndarray, indicator_of: np.ndarray, first: int) -> None:
    """Give each common level an indicator, and the rare and unseen ones one between them.

    A blank is a level too: it often means "has none".
    """
    counts = np.bincount(codes[codes >= 0], minlength=len(indicator_of))
    common = counts >= min(_COMMON_COUNT, _COMMON_SHARE * len(codes))
    common[MISSING] = (codes == MISSING).any()
    if counts[~common].any():
        indicator_of[:] = first + common.sum()
    indicator_of[common] = first + np.arange(common.sum())
