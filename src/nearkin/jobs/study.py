"""A study as the plan sees it: its config, its folder and, once loaded, its data's description."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from nearkin.config.study import StudyConfig

Config = TypeVar("Config", bound=StudyConfig, covariant=True)
Settings = dict[str, Any]

RESULTS = "results"


@dataclass(eq=False)
class Study(Generic[Config]):
    name: str  # its path below results/
    config: Config
    describe: Callable[[Study], dict[str, Any]]
    parent: Study | None = None
    varied: tuple[str, str] | None = None  # the setting and the value that make it a variant
    variants: list[Study] = field(default_factory=list)

    @cached_property
    def data(self) -> dict[str, Any]:
        """The content of dataset.json. Asking for it makes a job wait for `load_data`."""
        return self.describe(self)

    def file(self, name: str) -> str:
        return f"{RESULTS}/{self.name}/{name}"

    def figures(self, *names: str) -> list[str]:
        return [self.file(f"figures/{name}.{kind}") for name in names for kind in ("png", "pdf")]

    @property
    def is_sparse(self) -> bool:
        return bool(self.data["count_columns"])

    @property
    def dense_columns(self) -> int:
        """About as many as a scaler makes; rare levels are pooled."""
        indicators = sum(min(len(levels), 50) for levels in self.data["levels"].values())
        return len(self.data["numeric"]) + indicators

    @property
    def cells(self) -> int:
        """The numbers in the scaled data: what time and memory grow with."""
        return int(self.data["total_rows"] * self.dense_columns + self.data["stored_counts"])

    def pick(self, *keys: str) -> Settings:
        """These settings of the config, as plain data."""
        return self.config.model_dump(include=set(keys))
