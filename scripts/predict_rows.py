"""Apply the saved model to one file."""

from pathlib import Path

from nearkin.job import Settings, run
from nearkin.model.saved import load_model
from nearkin.tables import write_table


def main(settings: Settings, model: Path, predicted: Path) -> None:
    write_table(predicted, load_model(model).explain(settings))


run(main)
