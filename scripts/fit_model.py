"""Refit the chosen candidate on all labelled rows."""

from nearkin.config.settings import ModelSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.tune.tuning import Chosen
from nearkin.model.knn import fit_knn


def main(job: Job) -> None:
    dataset, chosen = Dataset.open(job.inputs), Chosen.open(job.inputs)
    fit_knn(dataset, chosen.best, job.settings(ModelSettings)).save(job.outputs[0])


if __name__ == "__main__":
    run(main)
