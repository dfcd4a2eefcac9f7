"""k-NN as scikit-learn's classifier and regressor."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from nearkin.config import settings as stage
from nearkin.config.resolve import slice_of
from nearkin.data.labels import class_position, usual_positive
from nearkin.data.prepare.given import is_frame
from nearkin.estimators.base import Estimator
from nearkin.knn.split.grammar import split_rows
from nearkin.knn.tune.grid import usable_k
from nearkin.knn.tune.in_memory import scale_search_and_tune
from nearkin.methods.candidate import Candidate
from nearkin.methods.votes import Prediction
from nearkin.model.knn import KnnModel, fit_chosen, fit_knn


class _Knn(Estimator):
    model_: KnnModel

    def _targets(self, rows: Any, y: Any) -> np.ndarray:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None.")
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(rows, y)
        return np.asarray(y)

    def _fit(self, rows: Any, target: Any, **settings: Any) -> Self:
        params = self.get_params()
        grid = {"scalers": params["scaler"], "distances": params["distance"]}
        grid |= {"k": params["k"], "weights": params["weights"]}
        settings |= grid | {"score": params["scoring"], "test": "none"}
        own = ("validation", "p", "temperature", "ties", "seed")
        settings |= {name: params[name] for name in own}
        is_fixed = all(map(np.isscalar, grid.values()))
        if is_fixed:
            settings["ties"] = params["ties"] or "first"  # as scikit-learn breaks them
        if is_fixed and is_frame(rows):  # as in scikit-learn, no number is left out by a guess
            settings["numeric"] = list(map(str, rows.select_dtypes("number")))
        config, dataset = self._load(rows, target, settings)
        of: Any = partial(slice_of, config=config)
        if is_fixed and settings.get("threshold") in (None, "majority"):
            [k] = usable_k(config.k, len(dataset.features))[0]
            best = Candidate(config.scalers[0], config.distances[0], k, config.weights[0])
            self.model_ = fit_knn(
                dataset, best := best.changed(stage.Changes()), of(stage.ModelSettings)
            )
        else:
            design = split_rows(dataset, of(stage.SplitSettings))
            stages = map(of, (stage.ScaleSettings, stage.SearchSettings, stage.TuneSettings))
            tuning = scale_search_and_tune(dataset, design, *stages)[1]
            best, self.best_score_ = tuning.chosen.best, tuning.chosen.validation.score
            self.cv_results_ = tuning.table
            self.model_ = fit_chosen(dataset, tuning.chosen, tuning.misses, of(stage.FitSettings))
        self.best_params_ = dict(vars(best))
        return self

    def _vote(self, rows: Any) -> Prediction:
        features = self._features(rows)
        return self.model_.vote(self.model_.search(features))

    def kneighbors(
        self, X: Any, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances to the nearest fitted rows, as scaled, and those rows' positions."""
        features = self._features(X)
        found = self.model_.search(features, n_neighbors)
        return (found.distances, found.rows) if return_distance else found.rows


class KnnClassifier(ClassifierMixin, _Knn):
    """Exact k-NN that tunes itself. docs/python.md describes every parameter.

    `k`, `distance`, `scaler` and `weights` each take one value, which fixes it, or a list to try.
    Whatever is None is as in a study. With all four fixed, nothing is tuned.
    """

    def __init__(
        self,
        k: Any = None,
        *,
        distance: Any = None,
        scaler: Any = None,
        weights: Any = None,
        scoring: str | None = None,
        validation: Any = None,
        positive: Any = None,
        threshold: Any = None,
        p: float | None = None,
        temperature: float | None = None,
        ties: str | None = None,
        seed: int | None = None,
    ) -> None:
        self.k, self.distance, self.scaler, self.weights = k, distance, scaler, weights
        self.scoring, self.validation, self.p = scoring, validation, p
        self.temperature, self.ties, self.seed = temperature, ties, seed
        self.positive, self.threshold = positive, threshold

    def fit(self, X: Any, y: Any) -> Self:
        import pandas as pd

        rows = self._checked(X, reset=True)
        check_classification_targets(y := self._targets(rows, y))
        self.classes_, codes = np.unique(y, return_inverse=True)
        names = list(map(str, self.classes_))
        positive = usual_positive(names)
        if self.positive is not None:
            positive = class_position(self.positive, names, "positive")
        # Classes go in by number, so that no label is read as a blank or as another's spelling.
        target = pd.Series(pd.Categorical(codes), rows.index if is_frame(rows) else None)
        self._fit(rows, target, task="classify", positive=positive, threshold=self.threshold)
        self.threshold_ = self.model_.setting.threshold
        return self

    def predict(self, X: Any) -> np.ndarray:
        predicted = self._vote(X).predicted
        return np.asarray(self.classes_[predicted])

    def predict_proba(self, X: Any) -> np.ndarray:
        vote = self._vote(X)
        shares, rows = vote.shares, np.arange(len(vote.predicted))
        # scikit-learn expects the largest share to name the class, so a tie's winner gets more.
        top = shares.max(axis=1)
        tied = rows[
            (shares.argmax(axis=1) != vote.predicted)
            & np.isclose(shares[rows, vote.predicted], top, 1e-11, 0)
        ]
        shares[tied, vote.predicted[tied]] = np.nextafter(top[tied], 2)
        return shares


class KnnRegressor(RegressorMixin, _Knn):
    """Exact k-NN regression that tunes itself. Its parameters are as in `KnnClassifier`."""

    def __init__(
        self,
        k: Any = None,
        *,
        distance: Any = None,
        scaler: Any = None,
        weights: Any = None,
        scoring: str | None = None,
        validation: Any = None,
        p: float | None = None,
        temperature: float | None = None,
        ties: str | None = None,
        seed: int | None = None,
    ) -> None:
        self.k, self.distance, self.scaler, self.weights = k, distance, scaler, weights
        self.scoring, self.validation, self.p = scoring, validation, p
        self.temperature, self.ties, self.seed = temperature, ties, seed

    def fit(self, X: Any, y: Any) -> Self:
        rows = self._checked(X, reset=True)
        return self._fit(rows, self._targets(rows, y).astype(float), task="regress")

    def predict(self, X: Any) -> np.ndarray:
        return self._vote(X).predicted
