"""Time two ways of doing the study's main computation."""

from pathlib import Path

from nearkin.dataset import open_dataset
from nearkin.files import read_json
from nearkin.job import Settings, run
from nearkin.report.timings import time_algorithms, time_distances
from nearkin.tables import by_column, write_table


def main(settings: Settings, dataset: list[Path], summary: Path, timings: Path) -> None:
    data = open_dataset(*dataset)
    if settings["task"] == "cluster":
        records = time_algorithms(data, read_json(summary)["best"]["k"], settings)
    else:
        records = time_distances(data)
    write_table(timings, by_column(records))


run(main)
