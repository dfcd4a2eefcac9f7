"""Draw each cluster's mean picture."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import clusters as figures
from nearkin.figures.style import save
from nearkin.jobs.script import Settings, run


def main(
    settings: Settings, dataset: list[Path], summary: Path, profiles: Path, centroids: list[Path]
) -> None:
    table, shape = read_table(profiles, text=["feature"]), read_json(dataset[0])["image"]
    save(figures.centroids(table, read_json(summary), shape, settings["interpolation"]), centroids)


run(main)
