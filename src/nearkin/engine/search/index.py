"""References that are checked and prepared once, for many searches."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from nearkin.engine.search.nearest import checked_k, solve
from nearkin.engine.search.problem import References


class Index:
    """The exact nearest neighbours among fixed `references`, as `nearkin.nearest` gives them.

    The references are dense, sparse or a frame. They are copied unless they are read-only, as a
    memory map is. `p` is the power of the minkowski distance. `threads` is every core by default.
    The first search that needs the references in some form prepares it, and later ones reuse it.
    """

    def __init__(
        self,
        references: Any,
        distance: str = "euclidean",
        *,
        p: float = 3.0,
        threads: int | None = None,
    ) -> None:
        self._references = References.checked(references, distance, p, threads).kept()
        self.distance, self.p, self.threads = distance, p, threads
        self._store: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """What is prepared suits only this CPU, so a copy prepares its own."""
        return vars(self) | {"_store": {}}

    def __len__(self) -> int:
        return int(self._references.rows.shape[0])

    def __repr__(self) -> str:
        count, width = self._references.rows.shape
        return f"<Index of {count:,} × {width:,} references, by {self.distance}>"

    def nearest(self, queries: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The distances and the indices of each query's `k` nearest references, nearest first.

        With `queries=None`, the queries are the references, and each leaves itself out.
        """
        if queries is not None:
            problem = self._references.asked(queries, self.threads, self._store)
            return solve(problem, checked_k(k, len(self)), self.threads)
        k = checked_k(k, len(self) - 1, "other references")
        problem = self._references.asked(self._references.rows, self.threads, self._store)
        distances, indices = solve(problem, k + 1, self.threads)
        is_kept = indices != np.arange(len(self))[:, None]
        is_kept[is_kept.all(axis=1), -1] = False  # earlier copies of a row can crowd it out
        return distances[is_kept].reshape(-1, k), indices[is_kept].reshape(-1, k)
