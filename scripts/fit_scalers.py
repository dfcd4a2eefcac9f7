"""Fit each scaler on each validation split."""

from pathlib import Path

from nearkin.common.tables import write_table
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.knn.scale import fit_each_split, weights_table
from nearkin.knn.split.splits import open_design
from nearkin.methods.scalers.store import save_scalers


def main(
    settings: Settings, dataset: list[Path], splits: Path, scalers: Path, weights: Path
) -> None:
    data, validation = open_dataset(*dataset), open_design(splits).validation
    fits = {
        name: fit_each_split(name, data, validation, settings["min_count"], settings["seed"])
        for name in settings["scalers"]
    }
    write_table(weights, weights_table(fits, data))
    save_scalers(scalers, fits)


run(main)
