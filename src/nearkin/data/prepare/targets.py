"""The target, and the rows that it selects: labelled, of the chosen classes, and sampled."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nearkin.common.errors import InputError, counted, listing
from nearkin.config.settings import LoadSettings, Sampling
from nearkin.data.dataset import MISSING
from nearkin.data.labels import class_position
from nearkin.data.prepare.kinds import is_meant_as_numbers
from nearkin.data.prepare.levels import encode_levels, find_levels
from nearkin.data.read.column import Column
from nearkin.data.read.limits import MOST_CLASSES
from nearkin.data.read.numbers import checked_numbers
from nearkin.data.read.table import Table

_SAMPLE_STREAM = 0x5A  # keeps the sample independent of splits that use the same seed


@dataclass
class Selection:
    tables: list[Table]
    target: np.ndarray | None = None
    classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


def _refuse_measurements(table: Table, column: Column, task: str) -> None:
    if column.nominal or not is_meant_as_numbers(column):
        return
    numbers = column.numbers()
    values = np.unique(numbers[~np.isnan(numbers)])
    rows = len(column)
    if (values != np.floor(values)).any():
        continuous = len(values) > 20 or len(values) > max(5, rows / 2)
    else:
        continuous = len(values) > max(20, rows / 4)
    if continuous:
        remedy = "Leave `target` out" if task == "cluster" else "Use `task: regress`"
        raise InputError(
            f"The target '{column.name}' of {table.origin} looks continuous: {len(values):,} "
            f"different numbers in {rows:,} rows. {remedy}, or list it under `categorical:` if "
            "they really are classes."
        )


def _numbers(tables: Sequence[Table], name: str) -> list[np.ndarray]:
    column = tables[0][name]
    if column.is_word().any() and not is_meant_as_numbers(column):
        raise InputError(
            f"The target '{name}' of {tables[0].origin} holds text "
            f"({listing((text[:30] for text in column.counts()), most=3)}), and regression needs "
            "numbers. Use `task: classify`, or another target."
        )
    problem = "is not a number. Correct it, or add it to `missing:` under `data:`."
    return [checked_numbers(table, table[name], problem) for table in tables]


def _sampled(keep: np.ndarray, codes: np.ndarray | None, sample: Sampling, seed: int) -> np.ndarray:
    """`keep`, thinned to the settings' sample."""
    random = np.random.default_rng([seed, _SAMPLE_STREAM])
    if (size := sample.per_class) is None:
        size, groups = sample.rows or 0, [np.flatnonzero(keep)]
    elif codes is None:
        raise InputError("`sample: {per_class: …}` needs classes. Use `sample: {rows: …}`.")
    else:
        groups = [np.flatnonzero(keep & (codes == code)) for code in np.unique(codes[codes >= 0])]
    chosen = np.zeros(len(keep), bool)
    for rows in groups:
        chosen[random.choice(rows, min(size, len(rows)), replace=False)] = True
    return chosen


def _check_classes(
    selection: Selection, settings: LoadSettings, name: str, in_data: np.ndarray
) -> None:
    classes, origin = selection.classes, selection.tables[0].origin
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"The target '{name}' of {origin} has {len(classes):,} classes, and the limit is "
            f"{MOST_CLASSES:,}. Pick some with `classes:`, or use `task: regress` for numbers."
        )
    if settings.task != "classify":
        return
    sizes = np.bincount(in_data, minlength=len(classes))
    if np.count_nonzero(sizes) < 2:
        raise InputError(
            f"The target '{name}' of {origin} has only one class, '{classes[in_data[0]]}', in the "
            "rows used. Classification needs two: check `target:`, `classes:` and `sample:`."
        )
    if absent := [label for label, size in zip(classes, sizes, strict=True) if not size]:
        selection.cautions.append(
            f"No training row has the class {listing(absent)}, so it is never predicted."
        )


def select_rows(tables: Sequence[Table], settings: LoadSettings, name: str | None) -> Selection:
    """Keep the rows that the study uses. The first table is `data`."""
    selection = Selection(list(tables))
    task = settings.task
    values: list[np.ndarray] = []
    keeps = [np.ones(len(table), bool) for table in tables]
    classes: list[str] = []
    if settings.classes and (name is None or task == "regress"):
        raise InputError("`classes` needs a `target` that holds classes.")

    if name is not None and task == "regress":
        values = _numbers(tables, name)
        keeps = [~np.isnan(numbers) for numbers in values]
    elif name is not None:
        declared = [tables[0].find(other, "categorical") for other in settings.categorical]
        if name not in declared and not settings.classes:
            _refuse_measurements(tables[0], tables[0][name], task)
        classes, selection.notes = find_levels([table[name] for table in tables])
        values = [encode_levels(table[name], classes) for table in tables]
        if task == "classify":
            keeps = [codes != MISSING for codes in values]
    for table, keep in zip(tables, keeps, strict=True):
        if dropped := int((~keep).sum()):
            selection.notes.append(
                f"Dropped {counted(dropped, 'row')} of {table.title} with no '{name}'."
            )

    if settings.classes and name is not None:
        chosen = [
            classes.index(classes[class_position(one, classes, "classes")])
            for one in settings.classes
        ]
        keeps = [np.isin(codes, chosen) for codes in values]
        selection.notes.append(f"Kept {len(set(chosen))} of the {len(classes):,} classes.")
    for table, keep in zip(tables, keeps, strict=True):
        if not keep.any():
            which = "one of the `classes`" if settings.classes else "a value"
            raise InputError(f"No row of {table.origin} has {which} in the target '{name}'.")
    if settings.sample:
        available = int(keeps[0].sum())
        keeps[0] = _sampled(
            keeps[0], values[0] if classes else None, settings.sample, settings.seed
        )
        selection.notes.append(f"Sampled {keeps[0].sum():,} of {counted(available, 'row')}.")

    selection.tables = [table.take(keep) for table, keep in zip(tables, keeps, strict=True)]
    if name is None:
        return selection
    target = np.concatenate([part[keep] for part, keep in zip(values, keeps, strict=True)])
    if task != "regress":
        used = np.unique(target[target != MISSING])
        selection.classes = [classes[code] for code in used]
        target = np.where(target == MISSING, MISSING, np.searchsorted(used, target))
        _check_classes(selection, settings, name, target[: len(selection.tables[0])])
    elif np.ptp(target[: len(selection.tables[0])]) == 0:
        raise InputError(
            f"The target '{name}' of {tables[0].origin} is {target[0]:g} in every row, so there "
            "is nothing to predict. Check `target:`."
        )
    selection.target = target
    return selection
