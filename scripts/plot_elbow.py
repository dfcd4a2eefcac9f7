"""Draw the cost and the criteria against k."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import elbow as figures
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(table: Path, choice: Path, elbow: list[Path], criteria: list[Path]) -> None:
    by_k, chosen = read_table(table), read_json(choice)
    save(figures.elbow(by_k, chosen), elbow)
    save(figures.criteria(by_k, chosen), criteria)


run(main)
