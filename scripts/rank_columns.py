"""Rank the input columns by how much the chosen model needs them."""

from nearkin.common.tables import write_table
from nearkin.config.settings import ModelSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.knn.evaluate.importance import rank_columns
from nearkin.knn.split.splits import Design
from nearkin.knn.tune.tuning import Chosen


def main(job: Job) -> None:
    dataset, design = Dataset.open(job.inputs), Design.open(job.inputs)
    table = rank_columns(dataset, design, Chosen.open(job.inputs), job.settings(ModelSettings))
    write_table(job.outputs[0], table)


if __name__ == "__main__":
    run(main)
