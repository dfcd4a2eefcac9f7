"""One point of the grid."""

from __future__ import annotations

from dataclasses import dataclass, replace

from nearkin.config.settings import Changes
from nearkin.methods.distances import DISTANCES


@dataclass(frozen=True)
class Candidate:
    scaler: str
    distance: str
    k: int
    weights: str

    def changed(self, changes: Changes) -> Candidate:
        other = replace(self, **{key: value for key, value in vars(changes).items() if value})
        return replace(other, weights="uniform") if DISTANCES[other.distance].negative else other

    def __str__(self) -> str:
        return f"{self.scaler}, {self.distance}, k = {self.k}, {self.weights}"
