"""Draw the confusion matrix and the curves."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import classes as draw
from nearkin.figures.style import save
from nearkin.jobs.script import run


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
