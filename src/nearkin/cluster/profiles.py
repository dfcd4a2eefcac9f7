"""What is in each cluster, in the data's own units and words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nearkin.common.tables import by_column
from nearkin.data.prepare.words import stop_list

_BLOCK = 2**20  # values read at a time
_TOP_WORDS = 15
_TOP_LEVELS = 5
_TYPICAL_ROWS = 3
_FRAGMENT = 2  # letters, as in the "ll" of "we'll"
BLANK = "(blank)"


@dataclass(frozen=True)
class Moments:
    """Clusters × columns, and then for all rows. Blanks are left out, not imputed."""

    means: np.ndarray
    deviations: np.ndarray
    overall_mean: np.ndarray
    overall_deviation: np.ndarray

    @property
    def differences(self) -> np.ndarray:
        """How far each cluster's mean is from the overall one, in overall standard deviations."""
        spread = np.where(self.overall_deviation > 0, self.overall_deviation, np.inf)
        return np.asarray((self.means - self.overall_mean) / spread)

    def beside(self, other: "Moments") -> "Moments":
        return Moments(*map(np.hstack, zip(vars(self).values(), vars(other).values(), strict=True)))


class LevelCounts(NamedTuple):
    rows: np.ndarray  # clusters × levels
    levels: list[str]


