"""Predict a grid over two features."""

from pathlib import Path
from typing import cast

from nearkin.common.files import write_arrays
from nearkin.jobs.script import run
from nearkin.model.diagnostics import map_regions
from nearkin.model.knn import KnnModel
from nearkin.model.saved import load_model


def main(model: Path, regions: Path) -> None:
    write_arrays(regions, map_regions(cast(KnnModel, load_model(model))))


run(main)
