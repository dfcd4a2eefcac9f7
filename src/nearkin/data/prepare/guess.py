"""The task that a file and its target suggest, and why."""

import re

import numpy as np

from nearkin.data.prepare.evidence import explained, number_axis
from nearkin.data.prepare.kinds import is_meant_as_numbers, name_words
from nearkin.data.read.column import Column
from nearkin.data.read.layout import Expectation
from nearkin.data.read.matrices import as_columns, is_sparse
from nearkin.data.read.sources import read_source
from nearkin.data.read.table import Reference, Source, Table

_FEW_CODES = 20
_CLASS_NAME = re.compile(r"class|label|category|type|kind|species|code|digit|letter|group|cluster")
_COUNT_NAME = re.compile(r"n|num|number|count|counts|cnt|total|qty|quantity|amount|age|years|days")
_ROWS_EXAMINED, _COLUMNS_EXAMINED = 10_000, 60


def guess_task(source: Source, target: Reference | None) -> tuple[str, str]:
    table = read_source(source, Expectation([target] if isinstance(target, str) else []), 0)
    return task_of(table, target)


def task_of(table: Table, target: Reference | None) -> tuple[str, str]:
    """The task, and the reason as a clause."""
    if table.labels is not None and (target is None or not table.named):
        column = table[table.labels]
    elif target is None:
        return "cluster", "no target was given"
    else:
        if table.matrix is not None and not is_sparse(table.matrix):
            table = as_columns(table)
        column = table[table.find(target, "target")]
    task, what = _read_target(table, column)
    return task, f"'{column.name}' holds {what}"


def _read_target(table: Table, column: Column) -> tuple[str, str]:
    if column.nominal or not is_meant_as_numbers(column):
        return "classify", "labels, not numbers"
    numbers = column.numbers()
    values, rows = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    if len(values) <= 2:
        return "classify", "only two values"
    if (values % 1).any() or len(values) > len(column) / 2:
        return "regress", f"{len(values):,} different amounts"
    whole = f"{len(values):,} whole numbers from {values[0]:.0f} to {values[-1]:.0f}"
    words = name_words(column.name) if column.name != table.labels else []
    if any(map(_COUNT_NAME.fullmatch, words)):
        return "regress", f"{whole}, under the name of a count"
    if any(map(_CLASS_NAME.fullmatch, words)) and len(values) <= len(column) / 4:
        return "classify", f"{whole}, under the name of a class"
    if _tails_off(values, rows):
        return "regress", f"{whole}, which tail off as counts do"
    if len(values) > 4 and _follows_a_feature(table, column):
        return "regress", f"{whole}, which rise and fall with other columns"
    is_numbering = values[0] in (0, 1) and values[-1] <= len(values) and rows.min() >= 4
    if len(values) <= _FEW_CODES or is_numbering:
        return "classify", f"{whole}, which look like codes"
    return "regress", f"{whole}, too many to be codes"


def _tails_off(values: np.ndarray, rows: np.ndarray) -> bool:
    """Whether the values have one peak, beyond chance, and a thin upper tail."""
    peak = int(rows.argmax())
    away = np.concatenate([-np.diff(rows[: peak + 1]), np.diff(rows[peak:])])
    has_second_peak = (away > 3 * np.sqrt(rows[1:] + rows[:-1])).any()
    return len(values) > 3 and not has_second_peak and rows[-1] <= rows[peak] / 8


def _follows_a_feature(table: Table, target: Column) -> bool:
    """Whether the other columns move steadily with the target. Codes have no such order."""
    numbers = target.numbers()
    rows = np.flatnonzero(np.isfinite(numbers))[:: 1 + len(numbers) // _ROWS_EXAMINED]
    place = number_axis(numbers[rows])
    steady = total = 0.0
    for column in [c for c in table.columns if c is not target][:_COLUMNS_EXAMINED]:
        axis = number_axis(column.numbers()[rows])
        if (share := explained(numbers[rows], axis)).is_real:
            steady, total = steady + float((axis * place).mean()) ** 2, total + share.size
    return steady > 0.85 * total
