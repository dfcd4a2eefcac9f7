"""Score the grid on the validation rows."""

import logging
from pathlib import Path

from nearkin.common.files import write_json
from nearkin.common.tables import by_column, write_table
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.knn.split.splits import open_design
from nearkin.knn.tune.grid import Grid, tune
from nearkin.methods.neighbours import Neighbours, open_neighbours

log = logging.getLogger("nearkin")


def main(
    settings: Settings,
    dataset: list[Path],
    splits: Path,
    validation: list[Path],
    training: list[Path],
    tuning: Path,
    best_by: Path,
    choice: Path,
) -> None:
    def searches(part: str, scaler: str, distance: str) -> Neighbours:
        files = validation if part == "validation" else training
        return open_neighbours([file for file in files if file.parent.name == distance], scaler)

    for key, value in settings.items():
        log.info("%s: %s", key, value)
    tuned = tune(open_dataset(*dataset), open_design(splits), searches, Grid(**settings))
    write_table(tuning, by_column(tuned.records))
    write_table(best_by, by_column(tuned.best_by))
    write_json(choice, tuned.choice)
    for line in (f"Chosen: {tuned.choice['best']}", *tuned.choice["notes"]):
        log.info("%s", line)


run(main)
