"""Draw the decision regions."""

from pathlib import Path

from nearkin.dataset import open_dataset
from nearkin.figures import regions as draw
from nearkin.figures.style import save
from nearkin.files import read_arrays, read_json
from nearkin.job import run
from nearkin.tune.setting import Setting


def main(dataset: list[Path], choice: Path, grid: Path, regions: list[Path]) -> None:
    best = Setting(**read_json(choice)["best"])
    save(draw.regions(open_dataset(*dataset), read_arrays(grid), best), regions)


run(main)
