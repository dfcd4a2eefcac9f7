"""Refit the chosen candidate on all labelled rows."""

from nearkin.config.settings import FitSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.tune.tuning import Chosen, Misses
from nearkin.model.knn import fit_chosen


def main(job: Job) -> None:
    dataset, settings = Dataset.open(job.inputs), job.settings(FitSettings)
    model = fit_chosen(dataset, Chosen.open(job.inputs), Misses.open(job.inputs), settings)
    model.save(job.outputs[0])


if __name__ == "__main__":
    run(main)
