"""Tabulate the predictions by class."""

from nearkin.jobs.script import Job, run
from nearkin.knn.evaluate.classes import tabulate_classes
from nearkin.knn.evaluate.evaluation import Evaluation


def main(job: Job) -> None:
    tabulate_classes(Evaluation.open(job.inputs)).save(job.folder)


if __name__ == "__main__":
    run(main)
