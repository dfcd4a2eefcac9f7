"""A study's rows with their clusters, and every table and sentence that describes them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from nearkin.cluster import profiles, traits
from nearkin.cluster.prepared import Strays, log_knees
from nearkin.cluster.projection import principal_plane, rows_to_draw
from nearkin.cluster.scaled import category_columns, scaled_rows
from nearkin.cluster.stability import stabilities, trust
from nearkin.cluster.sweep_tables import ChoiceRecord, ChosenClusters
from nearkin.common.files import write_json
from nearkin.common.tables import Columns, write_tables
from nearkin.common.threads import thread_count
from nearkin.common.words import joined
from nearkin.data.dataset import Dataset
from nearkin.engine.kmeans.lloyd import cluster_sizes
from nearkin.engine.kmeans.points import as_points
from nearkin.methods.scalers.scaler import Scaler

_DECIDES = 0.9  # the share of the separation from which one column decides everything
_MOST_COLUMNS_SHOWN = 50  # of a typical row
_CHOICE_IN_SUMMARY = ("basis", "kind", "runner_up", "criteria", "reason", "agreement")


class ClusterSummary(TypedDict):
    task: str
    rows: int
    features: list[str] | int
    best: dict[str, object]
    scores: dict[str, float]
    verdict: str
    headline: str
    choice: dict[str, object]
    clusters: list[dict[str, object]]
    spherical: bool
    nameless: bool  # whether the columns are only numbered, as an embedding's are
    log_scaled: list[str]
    clipped: int  # stray values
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
        "traits": traits.trait_table(found.number_traits + found.level_traits, found.k),
        "categories": profiles.category_table(found.level_counts),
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
        self.columns = scaler.encoder.column_names(dataset.description, dataset.vocabulary)
        self.strays, self.knees = (
            Strays.of(dataset.features, scaler),
            log_knees(scaler, len(self.numeric)),
        )
        self.is_nameless = traits.are_nameless(self.numeric) or bool(dataset.description.image)
        self.profiled = self.numeric + dataset.description.described_numbers
        cells = self.strays.rows, self.strays.columns
        self.moments = profiles.moments(dataset.features.numbers, self.labels, self.k, cells)
        if dataset.described is not None:
            described = profiles.moments(dataset.described, self.labels, self.k)
            self.moments = self.moments.beside(described)

    def cluster_table(self) -> Columns:
        return self.dataset.identify() | {"cluster": self.labels}

    def centroid_table(self) -> Columns:
        return profiles.centroid_table(self.moments, self.profiled, self.sizes)

    def profile_table(self) -> Columns:
        return profiles.profile_table(self.moments, self.profiled)

    @cached_property
    def level_counts(self) -> dict[str, profiles.LevelCounts]:
        description, codes = self.dataset.description, self.dataset.features.categories
        columns = {
            name: (codes[:, position], levels)
            for position, (name, levels) in enumerate(description.levels.items())
        }
        if self.dataset.target is not None:
            columns[description.target or "target"] = self.dataset.target, description.classes
        return {name: profiles.count_levels(*c, self.labels, self.k) for name, c in columns.items()}

    @cached_property
    def level_traits(self) -> list[traits.Trait]:
        return traits.level_traits(
            {n: self.level_counts[n] for n in self.dataset.description.levels}
        )

    @cached_property
    def target_traits(self) -> list[traits.Trait]:
        levels = self.dataset.description.levels
        return traits.level_traits({n: c for n, c in self.level_counts.items() if n not in levels})

    @cached_property
    def number_traits(self) -> list[traits.Trait]:
        found = traits.mean_traits(self.moments, self.profiled)
        if self.knees.any():
            rows = traits.rows_for_medians(self.labels, self.k)
            values, labels = (
                self.strays.blanked(self.dataset.features.numbers, rows),
                self.labels[rows],
            )
            for i in np.flatnonzero(self.knees):
                name, knee = self.numeric[i], self.knees[i]
                found[i] = traits.amount_trait(name, values[:, i], knee, labels, self.k)
        return found

    @cached_property
    def word_table(self) -> Columns:
        documents = self.points.matrix.count_nonzero(axis=0) if self.is_sparse else np.empty(0)
        centroids, is_text = (
            self.centroids[:, : len(documents)],
            bool(self.dataset.description.text),
        )
        return profiles.word_table(centroids, self.sizes, self.columns, documents, is_text)

    @cached_property
    def typical_rows(self) -> np.ndarray:
        near = np.where(self.points.filled, self.near, np.inf) if self.is_sparse else self.near
        return profiles.typical_rows(self.labels, near, self.k)

    def typical_table(self) -> Columns:
        dataset, rows = self.dataset, self.typical_rows
        values: Columns = {}
        if len(self.numeric) <= _MOST_COLUMNS_SHOWN:
            values |= dict(zip(self.numeric, dataset.features.numbers[rows].T, strict=True))
        if dataset.described is not None:
            names = dataset.description.described_numbers
            values |= dict(zip(names, dataset.described[rows].T, strict=True))
        codes = dataset.features.categories[rows].T[:_MOST_COLUMNS_SHOWN]
        for (name, levels), column in zip(dataset.description.levels.items(), codes, strict=False):
            values[name] = np.array([*levels, ""], object)[column]
        if dataset.excerpts is not None:
            values["text"] = np.char.decode(dataset.excerpts[rows], "utf-8")
        table = {"cluster": self.labels[rows], **dataset.identify(rows)}
        return profiles.with_columns(table, list(values), list(values.values()))

    @cached_property
    def projection(self) -> tuple[Columns, list[str]]:
        """Sampled rows on a plane, and its axes' names. One or two columns keep their units."""
        rows = rows_to_draw(self.labels, self.k)
        if self.is_sparse or len(self.numeric) > 2 or self.scaler.encoder.indicators:
            sample = self.points.matrix[rows] if self.is_sparse else self.points.take(rows)
            plane, shares = principal_plane(sample)
            axes = [
                f"Principal axis {i} ({s:.0%} of the variance)" for i, s in enumerate(shares, 1)
            ]
        else:
            numbers = self.strays.blanked(self.dataset.features.numbers, rows)
            plane = np.column_stack([numbers, self.dataset.row[rows]])
            axes = [*self.numeric, "Row"][:2]
        table = {"row": self.dataset.row[rows], "cluster": self.labels[rows]}
        return table | {"x": plane[:, 0].astype(float), "y": plane[:, 1].astype(float)}, axes

    def in_words(self, cluster: int) -> str:
        """What a cluster is like, as sentences."""
        named = self.number_traits[len(self.numeric) * self.is_nameless :]
        sentences = traits.words_in_words(self.word_table, cluster)
        sentences += traits.numbers_in_words(named, cluster)
        sentences += traits.levels_in_words([self.level_traits, self.target_traits], cluster)
        if self.is_nameless:
            rows = self.dataset.row[self.typical_rows[self.labels[self.typical_rows] == cluster]]
            typical = "rows are" if len(rows) > 1 else "row is"
            sentences.append(f"Its most typical {typical} {joined([*map(str, rows)])}.")
        return " ".join(sentences) or "It is much like all the rows."

    def cautions(self) -> list[str]:
        found = self.strays.cautions(self.dataset)
        shares = profiles.separation_shares(self.centroids, self.sizes)
        description, names = self.dataset.description, self.columns
        if categories := category_columns(self.scaler, len(self.numeric)):
            shaping = [
                name for name in description.levels if name not in description.only_described
            ]
            names = self.numeric + shaping
            shares = np.append(shares[: len(self.numeric)], [shares[c].sum() for c in categories])
        if self.k > 1 and len(shares) > 1 and shares.max() >= _DECIDES:
            is_raw = self.scaler.name == "none" and shares.argmax() < len(self.numeric)
            found.append(
                f"One column decides the clusters: {names[shares.argmax()]} makes "
                f"{shares.max():.0%} of the separation between them."
                + " Its units may be why: try `scaler: standard`."
                * int(is_raw)
            )
        if self.is_sparse and (empty := int((~self.points.filled).sum())):
            found.append(f"Rows with no words or values ({empty:,}) were put in cluster 0.")
        return found

    def summary(self, choice: ChoiceRecord) -> ClusterSummary:
        description, target = self.dataset.description, self.dataset.target
        scores, stability = dict(choice["scores"]), stabilities(self.points, self.labels, self.k)
        if target is not None:
            known = target >= 0
            scores["adjusted_rand_index"] = profiles.adjusted_rand_index(
                self.labels[known], target[known]
            )
        return {
            "task": "cluster",
            "rows": description.rows,
            "features": description.features,
            "best": {"k": choice["k"], "scaler": self.scaler.name},
            "scores": scores,
            "verdict": choice["verdict"],
            "headline": choice["headline"],
            "choice": {key: value for key, value in choice.items() if key in _CHOICE_IN_SUMMARY},
            "clusters": [
                {
                    "cluster": cluster,
                    "size": size,
                    "share": size / len(self.labels),
                    "traits": self.in_words(cluster),
                    "stability": float(stability[cluster]),
                    "trust": trust(stability[cluster]),
                }
                for cluster, size in enumerate(self.sizes.tolist())
            ],
            "spherical": self.is_sparse,
            "nameless": self.is_nameless,
            "log_scaled": [self.numeric[column] for column in np.flatnonzero(self.knees)],
            "clipped": len(self.strays.rows),
            "projection_axes": self.projection[1],
            "cautions": description.cautions + choice["cautions"] + self.cautions(),
        }
