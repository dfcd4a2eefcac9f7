"""The columns that splits use, as each row's rank among the column's distinct values."""

import re
from collections.abc import Sequence

import numpy as np

from nearkin.config.settings import LoadSettings
from nearkin.data.prepare.groups import own_groups
from nearkin.data.prepare.kinds import is_meant_as_numbers
from nearkin.data.prepare.levels import encode_levels, find_levels
from nearkin.data.prepare.order import moments
from nearkin.data.prepare.review import Structure
from nearkin.data.prepare.roles import SPLIT_SETTINGS, Roles
from nearkin.data.read.column import Column, join_columns
from nearkin.data.read.dates import find_day_first, holds_dates, read_dates
from nearkin.data.read.notation import is_number
from nearkin.data.read.numbers import checked_numbers
from nearkin.data.read.table import Table


def _natural(text: str) -> list[str | int]:
    """A sort key that puts fold2 before fold10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def _level_ranks(column: Column) -> np.ndarray:
    levels, _ = find_levels([column])
    if not all(map(is_number, levels)):
        levels.sort(key=_natural)
    return encode_levels(column, levels)


def _moments(tables: Sequence[Table], name: str) -> np.ndarray:
    """Each row's number, or its date as one."""
    first = tables[0][name]
    if is_meant_as_numbers(first) and not holds_dates(first, first.counts()):
        problem = "is not a number, so the rows cannot be put in order. Correct it."
        return np.concatenate([checked_numbers(table, table[name], problem) for table in tables])
    moments, day_first = [], None
    for table in tables:
        day_first = find_day_first(table, table[name], day_first)
        moments.append(read_dates(table, table[name], day_first))
    return np.concatenate(moments)


def _require_filled(table: Table, column: Column, setting: str) -> None:
    blank = column.is_blank()
    if setting == "order_columns":  # neither a number nor a word: None, or a dash
        blank = blank | (np.isnan(column.numbers()) & ~column.is_word())
    if blank.any():
        problem = f"is missing, and a split's `{SPLIT_SETTINGS[setting]}` needs every row."
        raise table.fault(column, blank, f"{problem} Fill it in, or remove the row.")


def split_keys(tables: Sequence[Table], settings: LoadSettings) -> dict[str, np.ndarray]:
    """Ranks over all the rows. Those of a test file without the column rank after the rest."""
    keys = {}
    for setting, shown in SPLIT_SETTINGS.items():
        for reference in getattr(settings, setting):
            name = tables[0].find(reference, shown)
            having = [table for table in tables if name in table.names]
            for table in having:
                _require_filled(table, table[name], setting)
            if setting == "order_columns":
                values = _moments(having, name)
            else:
                values = _level_ranks(join_columns([table[name] for table in having]))
            distinct, ranks = np.unique(values, return_inverse=True)
            present = np.repeat([name in t.names for t in tables], [len(t) for t in tables])
            keys[str(reference)] = np.full(len(present), len(distinct), np.int64)
            keys[str(reference)][present] = ranks
    return keys


def found_keys(tables: Sequence[Table], roles: Roles, found: Structure) -> dict[str, np.ndarray]:
    """The keys of the groups and the time that `data` shows, ranked as a split's own would be.

    A row with a blank, or from another file, is a group of its own, and is the earliest.
    """
    data, others = tables[0], np.full(sum(map(len, tables[1:])), -1)
    keys = {n: own_groups(np.append(_level_ranks(data[n]), others)) for n in found.groups}
    if found.time is not None:
        times = moments(data, data[found.time], roles.guesses[found.time].numeric)
        ranks = np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1]
        keys[found.time] = np.append(ranks, others)
    return keys
