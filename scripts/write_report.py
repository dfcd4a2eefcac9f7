"""Write a study's report."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.jobs.script import Settings, run
from nearkin.report.pages import Parts, write_page


def main(
    settings: Settings, dataset: list[Path], loaded: Path, parts: list[Path], page: Path
) -> None:
    shown = Parts(page.parent, parts)
    content = {
        "summary": shown.json("summary.json"),
        "data": read_json(dataset[0]),
        "hashes": read_json(loaded)["data"],
    }
    write_page(page, "report.html", parts=shown, **content, **settings)


run(main)
