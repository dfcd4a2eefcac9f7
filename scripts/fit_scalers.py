"""Fit each scaler on each validation split."""

from nearkin.config.settings import ScaleSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.scale import fit_scalers
from nearkin.knn.split.splits import Design


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    fit_scalers(dataset, design, job.settings(ScaleSettings)).save(job.folder, dataset)


if __name__ == "__main__":
    run(main)
