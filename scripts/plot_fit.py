"""Draw the silhouettes, the spread of the restarts, and the convergence."""

from pathlib import Path

from nearkin.common.files import read_json
from nearkin.common.tables import read_table
from nearkin.figures import cluster_fit as figures
from nearkin.figures.style import save
from nearkin.jobs.script import run


def main(
    choice: Path,
    elbow: Path,
    silhouette_table: Path,
    restart_table: Path,
    convergence: Path,
    silhouettes: list[Path],
    restarts: list[Path],
) -> None:
    chosen = read_json(choice)
    save(figures.silhouettes(read_table(silhouette_table), chosen), silhouettes)
    runs, by_k, steps = map(read_table, (restart_table, elbow, convergence))
    save(figures.restarts(runs, by_k, steps, chosen), restarts)


run(main)
