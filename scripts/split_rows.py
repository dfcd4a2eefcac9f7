"""Split the rows for testing and for validation."""

import logging
from pathlib import Path

from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.knn.split.grammar import split_rows
from nearkin.knn.split.splits import save_design

log = logging.getLogger("nearkin")


def main(settings: Settings, dataset: list[Path], splits: Path) -> None:
    design = split_rows(open_dataset(*dataset), **settings)
    save_design(splits, design)
    for name, level in (("test", design.test), ("validation", design.validation)):
        held = (
            f"{len(level)} split(s) hold out {len(level.held):,} rows in all" if level else "none"
        )
        log.info("%s: %s; %s", name, settings[name], held)
    for caution in design.cautions:
        log.info("%s", caution)


run(main)
