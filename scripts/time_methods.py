"""Time two ways of doing the study's main computation."""

from nearkin.common.tables import write_table
from nearkin.config.settings import TimingSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, run
from nearkin.report.timings import time_methods


def main(job: Job) -> None:
    dataset, k = Dataset.open(job.inputs), job.inputs.json("summary.json")["best"]["k"]
    write_table(job.outputs[0], time_methods(dataset, k, job.settings(TimingSettings)))


if __name__ == "__main__":
    run(main)
