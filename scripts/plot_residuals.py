"""Draw a regression's predictions and their errors."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import regression as draw
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(
    summary: Path, predictions: Path, predicted_against_actual: list[Path], residuals: list[Path]
) -> None:
    table, results = read_table(predictions), read_json(summary)
    save(draw.predicted_against_actual(table, results), predicted_against_actual)
    save(draw.residuals(table, results), residuals)


run(main)
