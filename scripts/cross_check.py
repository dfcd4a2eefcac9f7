"""Check the scored settings against scikit-learn."""

from functools import partial
from pathlib import Path

from nearkin.dataset import open_dataset
from nearkin.evaluate.cross_check import cross_check
from nearkin.evaluate.lineup import lineup
from nearkin.files import read_json
from nearkin.job import Settings, run
from nearkin.neighbours.found import open_neighbours
from nearkin.split.splits import open_design
from nearkin.tables import by_column, write_table
from nearkin.tune.judge import Judge


def main(
    settings: Settings,
    dataset: list[Path],
    splits: Path,
    choice: Path,
    neighbours: list[Path],
    errors: Path,
    differences: Path,
) -> None:
    design, chosen = open_design(splits), read_json(choice)
    judge = Judge(open_dataset(*dataset), design.scored, design.scored.held, chosen["positive"])
    entrants = lineup(design, chosen, settings["compare"])
    by_setting, by_row = cross_check(
        judge, entrants, partial(open_neighbours, neighbours), settings
    )
    write_table(differences, by_column(by_row) or {"row": [], "cause": []})
    write_table(errors, by_column(by_setting))


run(main)
