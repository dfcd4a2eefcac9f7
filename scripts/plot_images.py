"""Draw sample pictures, and the misread ones."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.data.dataset import open_dataset
from nearkin.figures import pictures as draw
from nearkin.figures.style import save
from nearkin.jobs.script import Settings, run


def main(
    settings: Settings,
    dataset: list[Path],
    summary: Path,
    samples: list[Path],
    mistakes: list[Path],
) -> None:
    data = open_dataset(*dataset)
    save(draw.samples(data, settings["interpolation"]), samples)
    save(draw.mistakes(data, read_json(summary)["mistakes"]), mistakes)


run(main)
