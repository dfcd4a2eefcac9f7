"""Refit the chosen setting on all labelled rows."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.model.knn import fit_knn
from nearkin.model.saved import save_model


def main(settings: Settings, dataset: list[Path], choice: Path, model: Path) -> None:
    save_model(model, fit_knn(open_dataset(*dataset), read_json(choice)["best"], settings))


run(main)
