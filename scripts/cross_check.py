"""Check the scored settings against scikit-learn."""

from functools import partial
from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import by_column, write_table
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.knn.evaluate.cross_check import cross_check
from nearkin.knn.evaluate.candidates import scored_candidates
from nearkin.knn.split.splits import open_design
from nearkin.knn.tune.held_out import HeldOut
from nearkin.methods.neighbours import open_neighbours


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
    held_out = HeldOut(open_dataset(*dataset), design.scored, design.scored.held, chosen["positive"])
    candidates = scored_candidates(design, chosen, settings["compare"])
    by_setting, by_row = cross_check(
        held_out, candidates, partial(open_neighbours, neighbours), settings
    )
    write_table(differences, by_column(by_row) or {"row": [], "cause": []})
    write_table(errors, by_column(by_setting))


run(main)
