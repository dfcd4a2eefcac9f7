"""From `test` and `validation`, as the config writes them, to splits."""

from dataclasses import dataclass

import numpy as np

from nearkin.common.errors import InputError, listing
from nearkin.common.memory import require_memory
from nearkin.config.settings import SplitRule, SplitSettings
from nearkin.data.dataset import FROM_DATA, FROM_TEST_FILE, FROM_VALIDATION_FILE, Dataset
from nearkin.data.labels import class_position
from nearkin.knn.split import random
from nearkin.knn.split.cautions import structure_cautions
from nearkin.knn.split.splits import TRAINS, UNUSED, Design, Splits


def split_rows(dataset: Dataset, settings: SplitSettings) -> Design:
    test, validation, seed = settings.test, settings.validation, settings.seed
    from_data = dataset.source == FROM_DATA
    outer = None
    cautions: list[str] = []
    if test:
        folds = _Level("test", test, dataset, cautions).partitions(from_data, [seed, 0])
        # A validation file's rows are labelled, so they join the training rows once tuning is over.
        folds[:, dataset.source == FROM_VALIDATION_FILE] = TRAINS
        outer = Splits(folds, np.zeros(len(folds), int))
    level = _Level("validation", validation, dataset, cautions)
    repeats = validation.repeats
    outer_splits = len(outer) if outer else 1
    require_memory(
        40 * outer_splits * repeats * len(from_data),
        f"Tuning inside each of {outer_splits * repeats:,} splits",
        "Use fewer folds or repeats.",
    )
    inner = [
        level.partitions(from_data & (outer.trains(split) if outer else True), [seed, 1, split])
        for split in range(outer_splits)
    ]
    within = np.repeat(np.arange(outer_splits), repeats)
    tuned_on, scored_by = Splits(np.vstack(inner), within), test or validation
    moments = dataset.keys[str(scored_by.by)] if scored_by.by else np.arange(len(from_data))
    return Design(
        outer,
        tuned_on,
        cautions[:1] + structure_cautions(dataset, outer or tuned_on, scored_by),
        groups=dataset.groups(scored_by.group) if scored_by.group else None,
        moments=moments if scored_by.last else None,
    )


