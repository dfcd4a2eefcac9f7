"""A linear and a boosted model from scikit-learn, on the study's own splits."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.common.files import read_arrays, write_arrays
from nearkin.common.inputs import Inputs
from nearkin.common.memory import require_memory
from nearkin.config.settings import RivalSettings
from nearkin.data.dataset import Dataset
from nearkin.knn.split.splits import Design
from nearkin.methods.scalers.scaler import fit_scaler
from nearkin.methods.votes import Prediction

_MOST_ROWS = 100_000  # a rival trains on a sample beyond this


@dataclass(frozen=True)
class RivalAnswers:
    answers: dict[str, np.ndarray]  # for each held-out row: an amount, or each class's share

    def prediction(self, name: str) -> Prediction:
        answers = self.answers[name]
        return Prediction(answers) if answers.ndim == 1 else Prediction(answers.argmax(1), answers)

    def save(self, folder: Path) -> None:
        write_arrays(folder / "rivals.npz", self.answers)

    @classmethod
    def open(cls, inputs: Inputs) -> "RivalAnswers":
        return cls(read_arrays(inputs.file("rivals.npz")) if inputs.has("rivals.npz") else {})


def _model(name: str, has_classes: bool, seed: int) -> Any:
    from sklearn import ensemble, linear_model  # here, so that reading the answers skips it

    if name == "linear":
        return (
            linear_model.LogisticRegression(max_iter=300) if has_classes else linear_model.Ridge()
        )
    kinds = ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier
    return kinds[has_classes](random_state=seed, early_stopping=False)


def fit_rivals(dataset: Dataset, design: Design, settings: RivalSettings) -> RivalAnswers:
    splits, description, target = design.scored, dataset.description, dataset.target
    assert target is not None
    classes, rng = len(description.classes), np.random.default_rng([settings.seed, 8])
    shape = (len(splits.held), classes) if classes else (len(splits.held),)
    answers = {name: np.zeros(shape) for name in settings.rivals}
    steps = (
        "standard"
        if description.numeric
        else "tfidf+normalize"
        if description.is_sparse
        else "none"
    )
    for split in range(len(splits) if answers else 0):
        rows = np.flatnonzero(splits.trains(split))
        rows = np.sort(rng.permutation(rows)[:_MOST_ROWS])
        scale = fit_scaler(steps, dataset, rows, settings.min_count).apply
        held = np.flatnonzero(splits.held.split == split)
        sides = [scale(dataset.features.take(side)) for side in (rows, splits.held.rows[held])]
        for name, found in answers.items():
            train, test = sides
            if name == "boosting" and description.is_sparse:
                require_memory(8 * len(rows) * train.shape[1], "Boosting", "Set `rivals: linear`.")
                train, test = train.toarray(), test.toarray()
            if classes and len(np.unique(target[rows])) == 1:
                found[held, target[rows[0]]] = 1
                continue
            # One thread: more gain little on a table, and stall when other jobs share the cores.
            model = _model(name, bool(classes), settings.seed)
            with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
                model.fit(train, target[rows])
                if classes:
                    found[np.ix_(held, model.classes_)] = model.predict_proba(test)
                else:
                    found[held] = model.predict(test)
    return RivalAnswers(answers)
