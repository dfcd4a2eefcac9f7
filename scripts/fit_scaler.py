"""Fit a clustering's scaler on all rows."""

from pathlib import Path

import numpy as np

from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.methods.scalers.scaler import fit_scaler
from nearkin.methods.scalers.store import save_scalers


def main(settings: Settings, dataset: list[Path], scaler: Path) -> None:
    data, name = open_dataset(*dataset), settings["scaler"]
    rows = np.arange(len(data.features))
    fitted = fit_scaler(name, data, rows, settings["min_count"], for_new_rows=True)
    save_scalers(scaler, {name: [fitted]})


run(main)