@dataclass
class _Level:
    name: str
    rule: SplitRule
    dataset: Dataset
    cautions: list[str]

    def partitions(self, pool: np.ndarray, seed: list[int]) -> np.ndarray:
        """A partition of the rows in the mask `pool` for each repeat."""
        rows = np.flatnonzero(pool)
        folds = np.full((self.rule.repeats, len(pool)), UNUSED, np.int32)
        if self.rule.file:
            source = FROM_TEST_FILE if self.name == "test" else FROM_VALIDATION_FILE
            folds[:, rows] = TRAINS
            folds[:, self.dataset.source == source] = 0
            return folds
        if len(rows) < 2:
            raise self._error("fewer than 2 rows are left to split. Add rows, or set `test: none`.")
        for repeat, partition in enumerate(folds):
            partition[rows] = self._folds(rows, np.random.default_rng([*seed, repeat]))
        return folds

    def _folds(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rule = self.rule
        if rule.loo:
            return np.arange(len(rows))
        if rule.column:
            return self._distinct("column", rows)
        if rule.last:
            moments = self._key("by", rows) if rule.by else rows
            if rule.group:  # a group is as late as its latest row
                group, latest = self._distinct("group", rows), np.zeros(len(rows), int)
                np.maximum.at(latest, group, moments)
                moments = latest[group]
            return self._latest(moments)
        if rule.held_per_class or rule.train_per_class:
            labels = self._labels(rows)
            return random.count_per_class(
                labels, rule.held_per_class, self._train_counts(labels), rng
            )
        stratify = (
            self.dataset.description.task == "classify" if rule.stratify is None else rule.stratify
        )
        strata = self._labels(rows) if stratify else np.zeros(len(rows), int)
        groups = self._distinct("group", rows) if rule.group else None
        if rule.folds:
            folds = self._fold_count(len(rows) if groups is None else groups.max() + 1)
            if stratify:
                self._check_small_classes(strata, folds)
            if groups is None:
                return random.deal_folds(strata, folds, rng)
            return random.deal_groups(strata, groups, folds, rng)
        count = self._count(rule.fraction or rule.rows or 0, len(rows))
        if groups is None:
            return random.hold_some(strata, count, rng)
        return random.hold_groups(strata, groups, count, rng)

    def _error(self, complaint: str) -> InputError:
        return InputError(f"{self.name}: {complaint}")

    def _labels(self, rows: np.ndarray) -> np.ndarray:
        assert self.dataset.target is not None
        return np.asarray(self.dataset.target[rows])

    def _key(self, key: str, rows: np.ndarray) -> np.ndarray:
        named = getattr(self.rule, key)
        return np.asarray(self.dataset.groups(named if key == "group" else [named])[rows])

    def _distinct(self, key: str, rows: np.ndarray) -> np.ndarray:
        values, ranks = np.unique(self._key(key, rows), return_inverse=True)
        if len(values) < 2:
            name = listing(np.ravel(getattr(self.rule, key)))
            raise self._error(
                f"the rows to split have one value of '{name}'. "
                f"`{key}` needs a column with at least two."
            )
        return ranks

    def _count(self, size: float, rows: int) -> int:
        count = int(size) if size >= 1 else min(max(1, int(size * rows + 0.5)), rows - 1)
        if count >= rows:
            raise self._error(
                f"holding out {count:,} of {rows:,} rows leaves none to train on. Hold out fewer."
            )
        return count

    def _latest(self, moments: np.ndarray) -> np.ndarray:
        """The cut moves to the nearest change of value, so that no date is on both sides."""
        values, sizes = np.unique(moments, return_counts=True)
        if len(values) < 2:
            name = self.rule.by or "group"
            raise self._error(f"the rows to split all have the same '{name}'. Use another split.")
        later = len(moments) - sizes.cumsum()[:-1]
        last_trained = values[
            np.abs(later - self._count(self.rule.last or 0, len(moments))).argmin()
        ]
        return np.where(moments > last_trained, 0, TRAINS)

    def _fold_count(self, units: int) -> int:
        folds = self.rule.folds or 0
        if folds > units:
            unit = "groups" if self.rule.group else "rows"
            fact = f"{folds} folds need more than the {units} {unit} there are."
            if not self.rule.allow_small:
                raise self._error(f"{fact} Use fewer.")
            self.cautions.append(f"{fact} So {self.name} has {units} folds.")
        return int(min(folds, units))

    def _check_small_classes(self, labels: np.ndarray, folds: int) -> None:
        sizes, classes = np.bincount(labels), self.dataset.description.classes
        small = [
            f"'{classes[c]}' ({sizes[c]})" for c in np.flatnonzero((sizes > 0) & (sizes < folds))
        ]
        if not small:
            return
        fact = f"classes have fewer rows than the {folds} folds: {listing(small, 5)}."
        if not self.rule.allow_small:
            raise self._error(
                f"some {fact} Use fewer folds, choose `classes`, or add `allow_small: true`."
            )
        self.cautions.append(f"Some {fact} Their {self.name} scores are unreliable.")

    def _train_counts(self, labels: np.ndarray) -> np.ndarray:
        classes = self.dataset.description.classes
        sizes = np.bincount(labels, minlength=len(classes))
        held, asked = self.rule.held_per_class, self.rule.train_per_class or {}
        train = np.maximum(sizes - (held or 0), 1)
        if isinstance(asked, dict):
            for name, count in asked.items():
                train[class_position(name, classes, f"{self.name}.train_per_class")] = count
        else:
            train[:] = asked
        for label in np.flatnonzero((sizes > 0) & (train + (held or 0) > sizes)):
            raise self._error(
                f"class '{classes[label]}' has {sizes[label]} rows to split, and the counts need "
                f"{train[label] + (held or 0)}. Lower them, or choose `classes`."
            )
        if held is None and (train >= sizes).all():
            raise self._error("`train_per_class` leaves no row to hold out. Lower it.")
        return np.asarray(train)
