"""Choose the number of clusters, and tabulate the evidence."""

import logging
from pathlib import Path

from nearkin.cluster import sweep_tables
from nearkin.cluster.choice import choose
from nearkin.cluster.trial import open_trials
from nearkin.common.files import write_arrays, write_json
from nearkin.common.tables import write_table
from nearkin.jobs.script import run

log = logging.getLogger("nearkin")


def main(
    trials: list[Path],
    elbow: Path,
    restarts: Path,
    convergence: Path,
    silhouettes: Path,
    centroids: Path,
    choice: Path,
) -> None:
    tried = open_trials(trials)
    chosen = choose(tried)
    record = sweep_tables.choice_record(chosen, tried)
    for sentence in (record["reason"], record["agreement"], *record["cautions"]):
        log.info("%s", sentence)
    write_table(elbow, sweep_tables.elbow_table(tried))
    write_table(restarts, sweep_tables.restart_table(tried))
    write_table(convergence, sweep_tables.convergence_table(chosen.shown))
    write_table(silhouettes, sweep_tables.silhouette_table(chosen.shown))
    write_arrays(centroids, {"centroids": chosen.shown.centroids})
    write_json(choice, record)


run(main)
