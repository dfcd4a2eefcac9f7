"""Save the chosen clustering as a model."""

from pathlib import Path

from nearkin.cluster.scaled import open_scaler
from nearkin.common.files import read_arrays
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import run
from nearkin.model.clusters import ClusterModel
from nearkin.model.saved import save_model


def main(dataset: list[Path], scaler: Path, centroids: Path, model: Path) -> None:
    data, arrays = open_dataset(*dataset), read_arrays(centroids)
    setting = {"k": len(arrays["centroids"])}
    fitted = ClusterModel(data.description, data.vocabulary, open_scaler(scaler), setting, arrays)
    save_model(model, fitted)


run(main)
