"""model.npz: plain arrays and one JSON header, so opening a model runs no code from it."""

import json
import zipfile
from dataclasses import asdict
from os import PathLike
from pathlib import Path

import numpy as np

from nearkin import __version__
from nearkin.common.errors import InputError
from nearkin.common.files import json_text, read_arrays, write_arrays
from nearkin.data.description import Description
from nearkin.methods.scalers.scaler import Scaler
from nearkin.model.base import Model
from nearkin.model.clusters import ClusterModel
from nearkin.model.knn import KnnModel

FORMAT = 1


def save_model(path: Path, model: Model) -> None:
    header = {
        "format": FORMAT,
        "written_by": f"nearkin {__version__}",
        "description": asdict(model.description),
        "scaler": model.scaler.name,
        "setting": model.setting,
    }
    write_arrays(
        path,
        {
            "header": np.frombuffer(json_text(header).encode(), np.uint8),
            **({} if model.vocabulary is None else {"vocabulary": model.vocabulary}),
            **{f"scaler/{name}": array for name, array in model.scaler.arrays().items()},
            **{f"model/{name}": array for name, array in model.arrays.items()},
        },
    )


def load_model(path: str | PathLike[str]) -> Model:
    """Open the model.npz of a study."""
    try:
        arrays = read_arrays(Path(path))
        header = json.loads(arrays["header"].tobytes())
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path} is not a nearkin model. Open a study's model.npz.") from None
    if header["format"] > FORMAT:
        raise InputError(f"{path} was saved by {header['written_by']}. Upgrade nearkin to open it.")

    def under(folder: str) -> dict[str, np.ndarray]:
        return {
            name.removeprefix(folder): a for name, a in arrays.items() if name.startswith(folder)
        }

    description = Description(**header["description"])
    kind = ClusterModel if description.task == "cluster" else KnnModel
    scaler = Scaler.from_arrays(header["scaler"], under("scaler/"))
    return kind(description, arrays.get("vocabulary"), scaler, header["setting"], under("model/"))
