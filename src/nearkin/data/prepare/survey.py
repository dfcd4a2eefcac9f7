"""A sample of a study's rows, in the form that the evidence for a role is taken from."""

from functools import cached_property

import numpy as np

from nearkin.data.prepare import evidence
from nearkin.data.prepare.levels import encode_levels, find_levels
from nearkin.data.prepare.roles import Roles
from nearkin.data.read.column import Column
from nearkin.data.read.table import Table

_MOST_ROWS, _MOST_FEATURES = 10_000, 60


class Survey:
    """The sample keeps the file's order."""

    def __init__(self, table: Table, target: np.ndarray, roles: Roles) -> None:
        self.table, self.roles = table, roles
        self.rows = np.arange(len(table))
        if len(table) > _MOST_ROWS:
            self.rows = np.sort(np.random.default_rng(0).choice(len(table), _MOST_ROWS, False))
        self.target = target[self.rows]
        self.classes = len(np.unique(self.target)) if target.dtype.kind == "i" else 0
        as_axes = evidence.level_axes if self.classes else evidence.number_axis
        self.target_axes = as_axes(self.target)
        self._whole = {column.name: column for column in table.columns}
        self._sampled: dict[str, Column] = {}
        self._axes: dict[str, np.ndarray] = {}

    def column(self, name: str) -> Column:
        if name not in self._sampled:
            whole = self._whole[name]
            self._sampled[name] = whole.take(self.rows) if len(whole) > len(self.rows) else whole
        return self._sampled[name]

    def levels(self, name: str) -> np.ndarray:
        """A code for each row's value, which is negative for a blank."""
        column = self.column(name)
        if self.roles.guesses[name].numeric:
            numbers = column.numbers()
            return np.where(np.isnan(numbers), -1, np.unique(numbers, return_inverse=True)[1])
        return encode_levels(column, find_levels([column])[0])

    def features(self, besides: str | None = None) -> np.ndarray:
        """The features side by side, each with the same weight. Wide tables give a part."""
        names = [n for n in self.roles.having("number", "category", "text") if n != besides]
        names = names[:: 1 + len(names) // _MOST_FEATURES]
        return np.hstack([np.empty((len(self.rows), 0)), *map(self._feature, names)])

    def _feature(self, name: str) -> np.ndarray:
        if name not in self._axes:
            role, column = self.roles.assigned[name][0], self.column(name)
            if role == "number":
                self._axes[name] = evidence.number_axis(column.numbers())
            elif role == "text":
                self._axes[name] = evidence.text_axes(column)
            else:
                self._axes[name] = evidence.level_axes(self.levels(name))
        return self._axes[name]

    @cached_property
    def is_sorted_by_target(self) -> bool:
        """Whether the classes come in a few blocks, or the amounts in order."""
        steps = np.diff(self.target)
        if self.classes:
            changes = np.count_nonzero(steps)
            by_chance = len(steps) * (1 - np.square(np.bincount(self.target) / len(steps)).sum())
            return bool(changes <= min(3 * self.classes, by_chance / 4))
        return bool(min((steps > 0).sum(), (steps < 0).sum()) <= 0.02 * np.count_nonzero(steps))
