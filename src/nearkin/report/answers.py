"""Each study's answer and cautions, as lines for a terminal."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from nearkin.common.files import read_json
from nearkin.report.sentences import how_good
from nearkin.report.wording import headline


def finished(results: Path) -> list[str]:
    """The studies in a results folder that have a report."""
    folders = (page.parent for page in results.glob("*/report.html"))
    return sorted(folder.name for folder in folders if (folder / "summary.json").is_file())


def answer_lines(name: str, summary: Mapping[str, Any]) -> list[str]:
    cautions = (f"Caution: {caution}" for caution in summary["cautions"])
    in_plain_words = [] if summary["task"] == "cluster" else [how_good(summary)]
    return [f"{name}: {headline(summary)}.", *in_plain_words, *cautions]


def study_lines(folder: Path) -> Iterator[str]:
    yield from answer_lines(folder.name, read_json(folder / "summary.json"))
    for file in sorted(folder.glob("predicted/*.csv")):
        record = folder / f"settings/predict_rows.{file.stem}.json"
        for caution in read_json(record).get("cautions", []) if record.is_file() else []:
            yield f"Caution: predicted/{file.name}: {caution}"
    drawn = (read_json(record) for record in sorted(folder.glob("settings/plot_*.json")))
    for caution in dict.fromkeys(c for record in drawn for c in record.get("cautions", [])):
        yield f"Caution: {caution}"
    if (folder / "report.html").exists():
        yield f"Report: {(folder / 'report.html').absolute()}"
