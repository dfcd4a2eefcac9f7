"""One column of a file, before it has a role."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from nearkin.data.read.notation import Notation, clean, is_number, number_text

UUIDS = "UUIDs"  # opaque, but fit to be ids


def cell_text(value: Any) -> str:
    """A value from a typed source, as it would stand in a text file."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float | np.floating):
        return number_text(float(value))
    return "" if value is None else str(value)


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or cells as typed. Each distinct text is stored, and so interpreted, only once."""

    name: str
    cells: np.ndarray  # the numbers, or positions in `texts`
    texts: list[str] | None = None
    notation: Notation = field(default_factory=Notation)
    nominal: bool = False  # the source itself declares that these are categories
    literal: bool = False  # the source declares text, so "01234" is no number and "NA" no blank
    opaque: str | None = None  # what the cells are, if they are nothing that a study can measure

    @classmethod
    def from_texts(
        cls, name: str, texts: Iterable[str], cells: np.ndarray | None = None, **declared: Any
    ) -> Column:
        """A column of `texts`, or of those that `cells` picks from them."""
        position: dict[str, int] = {}
        raw = np.array([position.setdefault(text, len(position)) for text in texts], np.int32)
        tidy: dict[str, int] = {}
        codes = np.array([tidy.setdefault(clean(text), len(tidy)) for text in position], np.int32)
        return cls(name, codes[raw] if cells is None else codes[raw][cells], list(tidy), **declared)

    def __len__(self) -> int:
        return len(self.cells)

    def as_exported(self) -> Column:
        """Exports often store every column as text, so in a file, mostly numbers are numbers."""
        sample = [text for text in self.typed[0][:200] if text] if self.literal else []
        are_numbers = sum(map(is_number, sample)) > len(sample) / 2
        return replace(self, literal=False) if are_numbers else self

    def take(self, rows: np.ndarray) -> Column:
        if self.texts is None:
            return replace(self, cells=self.cells[rows])
        used, cells = np.unique(self.cells[rows], return_inverse=True)
        texts = [self.texts[position] for position in used.tolist()]
        return replace(self, cells=cells.astype(np.int32), texts=texts)

    @cached_property
    def typed(self) -> tuple[list[str], np.ndarray]:
        """The distinct texts, and each row's position among them."""
        if self.texts is not None:
            return self.texts, self.cells
        distinct, cells = np.unique(self.cells, return_inverse=True)
        mark = self.notation.decimal or "."
        return [number_text(number).replace(".", mark) for number in distinct.tolist()], cells

    def text_at(self, row: int) -> str:
        cell = self.cells[row].item()
        return number_text(cell) if self.texts is None else self.texts[cell]

    @cached_property
    def _read(self) -> tuple[np.ndarray, np.ndarray]:
        return self.notation.read(self.typed[0])

    def numbers(self) -> np.ndarray:
        """Each row's value as float64: NaN for a blank, and for a word."""
        if self.texts is None:
            return self.notation.without_markers(self.cells).astype(np.float64, copy=False)
        return self.notation.without_markers(self._read[0])[self.cells]

    def is_word(self) -> np.ndarray:
        """The rows that hold neither a number nor any usual sign of a missing one."""
        return np.zeros(len(self), bool) if self.texts is None else self._read[1][self.cells]

    @cached_property
    def _blank_texts(self) -> np.ndarray:
        blanks = self.notation.markers if self.literal or self.nominal else self.notation.blanks
        blank = np.array([text in blanks for text in self.typed[0]], bool)
        if self.notation.blank_numbers:
            blank |= np.isin(self._read[0], self.notation.blank_numbers)
        return blank

    def is_blank(self) -> np.ndarray:
        return np.isnan(self.numbers()) if self.texts is None else self._blank_texts[self.cells]

    def counts(self) -> dict[str, int]:
        """How many rows hold each text, blanks aside."""
        texts, cells = self.typed
        rows = np.bincount(cells, minlength=len(texts)) * ~self._blank_texts
        return {text: count for text, count in zip(texts, rows.tolist(), strict=True) if count}


def join_columns(parts: Sequence[Column]) -> Column:
    """One column after another. They become numbers if their texts could not be read alike."""
    first = parts[0]
    if len(parts) == 1:
        return first
    marks = {part.notation.decimal for part in parts} - {None}
    alike = len(marks) <= 1 and all(part.texts is not None for part in parts)
    if not alike and not any(part.is_word().any() for part in parts):
        cells = [part.cells if part.texts is None else part.numbers() for part in parts]
        return replace(first, cells=np.concatenate(cells), texts=None)
    position: dict[str, int] = {}
    cells = []
    for texts, codes in (part.typed for part in parts):
        moved = np.array([position.setdefault(text, len(position)) for text in texts], np.int32)
        cells.append(moved[codes])
    notation = replace(first.notation, decimal=min(filter(None, marks), default=None))
    return replace(first, cells=np.concatenate(cells), texts=list(position), notation=notation)
