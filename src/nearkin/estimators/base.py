"""What the estimators share: checking their input as scikit-learn expects, and loading it."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from nearkin.api.arguments import Arguments
from nearkin.common.errors import Caution
from nearkin.config.resolve import resolve
from nearkin.data.dataset import Dataset, Features
from nearkin.data.prepare.given import is_frame
from nearkin.model.base import Model
from nearkin.model.unfamiliar import find_doubts


def _is_table(rows: Any) -> bool:
    """Whether the rows have names or are texts, and so are read as a study's table is."""
    if is_frame(rows) or hasattr(rows, "to_pandas"):
        return True
    is_sequence = isinstance(rows, list | tuple | np.ndarray) or hasattr(rows, "iloc")
    return is_sequence and isinstance(next(iter(rows), None), str)


class Estimator(BaseEstimator):
    model_: Model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _checked(self, rows: Any, reset: bool) -> Any:
        """A table's columns are matched by name later on, so they may come in any order."""
        if not _is_table(rows):
            return validate_data(
                self,
                rows,
                reset=reset,
                accept_sparse="csr",
                ensure_all_finite="allow-nan",
                ensure_min_samples=2 if reset else 1,
            )
        if not hasattr(rows, "columns"):
            return np.array(list(rows), object)  # so that no text is taken for a file's name
        return validate_data(self, rows, skip_check_array=True) if reset else rows

    def _load(self, rows: Any, target: Any, settings: dict[str, Any]) -> tuple[Any, Dataset]:
        """The resolved config, and the rows. Settings that are None take their defaults."""
        arguments = Arguments.of(rows, target, {k: v for k, v in settings.items() if v is not None})
        config = arguments.parse().config
        dataset = arguments.load(config)
        return resolve(config, dataset.description), dataset

    def _features(self, rows: Any) -> Features:
        check_is_fitted(self)
        rows = self._checked(rows, reset=False)
        features = self.model_.read(rows).features
        if is_frame(rows):
            doubts = find_doubts(features, self.model_.description, self.model_.ranges)
            for sentence in doubts.summary():
                warnings.warn(sentence, Caution, stacklevel=3)
        return features
