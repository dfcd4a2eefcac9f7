"""What a run does last, whether its jobs succeeded or not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from nearkin.jobs.leftovers import remove_leftovers, set_aside_outdated
from nearkin.jobs.plan import Plan
from nearkin.jobs.script import failure_in
from nearkin.jobs.snakemake_state import PlannedJob
from nearkin.jobs.studies import RESULTS
from nearkin.report.answers import finished, study_lines


def end_run(plan: Plan, jobs: Sequence[PlannedJob], started: float) -> list[str]:
    """Tidy up, and return the lines to print: each answer, and then the cause of each failure."""
    with suppress(OSError):  # the failure may be a full disk
        _tidy(plan, jobs)
    return [*_answers(plan, jobs), *_failures(jobs, started)]


def _tidy(plan: Plan, jobs: Sequence[PlannedJob]) -> None:
    current = {file for job in jobs if job.is_current for file in job.outputs}
    unfinished = {file for job in jobs if not job.is_current for file in job.outputs}
    index, listed = RESULTS / "index.html", finished(RESULTS)
    for study in plan.studies:
        set_aside_outdated(study.folder, current, unfinished)
        if study.folder / "report.html" in current:  # so the run knew every file that it needs
            keep = {file.resolve() for file in current | unfinished} | plan.data_files()
            remove_leftovers(study.folder, {job.log for job in jobs if job.log}, keep)
    has_changed = listed != finished(RESULTS) or any(
        file.name == "report.html" for job in jobs if job.ran for file in job.outputs
    )
    if index in unfinished or (index not in current and has_changed and index.exists()):
        from nearkin.report.pages import write_index  # here, because few runs need Jinja

        write_index(RESULTS)


def _answers(plan: Plan, jobs: Sequence[PlannedJob]) -> Iterator[str]:
    current = {file for job in jobs if job.is_current for file in job.outputs}
    for study in plan.studies:
        if study.folder / "summary.json" in current:
            yield from study_lines(study.folder)


def _failures(jobs: Sequence[PlannedJob], started: float) -> Iterator[str]:
    logs = sorted(job.log for job in jobs if job.log and job.log.exists() and not job.is_current)
    causes = (failure_in(log) for log in logs if log.stat().st_mtime >= started)
    return (f"nearkin: {cause}" for cause in causes if cause)
