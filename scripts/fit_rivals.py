"""Answer the scored rows with the rival models."""

from nearkin.config.settings import RivalSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.evaluate.rivals import fit_rivals
from nearkin.knn.split.splits import Design


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    fit_rivals(dataset, design, job.settings(RivalSettings)).save(job.folder)


if __name__ == "__main__":
    run(main)
