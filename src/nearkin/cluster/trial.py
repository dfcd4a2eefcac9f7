"""What a sweep records of each k. Reading it back needs no kernels."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nearkin.common.files import read_arrays, write_arrays

CLEAR = 2.0  # the depth, in standard deviations, from which a valley is beyond chance
FEWEST_ROWS = 3  # a smaller cluster is stray rows, whose boundaries cannot be tested


@dataclass(frozen=True)
class Valleys:
    depths: np.ndarray  # a z for each boundary: above 0 the rows thin out, below 0 they pile up
    clusters: int  # those that could be tested
    groups: int  # what remains of them once neighbours without a clear valley are joined
    coverage: float  # the share of the rows that they hold


@dataclass(frozen=True)
class Trial:
    asked: int  # more than k when the data has too few distinct rows
    centroids: np.ndarray
    sizes: np.ndarray
    inertia: float
    total: float  # the inertia of a single cluster
    restart_costs: np.ndarray
    history: np.ndarray
    iterations: int
    silhouette: float
    silhouettes: np.ndarray  # of sampled rows
    silhouette_clusters: np.ndarray  # the clusters of those rows
    gap: float
    gap_error: float
    gain: float  # how far log cost is below that of look-alike tables without groups
    gain_error: float
    has_categories: bool
    valleys: Valleys
    tested_inertia: float  # of the fit whose valleys were tested
    finer_groups: int  # the groups at a much larger k; sought for the last k of a range alone

    @property
    def k(self) -> int:
        return len(self.centroids)

    @property
    def rows(self) -> int:
        return int(self.sizes.sum())

    @property
    def cost(self) -> float:
        return self.inertia / self.rows

    @property
    def calinski_harabasz(self) -> float:
        """The variance between the clusters over that within them."""
        if self.k == 1 or self.inertia == 0:
            return np.nan
        return (self.total - self.inertia) / (self.k - 1) / (self.inertia / (self.rows - self.k))


def save_trials(path: Path, trials: Iterable[Trial]) -> None:
    arrays: dict[str, Any] = {}
    for trial in trials:
        fields = asdict(trial)
        fields |= fields.pop("valleys")
        arrays |= {f"{trial.asked}/{name}": value for name, value in fields.items()}
    write_arrays(path, arrays)


def open_trials(paths: Iterable[Path]) -> list[Trial]:
    """The trials of all these files, by rising k."""
    by_k: dict[int, dict[str, Any]] = {}
    for path in paths:
        for key, value in read_arrays(path).items():
            asked, name = key.split("/")
            by_k.setdefault(int(asked), {})[name] = value if value.ndim else value.item()
    trials = []
    for _, fields in sorted(by_k.items()):
        valleys = Valleys(**{name: fields.pop(name) for name in Valleys.__annotations__})
        trials.append(Trial(**fields, valleys=valleys))
    return trials
