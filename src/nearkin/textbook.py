"""The names under which k-NN and k-means are taught, for checking one's own code against.

Each takes lists or arrays and calls the library. Only `dist_loop` is slow, on purpose.
"""

from collections.abc import Callable, Mapping
from itertools import product
from statistics import NormalDist
from typing import Any

import numpy as np

from nearkin.engine.kmeans import steps
from nearkin.engine.kmeans.fit import kmeans
from nearkin.engine.search.nearest import nearest
from nearkin.engine.search.pairwise import pairwise
from nearkin.knn.split.random import deal_folds
from nearkin.methods.neighbours import Neighbours
from nearkin.methods.outcome import Outcome
from nearkin.methods.scalers.basic import Training, fit_min_max, normalize, shift_and_divide
from nearkin.methods.scalers.encoding import Encoded
from nearkin.methods.scores import SCORES
from nearkin.methods.votes import Prediction, Voter

Distance = Callable[[Any, Any], float]


def f1_score(real_labels: Any, predicted_labels: Any) -> float:
    """F1 of the class 1."""
    actual, predicted = (
        (np.asarray(labels) == 1).astype(int) for labels in (real_labels, predicted_labels)
    )
    return float(SCORES["f1"].of(Outcome(actual, Prediction(predicted), classes=2, positive=1))[0])


def calculate_r2(actual: Any, predicted: Any) -> float:
    outcome = Outcome(np.asarray(actual, float), Prediction(np.asarray(predicted, float)))
    return float(SCORES["r2"].of(outcome)[0])


def _two_point(distance: str, sign: int = 1) -> Any:
    def between(point1: Any, point2: Any) -> float:
        return sign * float(pairwise(_as_row(point1), _as_row(point2), distance)[0, 0])

    between.matrix = lambda queries, references: sign * pairwise(queries, references, distance)  # type: ignore[attr-defined]
    return staticmethod(between)


def _as_row(point: Any) -> Any:
    return (point if hasattr(point, "tocsr") else np.asarray(point)).reshape((1, -1))


class Distances:
    canberra_distance = _two_point("canberra")
    minkowski_distance = _two_point("minkowski")
    euclidean_distance = _two_point("euclidean")
    inner_product_distance = _two_point("inner_product", sign=-1)  # the literal +⟨x, y⟩
    gaussian_kernel_distance = _two_point("gaussian")
    cosine_similarity_distance = _two_point("cosine")


def sim(p: Any, q: Any) -> float:
    """Cosine similarity."""
    return float(1 - Distances.cosine_similarity_distance(p, q))


def _vote(distances: np.ndarray, rows: np.ndarray, labels: Any) -> np.ndarray:
    """The majority label. A tie goes to the lowest, as in published tables."""
    classes, codes = np.unique(labels, return_inverse=True)
    voter = Voter(codes.ravel(), len(classes), "first", 1)
    return np.asarray(classes[_predicted(voter, distances, rows, "uniform")])


def _predicted(voter: Voter, distances: np.ndarray, rows: np.ndarray, weights: str) -> np.ndarray:
    one_split = np.zeros(len(rows), int)
    return voter.predict(Neighbours(distances, rows), one_split, weights, rows.shape[1]).predicted


class KNN:
    """A classifier over any function of two points. The smallest value is the nearest."""

    def __init__(self, k: int, distance_function: Distance) -> None:
        self.k, self.distance_function = k, distance_function

    def train(self, features: Any, labels: Any) -> None:
        self.features, self.labels = features, np.asarray(labels)

    def get_k_neighbors(self, point: Any) -> list[Any]:
        """The labels of the k nearest rows, nearest first."""
        return list(self.labels[self._search([point])[1][0]].tolist())

    def predict(self, features: Any) -> list[Any]:
        return list(_vote(*self._search(features), self.labels).tolist())

    def _search(self, points: Any) -> tuple[np.ndarray, np.ndarray]:
        between = self.distance_function
        if hasattr(between, "matrix"):  # one of `Distances`, which can do all pairs at once
            matrix = between.matrix(points, self.features)
        else:
            matrix = np.array([[between(point, row) for row in self.features] for point in points])
        rows = np.argsort(matrix, axis=1, kind="stable")[:, : self.k]
        return np.take_along_axis(matrix, rows, axis=1), rows


class NormalizationScaler:
    def __call__(self, features: Any) -> list[list[float]]:
        rows = Encoded(np.array(features, float), None)
        normalize(np.empty(0), rows)
        return list(rows.dense.tolist())


class MinMaxScaler:
    """Fits on its first call, which must be the training rows."""

    learnt: np.ndarray | None = None

    def __call__(self, features: Any) -> list[list[float]]:
        rows = Encoded(np.array(features, float), None)
        if self.learnt is None:
            count, columns = rows.dense.shape
            self.learnt = fit_min_max(Training(lambda: [rows], count, columns, None, 0))
        shift_and_divide(self.learnt, rows)
        return list(rows.dense.tolist())


_PRECEDENCE = (
    *("min_max_scale", "normalize"),
    *("canberra", "minkowski", "euclidean", "gaussian", "inner_prod", "cosine_dist"),
)


