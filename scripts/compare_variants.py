"""Gather and rank a study's variants."""

from nearkin.config.settings import VariantSettings
from nearkin.jobs.script import Job, run
from nearkin.report.variants import compare_variants


def main(job: Job) -> None:
    compare_variants(job.folder, job.inputs, job.settings(VariantSettings))


if __name__ == "__main__":
    run(main)
