"""The k-means model: a new row joins the cluster of its nearest centroid."""

from typing import Any

import numpy as np

from nearkin.model.base import Model


class ClusterModel(Model):
    def answer(self, scaled: Any) -> dict[str, np.ndarray]:
        from nearkin.engine.kmeans.steps import assign  # here, so that saving needs no Numba

        labels, squared_distances = assign(scaled, self.arrays["centroids"])
        return {"predicted": labels, "distance": np.sqrt(squared_distances)}
