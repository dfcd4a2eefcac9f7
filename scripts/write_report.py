"""Write a study's report."""

from nearkin.config.settings import ReportSettings
from nearkin.jobs.script import Job, run
from nearkin.report.pages import write_report


def main(job: Job) -> None:
    write_report(job.folder, job.inputs, job.settings(ReportSettings))


if __name__ == "__main__":
    run(main)
