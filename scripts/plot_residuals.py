"""Draw a regression's predictions and their errors."""

from pathlib import Path

from nearkin.figures import regression as draw
from nearkin.figures.style import save
from nearkin.files import read_json
from nearkin.job import run
from nearkin.tables import read_table


def main(
    summary: Path, predictions: Path, predicted_against_actual: list[Path], residuals: list[Path]
) -> None:
    table, results = read_table(predictions), read_json(summary)
    save(draw.predicted_against_actual(table, results), predicted_against_actual)
    save(draw.residuals(table, results), residuals)


run(main)
