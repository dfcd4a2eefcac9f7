"""The study cases' grid, as a scikit-learn user would script it. Prints each setting's F1 as JSON.

    python -m benchmarks.sklearn_study grid_search|one_search TABLE

The table has the features, then `fold`, then the class.
"""

import json
import sys
from itertools import product

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from benchmarks.study_cases import GRID
from nearkin.common.threads import thread_count

SCALERS = {"none": FunctionTransformer(), "min_max": MinMaxScaler(), "standard": StandardScaler()}


def grid_search(rows: np.ndarray, labels: np.ndarray, fold: np.ndarray) -> dict[str, float]:
    model = Pipeline([("scale", "passthrough"), ("knn", KNeighborsClassifier(p=3))])
    grid = {
        "scale": list(SCALERS.values()),
        "knn__metric": GRID["distances"],
        "knn__n_neighbors": GRID["k"],
        "knn__weights": ["uniform", "distance"],
    }
    search = GridSearchCV(
        model, grid, scoring="f1_macro", cv=PredefinedSplit(fold), n_jobs=thread_count()
    )
    results = search.fit(rows, labels).cv_results_
    return dict(zip(map(str, results["params"]), results["mean_test_score"], strict=True))


def one_search(rows: np.ndarray, labels: np.ndarray, fold: np.ndarray) -> dict[str, float]:
    """One search for each scaler, distance and fold serves every k and weighting."""
    scores, depth = {}, max(GRID["k"])
    for scaler, distance in product(SCALERS, GRID["distances"]):
        distances, voters = np.empty((len(rows), depth)), np.empty((len(rows), depth), int)
        for held in (fold == number for number in np.unique(fold)):
            scale = SCALERS[scaler].fit(rows[~held]).transform
            index = NearestNeighbors(n_neighbors=depth, metric=distance, p=3, n_jobs=thread_count())
            distances[held], found = index.fit(scale(rows[~held])).kneighbors(scale(rows[held]))
            voters[held] = labels[~held][found]
        ballots = np.eye(labels.max() + 1)[voters]
        for weights, weight in (("uniform", 1), ("inverse", 1 / distances[..., None].clip(1e-300))):
            votes = (ballots * weight).cumsum(axis=1)
            for k in GRID["k"]:
                predicted = votes[:, k - 1].argmax(axis=1)
                scores[f"{scaler} {distance} {k} {weights}"] = f1_score(
                    labels, predicted, average="macro"
                )
    return scores


if __name__ == "__main__":
    table = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1)
    way = {"grid_search": grid_search, "one_search": one_search}[sys.argv[1]]
    print(json.dumps(way(table[:, :-2], table[:, -1].astype(int), table[:, -2])))
