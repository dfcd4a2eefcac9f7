"""What the results of every task share: the summary, the model, showing and saving."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from nearkin.api.arguments import Arguments
from nearkin.common.files import json_text
from nearkin.common.inputs import Inputs
from nearkin.common.tables import Columns, by_column, write_table
from nearkin.config.parse import Variant
from nearkin.config.resolve import as_written, slice_of
from nearkin.config.settings import FigureSettings, ReportSettings, TimingSettings, VariantSettings
from nearkin.data.dataset import Dataset
from nearkin.data.prepare.given import is_frame
from nearkin.model.base import Model
from nearkin.report.answers import answer_lines
from nearkin.report.contents import figures_of, report_parts, variant_tables
from nearkin.report.variants import compare_variants, ranking


@dataclass(repr=False, eq=False)
class Result(ABC):
    config: Any  # with every default filled in
    dataset: Dataset
    model: Model
    arguments: Arguments
    _variants: list[tuple[Variant, "Result"]] = field(default_factory=list, init=False)

    @abstractmethod
    def _typed_summary(self) -> Any: ...

    @abstractmethod
    def _save_stages(self, folder: Path, is_variant: bool) -> None: ...

    def add_variant(self, variant: Variant, result: "Result") -> None:
        self._variants.append((variant, result))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        return dict(json.loads(json_text(self._typed_summary())))

    @cached_property
    def variants(self) -> Any:
        """With `vary`, the ranking in variants.csv."""
        gathered = [
            {"setting": variant.setting, "value": variant.value, "summary": result.summary}
            for variant, result in self._variants
        ]
        return self._frame(by_column(ranking(gathered)))

    @cached_property
    def predicted(self) -> dict[str, Any]:
        """With `predict`, a data frame for each file by its stem, or for frames rows_1, rows_2…"""
        explained = {stem: self.model.explain(rows) for stem, rows in self._to_predict().items()}
        return {stem: self._frame(columns) for stem, columns in explained.items()}

    @cached_property
    def timings(self) -> Any:
        """What timings.csv holds. It is measured when it is first asked for."""
        return self._frame(self._timings)

    @cached_property
    def _timings(self) -> Columns:
        from nearkin.report.timings import time_methods

        settings = slice_of(TimingSettings, self.config)
        return time_methods(self.dataset, self.summary["best"]["k"], settings)

    def _to_predict(self) -> dict[str, Any]:
        given = self.arguments.given
        return {s.stem(): given.get(s.stem(), s.given()) for s in self.config.predict}

    def _frame(self, columns: Columns, rows_of: str | None = None) -> Any:
        """A table as a data frame. One of rows from the frame `rows_of` gets their index."""
        import pandas as pd  # here, so that a summary alone needs no pandas

        table = pd.DataFrame(columns)
        source: Any = self.arguments.given.get(rows_of or "")
        if is_frame(source):
            table.index = source.index[table["row"].to_numpy() - 1]
        return table

    def _lines(self) -> list[str]:
        lines = answer_lines(self.summary.get("target") or "clusters", self.summary)
        return lines + self._about_the_task()

    def _about_the_task(self) -> list[str]:
        if reason := self.arguments.task_reason:
            return [f"The task is {self.config.task}, because {reason}; `task=` changes it."]
        return []

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        from nearkin.report.pages import first_screen

        config, tables = as_written(self.config), self._answer_tables()
        about_the_task = "".join(f"<p>{escape(line)}</p>" for line in self._about_the_task())
        return first_screen(self.summary, self.dataset, config, tables) + about_the_task

    def _answer_tables(self) -> dict[str, Columns]:
        """The tables that a report's first screen draws on, by their file's name."""
        return {}

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the files of results/<study>/ to `folder`, and return the report's path."""
        from nearkin.figures.draw import draw_figures
        from nearkin.report.pages import write_report

        folder, config, data = Path(folder), self.config, self.dataset.description
        self.dataset.save(folder)
        self._save_stages(folder, is_variant=False)
        self.model.save(folder / "model.npz")
        for stem, rows in self._to_predict().items():
            write_table(folder / f"predicted/{stem}.csv", self.model.tabulate(rows))
        if config.timings:
            write_table(folder / "timings.csv", self._timings)
        if self._variants:
            self._save_variants(folder)
        written = Inputs([*folder.glob("*.*"), *folder.glob("kmeans/*"), *folder.glob("dataset/*")])
        for job in dict.fromkeys(record.job for record in figures_of(config, data)):
            draw_figures(job, written, slice_of(FigureSettings, config), folder)
        parts = [*folder.glob("dataset/*"), *(folder / name for name in report_parts(config, data))]
        settings = ReportSettings(
            folder.resolve().name,
            as_written(config),
            hashes={},
            has_index=False,
            frames=list(self.arguments.given),
            target_is_apart=self.arguments.target is not None,
        )
        write_report(folder, Inputs(parts), settings)
        return folder / "report.html"

    def _save_variants(self, folder: Path) -> None:
        for variant, result in self._variants:
            result._save_stages(folder / variant.folder, is_variant=True)
        tables = Inputs(
            folder / variant.folder / name
            for variant, _ in self._variants
            for name in ("summary.json", *variant_tables(variant.config))
        )
        varied = [[variant.setting, variant.value] for variant, _ in self._variants]
        compare_variants(folder, tables, VariantSettings(varied))
