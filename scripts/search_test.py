"""Search one shard of the scored rows, for the chosen and the compared candidates."""

from nearkin.config.settings import ScoredSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.evaluate.search import search_scored
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.tuning import Chosen


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    chosen, settings = Chosen.open(job.inputs), job.settings(ScoredSettings)
    search_scored(dataset, design, chosen, settings, job.shard).save(job.outputs[0])


if __name__ == "__main__":
    run(main)
