"""Draw the rows on a plane, and what sets each cluster apart: its columns, or its words."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import clusters as figures
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(
    summary: Path,
    points: Path,
    columns: Path,
    words: Path,
    projection: list[Path],
    profiles: list[Path],
) -> None:
    study = read_json(summary)
    save(figures.projection(read_table(points), study), projection)
    if study["spherical"]:
        save(figures.top_words(read_table(words, text=["word"]), study), profiles)
    else:
        save(figures.profiles(read_table(columns, text=["feature"]), study), profiles)


run(main)
