"""Draw the validation scores."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import tuning as draw
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(
    tuning: Path, choice: Path, score_by_k: list[Path], scaler_by_distance: list[Path]
) -> None:
    table, chosen = read_table(tuning), read_json(choice)
    save(draw.score_by_k(table, chosen), score_by_k)
    save(draw.scaler_by_distance(table, chosen), scaler_by_distance)


run(main)
