"""k-means as scikit-learn's clusterer."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin

from nearkin.cluster.scaled import fit_cluster_scaler, scaled_rows
from nearkin.cluster.sweep import fit_kmeans
from nearkin.cluster.sweep_tables import choose_k
from nearkin.config.resolve import slice_of
from nearkin.config.settings import ClusterScaleSettings, SweepSettings
from nearkin.data.prepare.given import is_frame
from nearkin.engine.kmeans.fit import kmeans
from nearkin.engine.kmeans.points import as_points
from nearkin.engine.kmeans.steps import assign
from nearkin.estimators.base import Estimator
from nearkin.model.clusters import cluster_model


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator):
    """k-means that chooses k itself. docs/python.md describes every parameter.

    `k` takes one number, which fixes it, or a list to choose from. Whatever is None is as in a
    study. `cluster_centers_`, `inertia_` and `transform` are in the scaled space.
    """

    def __init__(
        self,
        k: Any = None,
        *,
        scaler: str | None = None,
        algorithm: str | None = None,
        init: str | None = None,
        restarts: int | None = None,
        iterations: int | None = None,
        refine: bool | None = None,
        batch_size: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.k, self.scaler, self.algorithm, self.init = k, scaler, algorithm, init
        self.restarts, self.iterations, self.refine = restarts, iterations, refine
        self.batch_size, self.seed = batch_size, seed

    def fit(self, X: Any, y: Any = None) -> Self:
        rows, settings = self._checked(X, reset=True), self.get_params() | {"task": "cluster"}
        if np.isscalar(self.k) and self.scaler and is_frame(rows):  # as in scikit-learn
            settings["numeric"] = list(map(str, rows.select_dtypes("number")))
        config, dataset = self._load(rows, None, settings)
        scaler = fit_cluster_scaler(dataset, slice_of(ClusterScaleSettings, config))
        sweep = slice_of(SweepSettings, config)
        scaled = scaled_rows(dataset, scaler, sweep.method.algorithm == "minibatch")
        if len(sweep.k) == 1:
            fit = kmeans(scaled, sweep.k[0], **vars(sweep.method))
            self.cluster_centers_, self.labels_, self.inertia_ = (
                fit.centroids,
                fit.labels,
                fit.inertia,
            )
        else:
            self.cluster_centers_ = choose_k(fit_kmeans(dataset, scaler, sweep)).centroids
            self.labels_, squared = assign(scaled, self.cluster_centers_)
            self.inertia_ = float(squared.sum())
        self._n_features_out = len(self.cluster_centers_)
        self.best_params_ = {"k": len(self.cluster_centers_), "scaler": config.scaler}
        self.model_ = cluster_model(dataset, scaler, self.cluster_centers_)
        return self

    def _scaled(self, rows: Any) -> Any:
        features = self._features(rows)
        return self.model_.scaler.apply(features)

    def predict(self, X: Any) -> np.ndarray:
        return assign(self._scaled(X), self.cluster_centers_)[0]

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance to each centroid."""
        return np.sqrt(as_points(self._scaled(X)).distances(self.cluster_centers_).T)

    def score(self, X: Any, y: Any = None) -> float:
        """The negative inertia of these rows."""
        return -float(assign(self._scaled(X), self.cluster_centers_)[1].sum())
