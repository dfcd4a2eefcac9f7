"""A k-NN study in memory."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from nearkin.api.arguments import DATA, Arguments
from nearkin.api.progress import Say
from nearkin.api.result import Result
from nearkin.common.files import write_arrays
from nearkin.common.tables import Columns, write_table
from nearkin.config import settings as stage
from nearkin.config.resolve import slice_of
from nearkin.config.study import KnnConfig
from nearkin.data.dataset import Dataset
from nearkin.figures.catalogue import FIGURES
from nearkin.knn.evaluate.checks import check_study
from nearkin.knn.evaluate.classes import tabulate_classes
from nearkin.knn.evaluate.cross_check import CrossCheck, cross_check
from nearkin.knn.evaluate.evaluation import Evaluation, Summary
from nearkin.knn.evaluate.importance import rank_columns
from nearkin.knn.evaluate.rivals import fit_rivals
from nearkin.knn.evaluate.search import search_scored
from nearkin.knn.evaluate.summary import evaluate
from nearkin.knn.scale import FittedScalers
from nearkin.knn.split.grammar import split_rows
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.in_memory import scale_search_and_tune
from nearkin.knn.tune.tuning import Tuning
from nearkin.model.diagnostics import find_suspects, map_regions
from nearkin.model.knn import KnnModel, fit_chosen
from nearkin.model.typed import typed_labels


@dataclass(repr=False, eq=False)
class KnnResult(Result):
    """`summary`, `model`, and the tables of a k-NN study as data frames."""

    model: KnnModel
    _design: Design
    _scalers: FittedScalers
    _tuning: Tuning
    _evaluation: Evaluation
    _cross_check: CrossCheck | None

    def _typed_summary(self) -> Summary:
        return self._evaluation.summary

    @cached_property
    def tuning(self) -> Any:
        """The validation score of every setting."""
        return self._frame(self._tuning.table)

    @cached_property
    def predictions(self) -> Any:
        """A row for each held-out row, with the index that it had in the data."""
        level = "test" if self.config.test else "validation"
        rows_of = f"the {level} rows" if getattr(self.config, level).file else DATA
        return self._frame(
            self._typed(self._evaluation.predictions, "actual", "predicted"), rows_of
        )

    @cached_property
    def suspects(self) -> Any:
        """The rows whose neighbours most disagree with them."""
        return self._frame(self._typed(self._suspects, "actual", "neighbours_say"))

    @cached_property
    def cross_check(self) -> Any:
        """With `cross_check`, our error beside scikit-learn's."""
        return self._frame(self._cross_check.errors if self._cross_check else {})

    @cached_property
    def importance(self) -> Any:
        """The loss of score when each input column is shuffled."""
        return self._frame(self._importance)

    @cached_property
    def _importance(self) -> Columns:
        if not self.dataset.description.has_few_columns:
            return {"column": [], "importance": []}
        settings = slice_of(stage.ModelSettings, self.config)
        return rank_columns(self.dataset, self._design, self._tuning.chosen, settings)

    @cached_property
    def _suspects(self) -> Columns:
        return find_suspects(self.model, slice_of(stage.SuspectSettings, self.config))

    def _answer_tables(self) -> dict[str, Columns]:
        tables = {"importance.csv": self._importance}
        if self.dataset.description.classes:
            tables["classes.csv"] = tabulate_classes(self._evaluation).classes
        return tables

    def _typed(self, table: Columns, *names: str) -> Columns:
        description = self.dataset.description
        return table | {
            n: typed_labels(table[n], description) for n in names if description.classes
        }

    def _save_stages(self, folder: Path, is_variant: bool) -> None:
        for result in (self._design, self._tuning, self._evaluation, self._cross_check):
            if result:
                result.save(folder)
        if self.dataset.description.classes:
            tabulate_classes(self._evaluation).save(folder)
        if not is_variant:
            self._scalers.save(folder, self.dataset)
            write_table(folder / "importance.csv", self._importance)
            write_table(folder / "suspects.csv", self._suspects)
            if FIGURES["regions"].is_for(self.config, self.dataset.description):
                write_arrays(folder / "regions.npz", map_regions(self.model))


def knn_study(config: KnnConfig, dataset: Dataset, arguments: Arguments, say: Say) -> KnnResult:
    """`config` is resolved."""
    settings: Any = partial(slice_of, config=config)
    design = split_rows(dataset, settings(stage.SplitSettings))
    say("checking the columns")
    leaks = check_study(dataset, design, every := settings(stage.CheckSettings))
    say("tuning")
    scalers, tuning = scale_search_and_tune(dataset, design, every.scale, every.search, every.tune)
    say("scoring")
    chosen = tuning.chosen
    found = search_scored(dataset, design, chosen, every.scored)
    rivals = fit_rivals(dataset, design, settings(stage.RivalSettings))
    evaluation = evaluate(
        dataset,
        design,
        chosen,
        found,
        tuning.misses,
        leaks,
        rivals,
        settings(stage.EvaluateSettings),
    )
    checked = (
        cross_check(dataset, design, chosen, found, every.scored) if config.cross_check else None
    )
    say("fitting the model")
    model = fit_chosen(dataset, chosen, tuning.misses, settings(stage.FitSettings))
    return KnnResult(
        config, dataset, model, arguments, design, scalers, tuning, evaluation, checked
    )
