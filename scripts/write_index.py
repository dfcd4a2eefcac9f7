"""Write the page that lists the studies."""

from nearkin.jobs.script import Job, run
from nearkin.report.pages import write_index


def main(job: Job) -> None:
    write_index(job.folder)


if __name__ == "__main__":
    run(main)
