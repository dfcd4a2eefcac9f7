"""Search one shard of the scored rows, for the chosen and the compared settings."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.knn.evaluate.candidates import scored_candidates
from nearkin.knn.evaluate.search import search_lineup
from nearkin.knn.split.splits import open_design
from nearkin.methods.neighbours import save_neighbours


def main(
    settings: Settings,
    dataset: list[Path],
    splits: Path,
    choice: Path,
    shard: int,
    neighbours: Path,
) -> None:
    design = open_design(splits)
    candidates = scored_candidates(design, read_json(choice), settings["compare"])
    queries = design.scored.held.shard(shard, settings["shards"])
    found = search_lineup(open_dataset(*dataset), design.scored, queries, candidates, settings)
    save_neighbours(neighbours, found)


run(main)
