"""The k-means model: a new row joins the cluster of its nearest centroid."""

from dataclasses import dataclass

import numpy as np

from nearkin.common.tables import Columns
from nearkin.data.dataset import Dataset
from nearkin.methods.scalers.scaler import Scaler
from nearkin.model.base import Model
from nearkin.model.unfamiliar import Doubts, Ranges


@dataclass(frozen=True)
class ClusterSetting:
    k: int


class ClusterModel(Model):
    setting: ClusterSetting

    def __repr__(self) -> str:
        return f"<k-means model: {self.setting.k} clusters, scaler {self.scaler.name}>"

    def answer(self, new: Dataset, doubts: Doubts, with_grounds: bool) -> Columns:
        from nearkin.engine.kmeans.steps import assign  # here, so that saving needs no Numba

        labels, squared = assign(self.scaler.apply(new.features), self.arrays["centroids"])
        return {"predicted": labels, "distance": np.sqrt(squared)}


def cluster_model(dataset: Dataset, scaler: Scaler, centroids: np.ndarray) -> ClusterModel:
    setting, arrays = ClusterSetting(len(centroids)), {"centroids": centroids}
    return ClusterModel(
        dataset.description, dataset.vocabulary, scaler, setting, arrays, Ranges.of(dataset)
    )
