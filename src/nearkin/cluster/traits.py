"""What sets each cluster apart: as a table to draw, and as sentences."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nearkin.cluster import profiles
from nearkin.common.tables import Columns
from nearkin.common.words import joined

_SLIGHT, _NOTABLE, _STRONG = 0.25, 0.5, 1.5  # standard deviations from all rows
_NOTABLE_SHARE = 0.2  # above a level's share of all rows
_NAMED, _NAMED_LEVELS, _WORDS, _DRAWN = 4, 3, 6, 14
_ROWS_FOR_MEDIAN = 100_000
_MANY_COLUMNS = 32


@dataclass(frozen=True)
class Trait:
    """One number column, or one level of a category, in each cluster."""

    column: str
    measure: str  # mean, median or share
    typical: np.ndarray
    overall: float
    differences: np.ndarray  # from all rows, in standard deviations
    spread: float = 1  # a difference that matters, which sets the digits shown
    level: str = ""

    @property
    def name(self) -> str:
        return f"{self.column}: {self.level}" if self.measure == "share" else self.column


def are_nameless(columns: Sequence[str]) -> bool:
    """Whether the columns are only numbered, as an embedding's are, so that names say nothing."""
    return len(columns) >= _MANY_COLUMNS and len({re.sub(r"\d+", "", c) for c in columns}) == 1


def mean_traits(found: profiles.Moments, names: Sequence[str]) -> list[Trait]:
    parts = found.means.T, found.overall_mean, found.differences.T, found.overall_deviation
    return [Trait(name, "mean", *part) for name, *part in zip(names, *parts, strict=True)]


def rows_for_medians(labels: np.ndarray, k: int) -> np.ndarray:
    """Evenly spaced rows, and one of each cluster."""
    spaced = np.arange(0, len(labels), 1 + len(labels) // _ROWS_FOR_MEDIAN)
    return np.union1d(spaced, [(labels == cluster).argmax() for cluster in range(k)])


def amount_trait(name: str, values: np.ndarray, knee: float, labels: np.ndarray, k: int) -> Trait:
    """A few large amounts sway a mean, so amounts are compared by medians, on their log scale."""
    values, labels = values[~np.isnan(values)], labels[~np.isnan(values)]
    members = (values[labels == cluster] for cluster in range(k))
    medians = np.array([np.median(own) if len(own) else np.nan for own in members])
    overall, deviation = float(np.median(values)), np.arcsinh(values / knee).std() or np.inf
    differences = (np.arcsinh(medians / knee) - np.arcsinh(overall / knee)) / deviation
    return Trait(name, "median", medians, overall, differences, max(abs(overall), knee))


def level_traits(counts: Mapping[str, profiles.LevelCounts]) -> list[Trait]:
    """The levels that are the commonest in some cluster."""
    found = []
    for column, (table, levels) in counts.items():
        for level in np.unique(table.argmax(axis=1)):
            shares, overall = (
                table[:, level] / table.sum(axis=1),
                table[:, level].sum() / table.sum(),
            )
            differences = (shares - overall) / (np.sqrt(overall * (1 - overall)) or 1)
            found.append(Trait(column, "share", shares, overall, differences, level=levels[level]))
    return found


def trait_table(traits: Sequence[Trait], k: int) -> Columns:
    """The traits that differ most, cluster by cluster."""
    drawn: list[Trait] = []
    for trait in sorted(traits, key=lambda trait: -np.nansum(np.abs(trait.differences))):
        # Of a category with two levels, the second only mirrors the first.
        if len(drawn) < _DRAWN and not any(
            other.column == trait.column and np.isclose(other.overall + trait.overall, 1)
            for other in drawn
        ):
            drawn.append(trait)
    records = [
        (cluster, t.name, t.measure, t.typical[cluster], t.overall, t.differences[cluster])
        for cluster in range(k)
        for t in drawn
    ]
    names = "cluster", "feature", "measure", "typical", "overall", "difference"
    return profiles.table_of(names, records)


def _rounded(value: float, spread: float) -> str:
    """To about a hundredth of the column's spread."""
    decimals = 1 - int(np.floor(np.log10(spread)))
    commas = "," if abs(value) >= 10_000 else ""  # a year has none
    return f"{value:z{commas}.{max(decimals, 0)}f}" if decimals < 7 else f"{value:.3g}"


def _standing(trait: Trait, cluster: int) -> str:
    size, value = abs(trait.differences[cluster]), _rounded(trait.typical[cluster], trait.spread)
    value = f"{'median' if trait.measure == 'median' else 'average'} {value}"
    if size < _SLIGHT:
        return f"{trait.column} is middling ({value})"
    degree = "a little " if size < _NOTABLE else "very " if size >= _STRONG else ""
    side = "high" if trait.differences[cluster] > 0 else "low"
    overall = _rounded(trait.overall, trait.spread)
    return f"{trait.column} is {degree}{side} ({value}, against {overall} overall)"


def numbers_in_words(traits: Sequence[Trait], cluster: int) -> list[str]:
    """The columns that stand out most, and how many of the rest are middling."""
    known = [t for t in traits if t.spread > 0 and not np.isnan(t.typical[cluster])]
    known.sort(key=lambda trait: -abs(trait.differences[cluster]))
    named = known if len(known) <= _NAMED + 1 else known[: _NAMED - 1]
    if not named:
        return []
    sentences = [f"Here {joined([_standing(trait, cluster) for trait in named])}."]
    rest = known[len(named) :]
    middling = [trait.column for trait in rest if abs(trait.differences[cluster]) < _SLIGHT]
    if rest and len(middling) == len(rest):
        sentences.append(f"The other {len(rest):,} number columns are middling.")
    elif len(middling) > _NAMED:
        sentences.append(
            f"Of the other {len(rest):,} number columns, {len(middling):,} are middling."
        )
    elif middling:
        sentences.append(f"It is middling in {joined(middling)}.")
    return sentences


def levels_in_words(kinds: Sequence[Sequence[Trait]], cluster: int) -> list[str]:
    """Of each kind, the levels that most of the cluster has, far more often than all rows do."""
    clauses = []
    for traits in kinds:
        common = [t for t in traits if t.typical[cluster] >= max(0.5, t.overall + _NOTABLE_SHARE)]
        common.sort(key=lambda trait: trait.overall - trait.typical[cluster])
        clauses += [
            f"{t.column} is {'blank' if t.level == profiles.BLANK else t.level} in "
            f"{t.typical[cluster]:.0%} ({t.overall:.0%} overall)"
            for t in common[:_NAMED_LEVELS]
        ]
    return [f"Among its rows, {joined(clauses)}."] if clauses else []


def words_in_words(table: Columns, cluster: int) -> list[str]:
    words = [w for c, w in zip(table["cluster"], table["word"], strict=True) if c == cluster]
    return [f"It is marked by: {', '.join(words[:_WORDS])}."] if words else []
