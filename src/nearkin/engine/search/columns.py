"""Matching columns by name, when both sides of a search have names. It never imports pandas."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from nearkin.common.errors import InputError, listing
from nearkin.engine.arrays import is_sparse

Names = tuple[Hashable, ...] | None


def values_and_names(given: Any) -> tuple[Any, Names]:
    """A frame's values and its columns' names. A Series or a dict is one row."""
    if isinstance(given, Mapping) and not is_sparse(given):  # one sparse format is a dict
        return [list(given.values())], tuple(given)
    if hasattr(given, "columns"):
        return given, tuple(given.columns)
    if hasattr(given, "iloc"):
        return np.asarray(given)[None], tuple(given.index)
    return given, None


def positions_of(wanted: Names, names: Names) -> list[int] | None:
    """Where the queries, with `names`, have each of the references' columns. None is in order."""
    if wanted is None or names is None or wanted == names:
        return None
    place = {name: position for position, name in enumerate(names)}
    known = set(wanted)
    missing = [name for name in wanted if name not in place]
    extra = [name for name in names if name not in known]
    if missing or extra:
        faults = [f"lack {listing(missing)}"] * bool(missing)
        faults += [f"have {listing(extra)}, which the references lack"] * bool(extra)
        raise InputError(
            f"Columns are matched by name, and the queries {' and '.join(faults)}. Give both sides "
            "the same columns, or pass arrays to match them by position."
        )
    repeated = list(Counter(names) - Counter(known) | Counter(wanted) - Counter(known))
    if repeated:
        raise InputError(
            f"Columns are matched by name, but more than one is called {listing(repeated)}. "
            "Rename them, or put both sides in the same order."
        )
    return [place[name] for name in wanted]
