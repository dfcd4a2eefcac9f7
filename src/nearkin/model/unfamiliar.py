"""Rows to predict that are unlike those that a model was fitted on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from nearkin.common.errors import counted, listing
from nearkin.data.dataset import MISSING, UNSEEN, Dataset, Features
from nearkin.data.description import Description

_FAR = 0.5  # of a column's range, beyond either end of it
_OTHER_UNITS = 0.25  # with this share of a column far out, its other rows are in doubt too
_MOST_NAMED = 3
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Ranges:
    """What each column held in the labelled rows."""

    low: np.ndarray
    high: np.ndarray
    blank_numbers: np.ndarray  # shares of the rows
    blank_categories: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> "Ranges":
        numbers, categories = dataset.features.numbers, dataset.features.categories
        blanks = np.zeros(numbers.shape[1])
        for start in range(0, len(numbers) * dataset.description.has_missing, _ROWS_AT_ONCE):
            blanks += np.isnan(numbers[start : start + _ROWS_AT_ONCE]).sum(axis=0)
        low, high = (np.array(end.reduce(numbers), float) for end in (np.fmin, np.fmax))
        return cls(low, high, blanks / len(numbers), (categories == MISSING).mean(axis=0))


@dataclass
class Doubts:
    """A remark for each doubtful row, and a sentence for each kind of doubt."""

    rows: int
    _remarks: list[tuple[np.ndarray, str]] = field(default_factory=list)
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, marked: np.ndarray, remark: str, sentence: str = "", if_common: str = "") -> None:
        """`if_common` is added to the sentence if many rows are marked."""
        if marked.any():
            self._remarks.append((np.flatnonzero(marked), remark))
            self._counts[sentence or remark, if_common] += int(marked.sum())

    def count(self, more: "Doubts") -> None:
        """Take further rows into the summary."""
        self.rows += more.rows
        self._counts += more._counts

    def by_row(self) -> np.ndarray:
        cells, counts = np.full(self.rows, "", object), np.zeros(self.rows, int)
        for rows, remark in self._remarks:
            rows = rows[counts[rows] < _MOST_NAMED]
            cells[rows] += np.where(counts[rows] > 0, f"; {remark}", remark).astype(object)
            counts[rows] += 1
        return cells

    def summary(self) -> list[str]:
        """The commonest doubts come first."""
        common = max(3, _OTHER_UNITS * self.rows)
        sentences = [
            f"In {rows:,} of {counted(self.rows, 'row')}, {sentence}.{advice * (rows >= common)}"
            for (sentence, advice), rows in sorted(self._counts.items(), key=lambda c: (-c[1], c))
        ]
        more = len(sentences) - 2 * _MOST_NAMED
        rest = [f"There are {more:,} more such doubts, about other columns."] * (more > 0)
        return sentences[: 2 * _MOST_NAMED] + rest


def _blanks(new: Features) -> np.ndarray:
    return np.hstack([np.isnan(new.numbers), new.categories == MISSING])


def mostly_blank(pieces: Iterable[Features], known: Description, ranges: Ranges | None) -> set[str]:
    """The columns that had some blanks in training, and have far more in all these rows."""
    if ranges is None or not known.has_missing:
        return set()
    usual = np.concatenate([ranges.blank_numbers, ranges.blank_categories])
    blanks, rows = np.zeros(len(usual)), 0
    for piece in pieces:
        blanks, rows = blanks + _blanks(piece).sum(axis=0), rows + len(piece)
    are_odd = (blanks > 0.9 * rows) & (usual < 0.8) & (usual**blanks < 1e-3)
    return set(compress([*known.numeric, *known.levels], are_odd))


def find_doubts(
    new: Features, known: Description, ranges: Ranges | None, too_blank: set[str] | None = None
) -> Doubts:
    """`too_blank` is `mostly_blank` of the whole file, if these rows are only a piece of it."""
    doubts = Doubts(len(new))
    inputs = set(known.features) if isinstance(known.features, list) else set()
    odd = mostly_blank([new], known, ranges) if too_blank is None else too_blank

    def check_blanks(blank: np.ndarray, name: str, usual_share: float) -> None:
        if not usual_share:
            doubts.add(blank, f"'{name}' is blank, which it never was in training")
        elif name in odd:
            doubts.add(blank, f"'{name}' is blank, far more often than in training")

    if ranges is not None:
        _check_ranges(doubts, new.numbers, known.numeric, ranges)
        blanks = np.isnan(new.numbers)
        for column in np.flatnonzero(blanks.any(axis=0)):
            name = known.numeric[column]
            check_blanks(blanks[:, column], name, ranges.blank_numbers[column])
    for place, (name, codes) in enumerate(zip(known.levels, new.categories.T, strict=True)):
        if name in inputs:
            doubts.add(codes == UNSEEN, f"'{name}' has a value that the model never saw")
            if ranges is not None:
                check_blanks(codes == MISSING, name, ranges.blank_categories[place])
    if known.text and new.counts is not None:
        remark = f"the model knows no word of {listing(map(repr, known.text))}"
        doubts.add(np.diff(new.counts.indptr) == 0, remark)
    return doubts


def _check_ranges(doubts: Doubts, numbers: np.ndarray, names: list[str], ranges: Ranges) -> None:
    span = ranges.high - ranges.low
    reach = np.where(span > 0, _FAR * span, np.inf)  # a constant column has no say
    low, high = ranges.low - reach, ranges.high + reach
    for column in np.flatnonzero(
        (np.fmin.reduce(numbers) < low) | (np.fmax.reduce(numbers) > high)
    ):
        far = (numbers[:, column] < low[column]) | (numbers[:, column] > high[column])
        name, usual = names[column], f"{ranges.low[column]:.6g} to {ranges.high[column]:.6g}"
        remark = f"'{name}' is far outside its training range, {usual}"
        doubts.add(far, remark, if_common=" Check that it is in the same units.")
