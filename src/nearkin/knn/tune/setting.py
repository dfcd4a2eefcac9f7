"""One point of the grid."""

from __future__ import annotations

from typing import Any, NamedTuple

from nearkin.methods.distances import DISTANCES


class Setting(NamedTuple):
    scaler: str
    distance: str
    k: int
    weights: str

    def changed(self, changes: dict[str, Any]) -> Setting:
        setting = self._replace(**{key: value for key, value in changes.items() if value})
        is_negative = DISTANCES[setting.distance].negative
        return setting._replace(weights="uniform") if is_negative else setting

    def __str__(self) -> str:
        return f"{self.scaler}, {self.distance}, k = {self.k}, {self.weights}"