def moments(
    numbers: np.ndarray,
    labels: np.ndarray,
    k: int,
    left_out: tuple[np.ndarray, np.ndarray] | None = None,
) -> Moments:
    """`left_out` holds the rows and the columns of cells that count as blank."""
    width = numbers.shape[1]
    counts, sums, squares, origins = np.zeros((4, k, width))
    size = max(1, _BLOCK // max(1, width))
    for start in range(0, len(labels), size):
        block, owners = numbers[start : start + size], labels[start : start + size]
        if left_out and (inside := left_out[0] // size == start // size).any():
            block = block.astype(np.float64)
            block[left_out[0][inside] - start, left_out[1][inside]] = np.nan
        ends = np.bincount(owners, minlength=k).cumsum()
        for cluster, rows in enumerate(np.split(np.argsort(owners, kind="stable"), ends[:-1])):
            if len(rows):
                values = block[rows].astype(np.float64)
                if not counts[cluster].all():  # measure from a value of its own, to keep precision
                    origin = np.nan_to_num(np.fmax.reduce(values))
                    origins[cluster] = np.where(counts[cluster] > 0, origins[cluster], origin)
                values -= origins[cluster]
                blank = np.isnan(values)
                values[blank] = 0
                counts[cluster] += len(rows) - (blank.sum(axis=0) if blank.any() else 0)
                sums[cluster] += np.einsum("ij->j", values)
                squares[cluster] += np.einsum("ij,ij->j", values, values)
    with np.errstate(invalid="ignore"):  # a column may be blank in a whole cluster
        means = origins + sums / counts
        variances = np.maximum(squares / counts - np.square(sums / counts), 0)
        shares = counts / counts.sum(axis=0)
    reference = np.fmax.reduce(means)  # so that a constant column's deviation is exactly 0
    overall = reference + np.nansum(shares * (means - reference), axis=0)
    spread = np.nansum(shares * (variances + np.square(means - overall)), axis=0)
    return Moments(means, np.sqrt(variances), overall, np.sqrt(spread))


def profile_table(found: Moments, names: Sequence[str]) -> dict[str, Any]:
    k = len(found.means)
    return {
        "cluster": np.arange(k).repeat(len(names)),
        "feature": list(names) * k,
        "mean": found.means.ravel(),
        "std": found.deviations.ravel(),
        "overall_mean": np.tile(found.overall_mean, k),
        "difference": found.differences.ravel(),
    }


def centroid_table(found: Moments, names: Sequence[str], sizes: np.ndarray) -> dict[str, Any]:
    return with_columns({"cluster": np.arange(len(sizes)), "size": sizes}, names, found.means.T)


def with_columns(
    table: dict[str, Any], names: Sequence[str], columns: Iterable[Any]
) -> dict[str, Any]:
    """The table and a user's columns. A name that is taken gets a trailing underscore."""
    table = dict(table)
    for name, column in zip(names, columns, strict=True):
        while name in table:
            name += "_"
        table[name] = column
    return table


def separation_shares(centroids: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each column's share of the variance between the clusters, as k-means saw the columns."""
    offsets = centroids - np.average(centroids, axis=0, weights=sizes)
    between = (np.square(offsets) * sizes[:, None]).sum(axis=0)
    return np.asarray(between / (between.sum() or 1))


def count_levels(
    codes: np.ndarray, levels: Sequence[str], labels: np.ndarray, k: int
) -> LevelCounts:
    """A blank is a level of its own, and comes last."""
    width = len(levels) + 1
    cells = labels.astype(np.int64) * width + np.where(codes < 0, len(levels), codes)
    return LevelCounts(np.bincount(cells, minlength=k * width).reshape(k, width), [*levels, BLANK])


def category_table(columns: Mapping[str, LevelCounts]) -> dict[str, Any]:
    """The commonest levels of each column in each cluster."""
    records = []
    for name, (table, levels) in columns.items():
        overall = table.sum(axis=0) / table.sum()
        for cluster, counts in enumerate(table):
            commonest = np.argsort(-counts, kind="stable")[:_TOP_LEVELS]
            for level in commonest[counts[commonest] > 0]:
                share = counts[level] / counts.sum()
                records.append((cluster, name, levels[level], counts[level], share, overall[level]))
    return table_of(("cluster", "column", "level", "rows", "share", "overall_share"), records)


def _are_telling(words: Sequence[str]) -> np.ndarray:
    """Stop words, numbers and fragments name no topic."""
    stop = stop_list("english")
    return ~np.array(
        [w in stop or w.isdigit() or (w.isascii() and len(w) <= _FRAGMENT) for w in words], bool
    )


def word_table(
    centroids: np.ndarray,
    sizes: np.ndarray,
    words: Sequence[str],
    documents: np.ndarray,
    is_text: bool = False,
) -> dict[str, Any]:
    """The words that weigh most in each centroid beyond what they weigh in the others.

    `documents` counts the rows that use each word. One that most use, like "the", says little.
    """
    total, records = (centroids * sizes[:, None]).sum(axis=0), []
    rarity = np.log((1 + sizes.sum()) / np.maximum(documents, 1))
    if is_text and (telling := _are_telling(words)).any():
        rarity *= telling
    for cluster, (weights, size) in enumerate(zip(centroids, sizes, strict=True)):
        scores = rarity * (weights - (total - size * weights) / max(sizes.sum() - size, 1))
        for rank, word in enumerate(np.argsort(-scores, kind="stable")[:_TOP_WORDS], 1):
            if scores[word] > 0:
                records.append((cluster, rank, str(words[word]), weights[word], scores[word]))
    return table_of(("cluster", "rank", "word", "weight", "score"), records)


def table_of(names: Sequence[str], records: Sequence[Sequence[Any]]) -> dict[str, Any]:
    empty: dict[str, Any] = {name: [] for name in names}
    return empty | by_column([dict(zip(names, record, strict=True)) for record in records])


def typical_rows(labels: np.ndarray, near: np.ndarray, k: int) -> np.ndarray:
    """The rows nearest each centroid, cluster by cluster."""
    chosen = []
    for cluster in range(k):
        rows = np.flatnonzero(labels == cluster)
        distances, last = near[rows], min(_TYPICAL_ROWS, len(rows)) - 1
        rows = rows[distances <= np.partition(distances, last)[last]]
        chosen.append(rows[np.argsort(near[rows], kind="stable")[: last + 1]])
    return np.concatenate(chosen)


def adjusted_rand_index(one: np.ndarray, other: np.ndarray) -> float:
    """How alike two labellings group the rows: 1 if the same, and about 0 by chance."""

    def pairs(labels: np.ndarray) -> int:
        return sum(n * (n - 1) // 2 for n in np.unique(labels, return_counts=True)[1].tolist())

    both = pairs(one.astype(np.int64) * (int(other.max(initial=0)) + 1) + other)
    in_one, in_other, every = pairs(one), pairs(other), len(one) * (len(one) - 1) // 2
    if both == in_one == in_other:
        return 1.0
    chance = in_one * in_other / every
    return (both - chance) / ((in_one + in_other) / 2 - chance)
