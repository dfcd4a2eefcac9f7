"""Draw the decision regions."""

from pathlib import Path

from nearkin.common.files import read_arrays, read_json
from nearkin.data.dataset import open_dataset
from nearkin.figures import regions as draw
from nearkin.figures.style import save
from nearkin.jobs.script import run
from nearkin.methods.candidate import Candidate


def main(dataset: list[Path], choice: Path, grid: Path, regions: list[Path]) -> None:
    best = Candidate(**read_json(choice)["best"])
    save(draw.regions(open_dataset(*dataset), read_arrays(grid), best), regions)


run(main)
