"""Write the page that lists the studies."""

from pathlib import Path

from nearkin.files import read_json
from nearkin.job import run
from nearkin.report.pages import write_page

TEMPLATES = Path(__file__).parents[1] / "workflow" / "report"


def main(summaries: list[Path], page: Path) -> None:
    studies = {summary.parent.name: read_json(summary) for summary in sorted(summaries)}
    write_page(page, TEMPLATES, "index.html", studies=studies)


run(main)
