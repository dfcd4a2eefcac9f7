"""Fit and measure one share of the range of k."""

import logging
from pathlib import Path

from nearkin.cluster.scaled import open_scaler, scaled_rows
from nearkin.cluster.sweep import sweep
from nearkin.cluster.trial import save_trials
from nearkin.common.memory import require_memory
from nearkin.data.dataset import open_dataset
from nearkin.engine.kmeans.fit import Method
from nearkin.jobs.script import Settings, run

log = logging.getLogger("nearkin")


def main(settings: Settings, dataset: list[Path], scaler: Path, trials: Path) -> None:
    data, method = open_dataset(*dataset), Method(**settings["method"])
    streamed = method.algorithm == "minibatch"
    if not streamed:
        needed = 16 * data.features.numbers.size  # the scaled rows, and their tiled copy
        require_memory(needed, "Lloyd's algorithm", "Set `algorithm: minibatch`.")
    rows = scaled_rows(data, open_scaler(scaler), streamed)
    found = sweep(rows, settings["k"], method, settings["last_k"])
    for trial in found:
        log.info("k = %d: cost %.6g", trial.k, trial.cost)
    save_trials(trials, found)


run(main)
