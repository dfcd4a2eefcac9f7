"""Split the rows for testing and for validation."""

from nearkin.config.settings import SplitSettings
from nearkin.data.dataset import Dataset
from nearkin.jobs.script import Job, log, run
from nearkin.knn.split.grammar import split_rows


def main(job: Job) -> None:
    settings = job.settings(SplitSettings)
    design = split_rows(Dataset.open(job.inputs), settings)
    design.save(job.folder)
    for line in (settings, *design.cautions):
        log.info("%s", line)


if __name__ == "__main__":
    run(main)
