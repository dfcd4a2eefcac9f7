"""Draw the silhouettes, the spread of the restarts, and the convergence."""

from pathlib import Path

from nearkin.figures import cluster_fit as figures
from nearkin.figures.style import save
from nearkin.files import read_json
from nearkin.job import run
from nearkin.tables import read_table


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
