"""A clustering study in memory."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nearkin.api.arguments import DATA, Arguments
from nearkin.api.progress import Say
from nearkin.api.result import Result
from nearkin.cluster.clustering import ClusterSummary, Profiles, profile_clusters
from nearkin.cluster.scaled import fit_cluster_scaler
from nearkin.cluster.sweep import fit_kmeans
from nearkin.cluster.sweep_tables import ChosenClusters, choose_k
from nearkin.config.resolve import slice_of
from nearkin.config.settings import ClusterScaleSettings, SweepSettings
from nearkin.config.study import ClusterConfig
from nearkin.data.dataset import Dataset
from nearkin.model.clusters import cluster_model


@dataclass(repr=False, eq=False)
class ClusterResult(Result):
    """`summary`, `model`, and the tables of a clustering as data frames."""

    _chosen: ChosenClusters
    _profiles: Profiles

    def _typed_summary(self) -> ClusterSummary:
        return self._profiles.summary

    @cached_property
    def clusters(self) -> Any:
        """Each row's cluster, with the index that it had in the data."""
        return self._frame(self._profiles.tables["clusters"], DATA)

    @cached_property
    def elbow(self) -> Any:
        """The cost and the criteria at each k."""
        return self._frame(self._chosen.tables["elbow"])

    @cached_property
    def centroids(self) -> Any:
        """Each cluster's size and means, in the data's own units."""
        return self._frame(self._profiles.tables["centroids"])

    @cached_property
    def profiles(self) -> Any:
        """How each cluster differs from all rows, column by column."""
        return self._frame(self._profiles.tables["profiles"])

    def _save_stages(self, folder: Path, is_variant: bool) -> None:
        self._chosen.save(folder)
        self._profiles.save(folder)


def cluster_study(
    config: ClusterConfig, dataset: Dataset, arguments: Arguments, say: Say
) -> ClusterResult:
    """`config` is resolved."""
    scaler = fit_cluster_scaler(dataset, slice_of(ClusterScaleSettings, config))
    say("clustering")
    chosen = choose_k(fit_kmeans(dataset, scaler, slice_of(SweepSettings, config)))
    say("describing the clusters")
    profiles = profile_clusters(dataset, scaler, chosen)
    model = cluster_model(dataset, scaler, chosen.centroids)
    return ClusterResult(config, dataset, model, arguments, chosen, profiles)
