"""A study's rows with their clusters, and every table and sentence that describes them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from nearkin.cluster import profiles
from nearkin.cluster.explanation import joined
from nearkin.cluster.projection import principal_plane, rows_to_draw
from nearkin.cluster.scaled import scaled_rows
from nearkin.cluster.sweep_tables import ChoiceRecord, ChosenClusters
from nearkin.common.files import write_json
from nearkin.common.tables import Columns, write_tables
from nearkin.common.threads import thread_count
from nearkin.data.dataset import Dataset
from nearkin.engine.kmeans.lloyd import cluster_sizes
from nearkin.engine.kmeans.points import as_points
from nearkin.methods.scalers.scaler import Scaler

_SLIGHT, _NOTABLE = 0.25, 0.5  # standard deviations from the overall mean
_NOTABLE_SHARE = 0.2  # above a level's share of all rows
_TRAITS, _WORDS = 3, 6  # named for each cluster
_DECIDES = 0.9  # the share of the separation from which one column decides everything
_MOST_COLUMNS_SHOWN = 50  # of a typical row
_CHOICE_IN_SUMMARY = ("basis", "kind", "criteria", "reason", "agreement")


class ClusterSummary(TypedDict):
    task: str
    rows: int
    features: list[str] | int
    best: dict[str, object]
    scores: dict[str, float]
    headline: str
    choice: dict[str, object]
    clusters: list[dict[str, object]]
    spherical: bool
    projection_axes: list[str]
    cautions: list[str]


@dataclass(frozen=True)
class Profiles:
    summary: ClusterSummary
    tables: dict[str, Columns]  # by file stem

    def save(self, folder: Path) -> None:
        write_tables(folder, self.tables)
        write_json(folder / "summary.json", self.summary)


def profile_clusters(dataset: Dataset, scaler: Scaler, chosen: ChosenClusters) -> Profiles:
    found = Clustering(dataset, scaler, chosen.centroids)
    tables = {
        "clusters": found.cluster_table(),
        "centroids": found.centroid_table(),
        "profiles": found.profile_table(),
        "categories": found.category_table,
        "top_words": found.word_table,
        "typical_rows": found.typical_table(),
        "projection": found.projection[0],
    }
    return Profiles(found.summary(chosen.record), tables)


class Clustering:
    def __init__(self, dataset: Dataset, scaler: Scaler, centroids: np.ndarray) -> None:
        self.dataset, self.scaler, self.centroids = dataset, scaler, centroids
        self.k, self.numeric = len(centroids), dataset.description.numeric
        self.is_sparse = dataset.features.counts is not None
        self.points: Any = as_points(scaled_rows(dataset, scaler, streamed=True), streamed=True)
        self.labels, self.near, _ = self.points.assign(centroids, thread_count())
        self.sizes = cluster_sizes(self.labels, self.k)
        self.moments = profiles.moments(dataset.features.numbers, self.labels, self.k)
        self.columns = scaler.encoder.column_names(dataset.description, dataset.vocabulary)

    def cluster_table(self) -> Columns:
        return self.dataset.identify() | {"cluster": self.labels}

    def centroid_table(self) -> Columns:
        return profiles.centroid_table(self.moments, self.numeric, self.sizes)

    def profile_table(self) -> Columns:
        return profiles.profile_table(self.moments, self.numeric)

    @cached_property
    def category_table(self) -> Columns:
        description, codes = self.dataset.description, self.dataset.features.categories
        columns = {
            name: (codes[:, position], levels)
            for position, (name, levels) in enumerate(description.levels.items())
        }
        if self.dataset.target is not None:
            columns[description.target or "target"] = self.dataset.target, description.classes
        return profiles.category_table(columns, self.labels, self.k)

    @cached_property
    def word_table(self) -> Columns:
        documents = self.points.matrix.count_nonzero(axis=0) if self.is_sparse else np.empty(0)
        centroids = self.centroids[:, : len(documents)]
        return profiles.word_table(centroids, self.sizes, self.columns, documents)

    def typical_table(self) -> Columns:
        near = np.where(self.points.filled, self.near, np.inf) if self.is_sparse else self.near
        rows = profiles.typical_rows(self.labels, near, self.k)
        table = {"cluster": self.labels[rows], **self.dataset.identify(rows)}
        if len(self.numeric) <= _MOST_COLUMNS_SHOWN:
            values = self.dataset.features.numbers[rows].T
            table = profiles.with_columns(table, self.numeric, values)
        return table

    @cached_property
    def projection(self) -> tuple[Columns, list[str]]:
        """Sampled rows on a plane, and its axes' names. One or two columns keep their units."""
        rows = rows_to_draw(self.labels, self.k)
        if self.is_sparse or len(self.numeric) > 2:
            sample = self.points.matrix[rows] if self.is_sparse else self.points.take(rows)
            plane, shares = principal_plane(sample)
            axes = [
                f"Principal axis {i} ({s:.0%} of the variance)" for i, s in enumerate(shares, 1)
            ]
        else:
            plane = np.column_stack([self.dataset.features.numbers[rows], self.dataset.row[rows]])
            axes = [*self.numeric, "Row"][:2]
        table = {"row": self.dataset.row[rows], "cluster": self.labels[rows]}
        return table | {"x": plane[:, 0].astype(float), "y": plane[:, 1].astype(float)}, axes

    def traits(self, cluster: int) -> str:
        """What sets a cluster apart, as a phrase."""
        if self.is_sparse:
            words = zip(self.word_table["cluster"], self.word_table["word"], strict=True)
            return ", ".join([word for owner, word in words if owner == cluster][:_WORDS])
        differences, means = np.nan_to_num(self.moments.differences[cluster]), self.moments.means
        phrases = [
            f"{'slightly ' * int(abs(differences[i]) < _NOTABLE)}"
            f"{'high' if differences[i] > 0 else 'low'} {self.numeric[i]} "
            f"({_rounded(means[cluster, i], self.moments.overall_deviation[i])})"
            for i in np.argsort(-np.abs(differences), kind="stable")[:_TRAITS]
            if abs(differences[i]) >= _SLIGHT
        ]
        levels = [
            f"{column} is {level} in {share:.0%}"
            for owner, column, level, _, share, overall in zip(
                *self.category_table.values(), strict=True
            )
            if owner == cluster and share >= max(0.5, overall + _NOTABLE_SHARE)
        ]
        return "; ".join([joined(phrases) or "near the average in every column", *levels[:_TRAITS]])

    def cautions(self) -> list[str]:
        found = []
        shares = profiles.separation_shares(self.centroids, self.sizes)
        if self.k > 1 and len(shares) > 1 and shares.max() >= _DECIDES:
            remedy = " Its units may be why: try `scaler: standard`." * (self.scaler.name == "none")
            found.append(
                f"One column decides the clusters: {self.columns[shares.argmax()]} makes "
                f"{shares.max():.0%} of the separation between them.{remedy}"
            )
        if self.is_sparse and (empty := int((~self.points.filled).sum())):
            found.append(f"Rows with no words or values ({empty:,}) were put in cluster 0.")
        return found

    def summary(self, choice: ChoiceRecord) -> ClusterSummary:
        description, target = self.dataset.description, self.dataset.target
        features, scores = description.features, dict(choice["scores"])
        if isinstance(features, list):  # categories are profiled, not clustered on
            features = [name for name in features if name not in description.levels]
        if target is not None:
            known = target >= 0
            scores["adjusted_rand_index"] = profiles.adjusted_rand_index(
                self.labels[known], target[known]
            )
        return {
            "task": "cluster",
            "rows": description.rows,
            "features": features,
            "best": {"k": choice["k"], "scaler": self.scaler.name},
            "scores": scores,
            "headline": self._headline(choice),
            "choice": {key: value for key, value in choice.items() if key in _CHOICE_IN_SUMMARY},
            "clusters": [
                {
                    "cluster": cluster,
                    "size": size,
                    "share": size / len(self.labels),
                    "traits": self.traits(cluster),
                }
                for cluster, size in enumerate(self.sizes.tolist())
            ],
            "spherical": self.is_sparse,
            "projection_axes": self.projection[1],
            "cautions": description.cautions + choice["cautions"] + self.cautions(),
        }

    def _headline(self, choice: ChoiceRecord) -> str:
        rows = f"The {len(self.labels):,} rows"
        if choice["basis"] == "fixed":
            return f"{rows} were divided into {self.k} cluster{'s' * (self.k > 1)}, as asked."
        if choice["k"] == 1:
            segments = f" Their best segmentation by silhouette has {self.k} segments."
            return f"{rows} have no clear clusters.{segments * (self.k > 1)}"
        kind = "overlapping" if choice["basis"] == "overlapping" else "distinct"
        return f"{rows} fall into {self.k} {kind} clusters."


def _rounded(value: float, spread: float) -> str:
    """To about a hundredth of the column's spread."""
    decimals = 1 - int(np.floor(np.log10(spread)))
    commas = "," if abs(value) >= 10_000 else ""  # a year has none
    return f"{value:{commas}.{max(decimals, 0)}f}" if decimals < 7 else f"{value:.3g}"
