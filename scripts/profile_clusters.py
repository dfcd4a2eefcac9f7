"""Give each row its cluster, and describe the clusters."""

from pathlib import Path

from nearkin.cluster.clustering import Clustering
from nearkin.cluster.scaled import open_scaler
from nearkin.common.files import read_arrays, read_json, write_json
from nearkin.common.tables import write_table
from nearkin.data.dataset import open_dataset
from nearkin.jobs.script import run


def main(
    dataset: list[Path],
    scaler: Path,
    centroids: Path,
    choice: Path,
    clusters: Path,
    means: Path,
    profiles: Path,
    categories: Path,
    words: Path,
    typical: Path,
    projection: Path,
    summary: Path,
) -> None:
    found = Clustering(open_dataset(*dataset), open_scaler(scaler), **read_arrays(centroids))
    write_table(clusters, found.cluster_table())
    write_table(means, found.centroid_table())
    write_table(profiles, found.profile_table())
    write_table(categories, found.category_table)
    write_table(words, found.word_table)
    write_table(typical, found.typical_table())
    write_table(projection, found.projection[0])
    write_json(summary, found.summary(read_json(choice)))


run(main)
