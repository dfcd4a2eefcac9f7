"""Read a study's files."""

import logging
from pathlib import Path

from nearkin.data.dataset import save_dataset
from nearkin.data.prepare.study import load_dataset
from nearkin.jobs.script import Settings, run

log = logging.getLogger("nearkin")


def main(settings: Settings, dataset: list[Path]) -> None:
    loaded = load_dataset(settings)
    save_dataset(loaded, *dataset)
    description = loaded.description
    log.info("%s rows in use.", f"{description.rows:,}")
    for column in description.columns:
        log.info("Column %(name)s: %(role)s (%(reason)s)", column)
    for sentence in description.notes + description.cautions:
        log.info("%s", sentence)


run(main)
