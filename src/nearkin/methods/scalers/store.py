"""Fitted scalers in one file: for each scaler, its fit on each split."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from nearkin.common.files import read_arrays, write_arrays
from nearkin.methods.scalers.scaler import Scaler


def save_scalers(path: Path, fits: Mapping[str, Sequence[Scaler]]) -> None:
    """Each parameter's fits are joined, since leave-one-out makes thousands of small arrays."""
    arrays = {}
    for name, scalers in fits.items():
        parameters = [scaler.arrays() for scaler in scalers]
        for key in parameters[0]:
            arrays[f"{name}/{key}/values"] = np.concatenate([p[key].ravel() for p in parameters])
            arrays[f"{name}/{key}/shapes"] = np.array([p[key].shape for p in parameters])
    write_arrays(path, arrays)


def open_scalers(path: Path) -> dict[str, list[Scaler]]:
    arrays = read_arrays(path)
    parameters: dict[str, dict[str, list[np.ndarray]]] = {}
    for name, key in dict.fromkeys(tuple(entry.split("/")[:2]) for entry in arrays):
        shapes = arrays[f"{name}/{key}/shapes"]
        pieces = np.split(arrays[f"{name}/{key}/values"], shapes.prod(axis=1).cumsum()[:-1])
        parameters.setdefault(name, {})[key] = list(map(np.reshape, pieces, shapes))
    return {
        name: [
            Scaler.from_arrays(name, dict(zip(by_key, fit, strict=True)))
            for fit in zip(*by_key.values(), strict=True)
        ]
        for name, by_key in parameters.items()
    }
