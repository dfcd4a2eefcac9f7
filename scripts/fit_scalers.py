"""Fit each scaler on each validation split."""

from pathlib import Path

from nearkin.dataset import open_dataset
from nearkin.job import Settings, run
from nearkin.scale.per_split import fit_each_split, weights_table
from nearkin.scale.store import save_scalers
from nearkin.split.splits import open_design
from nearkin.tables import write_table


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
