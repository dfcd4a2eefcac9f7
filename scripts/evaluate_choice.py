"""Score the chosen setting."""

from functools import partial
from pathlib import Path

from nearkin.common.files import read_json, write_json
from nearkin.common.tables import write_table
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.knn.evaluate.summary import evaluate
from nearkin.knn.split.splits import open_design
from nearkin.methods.neighbours import open_neighbours


def main(
    settings: Settings,
    dataset: list[Path],
    splits: Path,
    choice: Path,
    neighbours: list[Path],
    summary: Path,
    predictions: Path,
) -> None:
    searches = partial(open_neighbours, neighbours)
    data, design = open_dataset(*dataset), open_design(splits)
    results, table = evaluate(data, design, read_json(choice), searches, settings)
    write_table(predictions, table)
    write_json(summary, results)


run(main)
