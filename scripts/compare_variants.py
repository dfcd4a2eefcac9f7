"""Gather and rank a study's variants."""

from pathlib import Path

from nearkin.common.files import write_json
from nearkin.common.tables import by_column, write_table
from nearkin.jobs.script import Settings, run
from nearkin.report.variants import gather, ranking


def main(
    settings: Settings, summaries: list[Path], details: list[Path], variants: Path, gathered: Path
) -> None:
    results = gather(settings["varied"], summaries, details)
    write_json(gathered, results)
    write_table(variants, by_column(ranking(results)))


run(main)
