"""Rows to predict that are unlike those that a model was fitted on."""

from dataclasses import dataclass, field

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
    sentences: list[str] = field(default_factory=list)
    _remarks: list[tuple[np.ndarray, str]] = field(default_factory=list)

    def add(self, marked: np.ndarray, remark: str, sentence: str = "") -> None:
        if marked.any():
            self._remarks.append((np.flatnonzero(marked), remark))
            self.sentences.append(f"In {self.share(marked)}, {sentence or remark}.")

    def share(self, marked: np.ndarray) -> str:
        return f"{marked.sum():,} of {counted(self.rows, 'row')}"

    def by_row(self) -> np.ndarray:
        cells, counts = np.full(self.rows, "", object), np.zeros(self.rows, int)
        for rows, remark in self._remarks:
            rows = rows[counts[rows] < _MOST_NAMED]
            cells[rows] += np.where(counts[rows] > 0, f"; {remark}", remark).astype(object)
            counts[rows] += 1
        return cells

    def summary(self) -> list[str]:
        more = len(self.sentences) - 2 * _MOST_NAMED
        rest = [f"There are {more:,} more such doubts, about other columns."] * (more > 0)
        return self.sentences[: 2 * _MOST_NAMED] + rest


def find_doubts(new: Features, known: Description, ranges: Ranges | None) -> Doubts:
    doubts = Doubts(len(new))
    inputs = set(known.features) if isinstance(known.features, list) else set()
    if ranges is not None:
        _check_ranges(doubts, new.numbers, known.numeric, ranges)
        blanks = np.isnan(new.numbers)
        for column in np.flatnonzero(blanks.any(axis=0)):
            name = known.numeric[column]
            _check_blanks(doubts, blanks[:, column], name, ranges.blank_numbers[column])
    for place, (name, codes) in enumerate(zip(known.levels, new.categories.T, strict=True)):
        if name in inputs:
            doubts.add(codes == UNSEEN, f"'{name}' has a value that the model never saw")
            if ranges is not None:
                _check_blanks(doubts, codes == MISSING, name, ranges.blank_categories[place])
    if known.text and new.counts is not None:
        remark = f"the model knows no word of {listing(map(repr, known.text))}"
        doubts.add(np.diff(new.counts.indptr) == 0, remark)
    return doubts


def _check_blanks(doubts: Doubts, blank: np.ndarray, name: str, usual_share: float) -> None:
    if not usual_share:
        doubts.add(blank, f"'{name}' is blank, which it never was in training")
    elif blank.mean() > 0.9 and usual_share < 0.8 and usual_share ** blank.sum() < 1e-3:
        doubts.add(blank, f"'{name}' is blank, far more often than in training")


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
        if far.mean() < _OTHER_UNITS or far.sum() < 3:
            doubts.add(far, remark)
        else:
            doubts.add(far, remark, f"{remark}. Check that it is in the same units")
