"""Draw the confusion matrix and the curves."""

from pathlib import Path

from nearkin.figures import classes as draw
from nearkin.figures.style import save
from nearkin.files import read_json
from nearkin.job import run
from nearkin.tables import read_table


def main(
    summary: Path,
    confusion_table: Path,
    curves_table: Path,
    confusion: list[Path],
    curves: list[Path],
) -> None:
    results = read_json(summary)
    save(draw.confusion(read_table(confusion_table, text=["actual"]), results), confusion)
    save(draw.curves(read_table(curves_table, text=["class"]), results), curves)


run(main)
