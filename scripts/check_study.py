"""Check the limits, and look for a feature that gives the target away."""

from nearkin.config.settings import CheckSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.evaluate.checks import check_study
from nearkin.knn.split.splits import Design


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    check_study(dataset, design, job.settings(CheckSettings)).save(job.folder)


if __name__ == "__main__":
    run(main)
