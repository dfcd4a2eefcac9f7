"""Fit and measure one share of the range of k."""

from nearkin.cluster.scaled import open_scaler
from nearkin.cluster.sweep import fit_kmeans
from nearkin.cluster.trial import save_trials
from nearkin.config.settings import SweepSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, log, run


def main(job: Job) -> None:
    dataset, scaler = Dataset.open(job.inputs), open_scaler(job.inputs)
    trials = fit_kmeans(dataset, scaler, job.settings(SweepSettings), job.shard)
    for trial in trials:
        log.info("k = %d: cost %.6g", trial.k, trial.cost)
    save_trials(job.outputs[0], trials)


if __name__ == "__main__":
    run(main)
