"""From Python's arguments to a checked config, and the rows that stand in for its files."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.errors import InputError
from nearkin.config.parse import ParsedStudy, parse_study
from nearkin.config.resolve import slice_of
from nearkin.config.settings import LoadSettings
from nearkin.config.source import Source
from nearkin.config.study import StudyConfig
from nearkin.data.dataset import FROM_DATA, Dataset
from nearkin.data.description import TargetType
from nearkin.data.prepare.given import is_frame, memory_table, read_given
from nearkin.data.prepare.guess import task_of
from nearkin.data.prepare.study import load_dataset
from nearkin.data.read.layout import Expectation
from nearkin.data.read.table import Table, distinct_names

DATA = "the data"  # what messages call rows that come from Python
_NAME_COLUMNS = ("target", "id", "ignore", "features", "numeric", "categorical", "text", "describe")


def plain(value: Any) -> Any:
    """A setting as YAML would give it."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    return list(map(plain, value)) if isinstance(value, list | tuple | range) else value


def _exists(name: Any) -> bool:
    with suppress(OSError, ValueError):  # a text may be no possible name
        return Path(name).exists()
    return False


def _is_path(value: Any) -> bool:
    if isinstance(value, list | tuple) and value:
        return all(isinstance(item, str | os.PathLike) for item in value) and _exists(value[0])
    return isinstance(value, str | os.PathLike)


@dataclass
class Arguments:
    settings: dict[str, Any] = field(default_factory=dict)
    given: dict[str, Any] = field(
        default_factory=dict
    )  # each frame or matrix, by its stand-in name
    tables: dict[str, Table] = field(default_factory=dict)
    target: Any = None  # the values of a target that came apart from the data
    task_reason: str | None = None

    @classmethod
    def of(cls, data: Any, target: Any, settings: Mapping[str, Any]) -> "Arguments":
        self, settings = cls(), dict(settings)
        settings["data"] = self._source(data, DATA)
        for level in ("test", "validation"):
            split = settings.get(level)
            if isinstance(split, Mapping) and "file" in split:
                settings[level] = {
                    **split,
                    "file": self._source(split["file"], f"the {level} rows"),
                }
        if (wanted := settings.get("predict")) is not None:
            several = enumerate(wanted if isinstance(wanted, list | tuple) else [wanted], 1)
            settings["predict"] = [self._source(rows, f"rows_{n}") for n, rows in several]
        is_column = target is None or np.isscalar(target)
        self.settings = plain(settings | {"target": target if is_column else None})
        self._name_labelled_columns()
        if not is_column:
            self._attach_target(target)
        return self

    def _source(self, value: Any, name: str) -> Any:
        if isinstance(value, Mapping) and "generate" in value:
            return value
        if isinstance(value, Mapping) and "path" in value:
            return {**value, "path": self._source(value["path"], name)}
        if _is_path(value):
            return value
        if isinstance(value, Mapping):
            import pandas as pd

            value = pd.DataFrame(value)
        self.given[name], self.tables[name] = value, memory_table(value, name)
        return name

    def _name_labelled_columns(self) -> None:
        """An integer is a frame's own label if it has that one, and else a position."""
        frame: Any = self.given.get(DATA)
        if not is_frame(frame):
            return
        table = self.tables[DATA]
        own = [name for name in table.names if name not in table.index]

        def name(column: Any) -> Any:
            if isinstance(column, list):
                return list(map(name, column))
            if type(column) is not int:
                return column
            if column in frame.columns:
                return str(column)
            return own[column - (column > 0)] if 0 < abs(column) <= len(own) else column

        self.settings |= {
            key: name(self.settings[key]) for key in _NAME_COLUMNS & self.settings.keys()
        }

    def _attach_target(self, values: Any) -> None:
        import pandas as pd

        if DATA not in self.tables:
            raise InputError("With a file, `target` is the name or the position of a column.")
        table, rows = self.tables[DATA], self.given[DATA]
        values = values.squeeze(axis=1) if np.ndim(values) == 2 and values.shape[1] == 1 else values
        if np.ndim(values) != 1 or len(values) != len(table):
            raise InputError(
                f"`target` has shape {np.shape(values)}, and the data has {len(table):,} rows. "
                "Give a column's name, or one value for each row."
            )
        is_series = isinstance(values, pd.Series)
        if is_series and is_frame(rows) and not values.index.equals(rows.index):
            is_shuffled = values.index.is_unique and rows.index.isin(values.index).all()
            values = values.loc[rows.index] if is_shuffled else values
        self.target = values if is_series else pd.Series(values)
        [column] = memory_table(self.target.reset_index(drop=True), DATA).columns
        if self.target.name in table.names:
            raise InputError(
                f"The data still holds the target '{self.target.name}'. Drop that column, or "
                "give its name as `target`."
            )
        wish = self.target.name if isinstance(self.target.name, str) else "target"
        table.labels = self.settings["target"] = distinct_names([*table.names, wish])[-1]
        table.columns = [*table.columns, replace(column, name=table.labels)]

    def parse(self) -> ParsedStudy:
        if self.settings.get("task") is None:
            self.settings["task"], self.task_reason = self._guess_task()
        return parse_study({k: v for k, v in self.settings.items() if v is not None or k == "test"})

    def _guess_task(self) -> tuple[str, str]:
        target, source = self.settings["target"], Source.spelled_out(self.settings["data"])
        if isinstance(source.get("path"), str):
            source = source | {"path": [source["path"]]}
        if target is None and "generate" not in source and "labels" not in source:
            return "cluster", "no target was given"
        expected = Expectation([target] if isinstance(target, str) else [])
        return task_of(read_given(source, self.tables, expected, 0), target)

    def load(self, config: StudyConfig) -> Dataset:
        dataset = load_dataset(slice_of(LoadSettings, config), self.tables)
        description, values = dataset.description, self.target
        frame: Any = self.given.get(DATA)
        if values is None and is_frame(frame):
            own = [place for place, label in enumerate(frame) if str(label) == description.target]
            values = frame.iloc[:, own[0]] if own else None
        if values is not None and description.task == "classify":
            description.target_type = _type_of(values, dataset) or description.target_type
        return dataset


def _type_of(target: Any, dataset: Dataset) -> TargetType | None:
    """The classes as the user's own values, if a saved model can hold those."""
    assert dataset.target is not None
    own = dataset.source == FROM_DATA
    classes, first = np.unique(dataset.target[own], return_index=True)
    values = plain(target.iloc[dataset.row[own][first] - 1].tolist())
    is_categorical = target.dtype == "category"
    categories = target.cat.categories.tolist() if is_categorical else None
    is_plain = all(isinstance(value, str | int | float) for value in categories or values)
    if len(classes) < len(dataset.description.classes) or not is_plain:
        return None
    return TargetType(values, str(target.dtype), categories, is_categorical and target.cat.ordered)
