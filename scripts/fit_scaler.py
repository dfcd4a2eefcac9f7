"""Fit a clustering's scaler on all rows."""

from nearkin.cluster.scaled import fit_cluster_scaler, save_scaler
from nearkin.config.settings import ClusterScaleSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run


def main(job: Job) -> None:
    scaler = fit_cluster_scaler(Dataset.open(job.inputs), job.settings(ClusterScaleSettings))
    save_scaler(scaler, job.folder)


if __name__ == "__main__":
    run(main)
