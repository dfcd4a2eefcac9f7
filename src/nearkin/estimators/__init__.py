"""scikit-learn estimators over the stages of a study."""

from nearkin.estimators.kmeans import KMeans
from nearkin.estimators.knn import KnnClassifier, KnnRegressor

__all__ = ["KMeans", "KnnClassifier", "KnnRegressor"]
