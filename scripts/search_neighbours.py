"""Search one shard of the validation splits by one distance, under every scaler."""

from pathlib import Path

from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import Settings, run
from nearkin.knn.neighbours import SplitSearch
from nearkin.knn.split.splits import open_design
from nearkin.methods.neighbours import save_neighbours, tie_order
from nearkin.methods.scalers.store import open_scalers


def main(
    settings: Settings,
    dataset: list[Path],
    splits: Path,
    scalers: Path,
    distance: str,
    part: str,
    shard: int,
    neighbours: Path,
) -> None:
    data, validation = open_dataset(*dataset), open_design(splits).validation
    held_out = part == "validation"
    queries = validation.held if held_out else validation.training_queries()
    queries = queries.shard(shard, settings["shards"])
    order = tie_order(len(data.features), settings["ties"], settings["seed"])
    search = SplitSearch(data, validation, order, settings["depth"], settings.get("p", 3.0))
    found = {}
    for name, fits in open_scalers(scalers).items():
        by_split = fits * len(validation) if len(fits) == 1 else fits
        found[name] = search(queries, name, by_split.__getitem__, distance, held_out)
    save_neighbours(neighbours, found)


run(main)
