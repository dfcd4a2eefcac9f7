"""Read a study's files."""

from nearkin.config.settings import LoadSettings
from nearkin.data.prepare.study import load_dataset
from nearkin.jobs.script import Job, log, run


def main(job: Job) -> None:
    dataset = load_dataset(job.settings(LoadSettings))
    dataset.save(job.folder)
    description = dataset.description
    log.info("%s rows in use.", f"{description.rows:,}")
    for column in description.columns:
        log.info("Column %(name)s: %(role)s (%(reason)s)", column)
    for sentence in description.notes + description.cautions:
        log.info("%s", sentence)


if __name__ == "__main__":
    run(main)
