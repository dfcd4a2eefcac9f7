"""Write the page that lists the studies."""

from pathlib import Path

from nearkin.jobs.script import run
from nearkin.report.pages import write_index


def main(summaries: list[Path], page: Path) -> None:
    write_index(page, summaries)


run(main)