def _by_precedence(names: Mapping[Any, Any]) -> list[Any]:
    return [name for name in dict.fromkeys([*_PRECEDENCE, *names]) if name in names]


class HyperparameterTuner:
    """Finds the best F1 on validation rows among k = 1, 3, …, 29."""

    best_k: int | None = None
    best_distance_function: str | None = None
    best_scaler: str | None = None
    best_model: KNN | None = None

    def tuning_without_scaling(
        self,
        distance_funcs: Mapping[str, Distance],
        x_train: Any,
        y_train: Any,
        x_val: Any,
        y_val: Any,
    ) -> None:
        unscaled = {None: lambda: lambda features: features}
        self.tuning_with_scaling(distance_funcs, unscaled, x_train, y_train, x_val, y_val)

    def tuning_with_scaling(
        self,
        distance_funcs: Mapping[str, Distance],
        scaling_classes: Mapping[Any, Any],
        x_train: Any,
        y_train: Any,
        x_val: Any,
        y_val: Any,
    ) -> None:
        best = -1.0
        for scaler, distance in product(
            _by_precedence(scaling_classes), _by_precedence(distance_funcs)
        ):
            scale, widest = scaling_classes[scaler](), KNN(29, distance_funcs[distance])
            widest.train(scale(x_train), y_train)
            distances, rows = widest._search(scale(x_val))
            for k in range(1, rows.shape[1] + 1, 2):
                score = f1_score(y_val, _vote(distances[:, :k], rows[:, :k], y_train))
                if score > best:
                    best, self.best_model = score, KNN(k, distance_funcs[distance])
                    self.best_model.train(widest.features, y_train)
                    self.best_k, self.best_distance_function, self.best_scaler = k, distance, scaler


def calculate_distances(training: Any, query: Any) -> np.ndarray:
    """The Euclidean distance from one query to each training row."""
    return np.asarray(pairwise(_as_row(query), training)[0])


def predict(training: Any, query: Any, targets: Any, k: int = 3) -> float:
    """The mean of the k nearest rows' targets, weighted by 1/distance."""
    voter = Voter(np.asarray(targets, float), 0, "first", 1)
    return float(_predicted(voter, *nearest(_as_row(query), training, k), "inverse")[0])


def generate_centroids(features: Any, k: int, seed: int | None = None) -> np.ndarray:
    """k distinct rows, at random."""
    return steps.random_rows(features, k, np.random.default_rng(seed))


def assign_centroids(features: Any, centroids: Any) -> np.ndarray:
    return steps.assign(features, centroids)[0]


def move_centroids(features: Any, assignments: Any, centroids: Any) -> np.ndarray:
    return steps.means(features, assignments, centroids)


def calculate_cost(features: Any, assignments: Any, centroids: Any) -> float:
    """The mean squared distance from a row to its assigned centroid."""
    offsets = np.asarray(features, float) - np.asarray(centroids, float)[np.asarray(assignments)]
    return float(np.square(offsets).sum(axis=1).mean())


def restart_KMeans(
    features: Any, k: int, iterations: int, restarts: int, seed: int = 0
) -> tuple[np.ndarray, float]:
    """The assignments and the cost of the best of several runs from random rows."""
    fit = kmeans(features, k, restarts, iterations, init="random", refine=False, seed=seed)
    return fit.labels, fit.cost


def dist_loop(training: Any, test: Any) -> np.ndarray:
    """Euclidean distances, training × test, one pair at a time."""
    training, test = np.asarray(training, float), np.asarray(test, float)
    return np.array([[np.sqrt(np.sum((a - b) ** 2)) for b in test] for a in training])


def dist_vec(training: Any, test: Any) -> np.ndarray:
    """Euclidean distances, training × test, all at once."""
    return pairwise(training, test)


def split_folds(
    data: Any, target: Any, L: int, seed: int = 0
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """L random folds of nearly equal size, as (X_folds, y_folds)."""
    fold = deal_folds(np.zeros(len(target), int), L, np.random.default_rng(seed))
    return [np.asarray(data)[fold == f] for f in range(L)], [
        np.asarray(target)[fold == f] for f in range(L)
    ]


def sample_indices(labels: Any, *num_per_class: int, seed: int | None = None) -> np.ndarray:
    """Random rows: the first count from the lowest class, the second from the next, and so on."""
    rng, labels = np.random.default_rng(seed), np.asarray(labels).ravel()
    counts = zip(np.unique(labels), num_per_class, strict=True)
    return np.concatenate(
        [rng.choice(np.flatnonzero(labels == c), n, replace=False) for c, n in counts]
    )


def knn_classify(
    test_samples: Any,
    training_data: Any,
    training_labels: Any,
    metric: str = "euclidean",
    k: int = 1,
) -> np.ndarray:
    return _vote(*nearest(test_samples, training_data, k, metric), training_labels)


def Get_p_value(zp: float) -> float:
    """The probability that a standard normal lies within ±zp, to two places."""
    return round(2 * NormalDist().cdf(abs(zp)) - 1, 2)
