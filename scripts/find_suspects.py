"""List the rows with doubtful labels."""

from pathlib import Path
from typing import cast

from nearkin.common.tables import write_table
from nearkin.jobs.script import Settings, run
from nearkin.model.diagnostics import find_suspects
from nearkin.model.knn import KnnModel
from nearkin.model.saved import load_model


def main(settings: Settings, model: Path, suspects: Path) -> None:
    write_table(suspects, find_suspects(cast(KnnModel, load_model(model)), settings["seed"]))


run(main)
