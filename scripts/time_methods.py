"""Time two ways of doing the study's main computation."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import by_column, write_table
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.report.timings import time_algorithms, time_distances


def main(settings: Settings, dataset: list[Path], summary: Path, timings: Path) -> None:
    data = open_dataset(*dataset)
    if settings["task"] == "cluster":
        records = time_algorithms(data, read_json(summary)["best"]["k"], settings)
    else:
        records = time_distances(data)
    write_table(timings, by_column(records))


run(main)
