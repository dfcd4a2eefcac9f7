"""A study as the plan sees it: its config, its folder and, once loaded, its data's description."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nearkin.common.errors import InputError
from nearkin.config.parse import AnyConfig
from nearkin.config.resolve import resolve, sources
from nearkin.data.description import Description

RESULTS = Path("results")


@dataclass(eq=False)
class PlannedStudy:
    name: str  # its path below results/
    config: AnyConfig
    describe: Callable[[PlannedStudy], Description]
    parent: PlannedStudy | None = None
    varied: list[str] = field(default_factory=list)  # the setting and the value of a variant
    variants: list[PlannedStudy] = field(default_factory=list)

    @cached_property
    def data(self) -> Description:
        """Asking for this makes a job wait for `load_data`."""
        return self.describe(self)

    @cached_property
    def resolved(self) -> Any:
        """The config with every default filled in."""
        return resolve(self.config, self.data)

    @property
    def folder(self) -> Path:
        return RESULTS / self.name

    def file(self, name: str) -> str:
        return f"{RESULTS}/{self.name}/{name}"

    def data_files(self, stem: str | None = None) -> list[str]:
        """The user's files that loading reads, or else those that one prediction does."""
        wanted = [source for source in self.config.predict if source.stem() == stem]
        return [path for one in wanted or sources(self.config).values() for path in one.files()]

    def all_data_files(self) -> list[Path]:
        predicted = (path for source in self.config.predict for path in source.files())
        return [Path(path).resolve() for path in (*self.data_files(), *predicted)]

    def refuse_data_among_results(self) -> None:
        folder = (self.parent or self).folder.resolve()
        for path in self.all_data_files():
            if path.is_relative_to(folder):
                raise InputError(
                    f"study '{self.name}': {path.name} is in the study's own results folder, "
                    "where a run could overwrite it. Move it, or rename the study."
                )


def usual_table(task: str) -> Description:
    """What a dry run or a graph takes data to be that is not loaded yet."""
    names = [f"column_{position}" for position in range(1, 11)]
    return Description(task, rows=1000, total_rows=1000, features=names, numeric=names)
