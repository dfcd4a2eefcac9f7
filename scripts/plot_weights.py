"""Draw the learnt column weights."""

from pathlib import Path

from nearkin.common.tables import read_table
from nearkin.figures import tuning as draw
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(weights: Path, feature_weights: list[Path]) -> None:
    save(draw.feature_weights(read_table(weights, text=["feature"])), feature_weights)


run(main)
