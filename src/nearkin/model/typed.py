"""Answers in the types that a pandas user expects."""

from typing import Any

import numpy as np

from nearkin.data.description import Description

_PLAIN = ("int", "uint", "float", "bool")  # the dtypes that NumPy has too


def class_values(description: Description) -> np.ndarray:
    """Each class as the target held it. A model without that record has them as typed."""
    kind = description.target_type
    if kind is None:
        return np.array(description.classes, object)
    values = np.array(kind.values, object)
    return values.astype(kind.dtype) if kind.dtype.rstrip("0123456789") in _PLAIN else values


def typed_labels(labels: np.ndarray, description: Description, for_pandas: bool = True) -> Any:
    """Classes as typed, turned into an array of the target's own dtype."""
    position = {name: place for place, name in enumerate(description.classes)}
    values = class_values(description)[[position[label] for label in labels.tolist()]]
    kind = description.target_type
    if not for_pandas or kind is None or kind.dtype == "object":
        return values
    import pandas as pd  # here, so that arrays need no pandas

    if kind.categories is not None:
        return pd.Categorical(values, kind.categories, kind.ordered)
    return pd.Series(values, dtype=kind.dtype).array
