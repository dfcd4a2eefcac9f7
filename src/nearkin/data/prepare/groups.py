"""Finding the columns that mark related rows, such as the visits of one patient.

A column marks groups when its rows are near-copies of each other and share their target. A real
predictor also shares the target, but its rows differ in the other columns.
"""

from dataclasses import dataclass

import numpy as np

from nearkin.data.dataset import linked_groups
from nearkin.data.prepare.evidence import explained
from nearkin.data.prepare.kinds import Kind
from nearkin.data.prepare.survey import Survey

_FEWEST_GROUPS, _FEW_GROUPS = 3, 10
_FEWEST_REPEATS = 8


@dataclass(frozen=True)
class Likeness:
    """What the rows with the same value have in common."""

    groups: int
    features: float  # the share of the other features' variance that the value explains
    target: float  # the same for the target
    fixes_target: bool  # the target hardly ever differs between them

    @property
    def marks_groups(self) -> bool:
        # A few wide categories, such as species, explain much of every column. They must explain
        # nearly all of it to count as groups.
        if self.groups < _FEW_GROUPS:
            least = 0.75 if self.fixes_target and self.groups > _FEWEST_GROUPS else 0.9
            return self.target >= 0.5 and self.features >= least
        return self.features >= (0.2 if self.fixes_target else 0.75)


def fixes_target(codes: np.ndarray, target: np.ndarray) -> bool:
    order = np.argsort(codes, kind="stable")
    differs = (np.diff(target[order]) != 0)[np.diff(codes[order]) == 0]
    by_chance = 1 - np.square(np.unique(target, return_counts=True)[1] / len(target)).sum()
    return bool(len(differs) and differs.mean() <= 0.1 * by_chance)


def _likeness(survey: Survey, name: str, codes: np.ndarray, rows: np.ndarray) -> Likeness | None:
    """None if these rows show that the column marks no groups."""
    rows = rows[codes[rows] >= 0]
    codes = codes[rows]
    sizes = np.unique(codes, return_counts=True)[1]
    groups, repeats = len(sizes), len(rows) - len(sizes)
    if groups < max(_FEWEST_GROUPS, survey.classes + 1) or repeats < _FEWEST_REPEATS:
        return None
    is_measure = survey.roles.guesses[name].kind is Kind.NUMBER
    if is_measure and len(survey.table) == len(survey.rows) and repeats < len(rows) / 4:
        return None  # an amount repeats now and then because a whole row does
    target = explained(codes, survey.target_axes[rows])
    if target.size < 0.25 or not target.is_real:
        return None
    axes = survey.features(besides=name)[rows]
    if survey.classes:  # rows of one class are alike anyway, so only what goes beyond that counts
        for label in np.unique(survey.target[rows]):
            axes[survey.target[rows] == label] -= axes[survey.target[rows] == label].mean(axis=0)
    features = explained(codes, axes)
    if not features.is_real:
        return None
    alike = min(features.size, _against_next_value(codes, axes)) if is_measure else features.size
    return Likeness(groups, alike, target.size, fixes_target(codes, survey.target[rows]))


def _against_next_value(codes: np.ndarray, axes: np.ndarray) -> float:
    """Cars of 90 horsepower are alike, but no more so than those of 90 and 91. Patients are."""
    order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
    gaps, is_same = np.square(np.diff(axes[order], axis=0)).sum(axis=1), np.diff(codes[order]) == 0
    sizes = np.bincount(codes)
    # Each change of value counts for the rows beside it, or rare extremes would decide.
    weights = np.minimum(sizes[codes[order]][1:], sizes[codes[order]][:-1])[~is_same]
    return float(1 - gaps[is_same].mean() / (np.average(gaps[~is_same], weights=weights) or np.nan))


def _may_be_labels(survey: Survey, name: str) -> bool:
    guess = survey.roles.guesses[name]
    if guess.kind is Kind.NUMBER:
        return not np.nan_to_num(survey.column(name).numbers() % 1).any()
    return guess.kind in (Kind.CATEGORY, Kind.IDENTIFIER, Kind.NAMES, Kind.DATE)


def own_groups(codes: np.ndarray) -> np.ndarray:
    """A row with a blank is a group of its own."""
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def find_groups(survey: Survey) -> tuple[list[str], np.ndarray]:
    """The columns that mark groups, and each sampled row's group under them all."""
    groups = everyone = np.arange(len(survey.rows))
    candidates = []
    for name in survey.roles.guesses:
        if _may_be_labels(survey, name):
            codes = survey.levels(name)
            if (found := _likeness(survey, name, codes, everyone)) and found.marks_groups:
                is_measure = survey.roles.guesses[name].kind in (Kind.NUMBER, Kind.DATE)
                candidates.append((is_measure, -found.features, name, codes))
    names: list[str] = []
    for *_, name, codes in sorted(candidates, key=lambda candidate: candidate[:2]):
        if names:
            # A patient's age also has alike rows. It counts only if the patients are alike too.
            one_of_each = np.unique(groups, return_index=True)[1]
            found = _likeness(survey, name, codes, one_of_each)
            if not (found and found.marks_groups):
                continue
        linked = linked_groups([groups, own_groups(codes)])
        if linked.max() + 1 >= _FEWEST_GROUPS:
            names, groups = [*names, name], linked
    return names, groups
