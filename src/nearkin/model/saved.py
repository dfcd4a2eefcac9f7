"""Opening a model.npz, of this format or of an earlier one."""

import json
import zipfile
from os import PathLike
from pathlib import Path

from nearkin.common.errors import InputError
from nearkin.common.files import read_arrays
from nearkin.common.plain import from_plain
from nearkin.data.description import Description
from nearkin.methods.scalers.scaler import Scaler
from nearkin.model.base import FORMAT, Model
from nearkin.model.clusters import ClusterModel, ClusterSetting
from nearkin.model.knn import KnnModel, KnnSetting
from nearkin.model.unfamiliar import Ranges


def load_model(path: str | PathLike[str]) -> Model:
    """Open the model.npz of a study."""
    try:
        arrays = read_arrays(Path(path))
        header = json.loads(arrays["header"].tobytes())
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile):
        raise InputError(f"{path} is not a nearkin model. Open a study's model.npz.") from None
    if header["format"] > FORMAT:
        raise InputError(f"{path} was saved by {header['written_by']}. Upgrade nearkin to open it.")
    scaler, own, ranges = (
        {name.removeprefix(part): a for name, a in arrays.items() if name.startswith(part)}
        for part in ("scaler/", "model/", "ranges/")
    )
    # Each field that format 1 lacks has a default under which it predicts as it did.
    description = from_plain(Description, header["description"])
    is_cluster = description.task == "cluster"
    return (ClusterModel if is_cluster else KnnModel)(
        description,
        arrays.get("vocabulary"),
        Scaler.from_arrays(header["scaler"], scaler),
        from_plain(ClusterSetting if is_cluster else KnnSetting, header["setting"]),
        own,
        Ranges(**ranges) if ranges else None,
    )
