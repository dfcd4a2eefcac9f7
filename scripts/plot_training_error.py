"""Draw training and held-out error against k."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import tuning as draw
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(tuning: Path, choice: Path, error_by_k: list[Path]) -> None:
    save(draw.error_by_k(read_table(tuning), read_json(choice)), error_by_k)


run(main)
