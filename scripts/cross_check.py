"""Check the scored candidates against scikit-learn."""

from nearkin.config.settings import ScoredSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.evaluate.cross_check import cross_check
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.tuning import Chosen
from nearkin.methods.neighbours import Searches


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    chosen, found = Chosen.open(job.inputs), Searches.open(job.inputs.all("test/*.npz"))
    cross_check(dataset, design, chosen, found, job.settings(ScoredSettings)).save(job.folder)


if __name__ == "__main__":
    run(main)
