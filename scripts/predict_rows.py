"""Apply the saved model to one file."""

from pathlib import Path

from nearkin.common.tables import write_table
from nearkin.jobs.script import Settings, run
from nearkin.model.saved import load_model


def main(settings: Settings, model: Path, predicted: Path) -> None:
    write_table(predicted, load_model(model).explain(settings))


run(main)
