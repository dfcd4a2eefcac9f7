"""What every reader returns, and how a setting's name or position finds its column."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, counted, listing, suggestion
from nearkin.data.read.column import Column

Reference = str | int  # a column's name, or its position: 1 is the first, -1 the last
Source = dict[str, Any]  # paths and reader options, or a generator and its options

LABELS = "label"  # the name of a column of labels that a format keeps apart from the features


@dataclass
class Table:
    """Columns over the same rows; or a matrix, with at most a column of labels."""

    origin: str  # for messages: the path as the user gave it
    columns: list[Column]
    matrix: Any = None  # a 2-D array, or a csr_array
    named: bool = True  # whether the names come from the file
    labels: str | None = None  # the column that the format itself marks as the target
    vocabulary: np.ndarray | None = None  # the word of each column of the matrix
    image: list[int] | None = None
    may_be_dense: bool = False  # the format is sparse whether or not the data is
    documents: bool = False  # the columns are a file's name and its text, whatever they look like
    settled: Source = field(default_factory=dict)  # guesses that test files must share
    index: list[str] = field(default_factory=list)  # columns that were a data frame's index
    missing: dict[Reference, list[object]] = field(default_factory=dict)  # markers by column
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    kept: np.ndarray | None = None  # positions in the file, once some rows are left out

    def __len__(self) -> int:
        if self.matrix is not None:
            return self.matrix.shape[0]
        return len(self.columns[0]) if self.columns else 0

    def __getitem__(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def select(self, names: Iterable[str]) -> list[Column]:
        by_name = {column.name: column for column in self.columns}
        return [by_name[name] for name in names]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def title(self) -> str:
        """The origin without its folders, which differ between machines."""
        return " + ".join(Path(part).name for part in self.origin.split(" + "))

    def row_numbers(self) -> np.ndarray:
        return np.arange(1, len(self) + 1) if self.kept is None else self.kept + 1

    def take(self, keep: np.ndarray) -> Table:
        """The rows where `keep` is true."""
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            matrix=None if self.matrix is None else self.matrix[rows],
            kept=rows if self.kept is None else self.kept[rows],
        )

    def fault(self, column: Column, rows: np.ndarray, problem: str) -> InputError:
        """An error about the first of the marked `rows`. `problem` follows the cell's text."""
        first, others = int(rows.argmax()), int(rows.sum()) - 1
        text = column.text_at(first)
        cell = repr(text if len(text) <= 40 else f"{text[:40]}…") if text else "the blank"
        more = f" (and {counted(others, 'more row')})" if others else ""
        place = f"row {self.row_numbers()[first]}{more}, column '{column.name}'"
        return InputError(f"{self.origin}, {place}: {cell} {problem}")

    def find(self, reference: Reference, setting: str) -> str:
        """The name of the column that a setting refers to."""
        names = self.names
        if isinstance(reference, int) and 0 < abs(reference) <= len(names):
            return names[reference - 1 if reference > 0 else reference]
        if (name := match_name(str(reference), names)) is not None:
            return name
        if isinstance(reference, int):
            raise InputError(
                f"`{setting}: {reference}` is no column of {self.origin}. Positions run from 1 to "
                f"{len(names)}, or back from -1: {listing(names)}."
            )
        if re.fullmatch(r"-?\d+", str(reference)):
            return self.find(int(reference), setting)
        hint = suggestion(reference, names)
        if not self.named:
            hint = "It seems to have no header: give a position, or set `header: true`."
        raise InputError(
            f"`{setting}`: {self.origin} has no column '{reference}'. "
            + ("" if hint.startswith("Choose") else f"{hint} ")
            + f"Its columns are: {listing(names, most=40)}."
        )


def name_key(name: str) -> str:
    """What is left of a name when case, spacing and full-width forms are set aside."""
    return re.sub(r"[\s_.]+", "", unicodedata.normalize("NFKC", name).casefold())


def match_name(name: str, names: Sequence[str]) -> str | None:
    if name in names:
        return name
    key = name_key(name)
    alike = [other for other in names if name_key(other) == key]
    return alike[0] if len(alike) == 1 else None


def position_names(count: int) -> list[str]:
    return [f"column_{position}" for position in range(1, count + 1)]


def distinct_names(header: Iterable[str]) -> list[str]:
    """A name for every column: its position if it has none, and a suffix if it is taken."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = base = " ".join(cell.split()) or f"column_{position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base}_{copy}"
        names[name] = None
    return list(names)
