"""Time each feature through each interface, at a usual size and at ten times the rows.

A full run rewrites its table in docs/benchmarks.md. Arguments choose among knn, clusters and
estimators.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd

import nearkin
from benchmarks.data import customers
from benchmarks.report import duration, write_section
from benchmarks.study_cases import snakemake
from nearkin.estimators import KMeans, KnnClassifier, KnnRegressor

SIZES = 5000, 50_000
Times = Iterator[tuple[str, str, float]]  # the work, the interface and the seconds


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run(folder: Path, *command: str) -> float:
    return seconds(partial(subprocess.run, command, cwd=folder, capture_output=True, check=True))


def command(folder: Path, *arguments: str) -> float:
    return run(folder, str(Path(sys.executable).with_name("nearkin")), *arguments)


@contextmanager
def timing(function: str) -> Iterator[list[float]]:
    """The time of each call, for a stage that Python runs only inside a study."""
    module, _, name = function.rpartition(".")
    original, times = getattr(import_module(module), name), []

    def timed(*arguments: Any) -> Any:
        start, result = time.perf_counter(), original(*arguments)
        times.append(time.perf_counter() - start)
        return result

    with patch(function, timed):
        yield times


def knn(folder: Path, table: pd.DataFrame, new: pd.DataFrame) -> Times:
    table.drop(columns="spend").to_csv(folder / "table.csv", index=False)
    new.to_csv(folder / "new.csv", index=False)
    study = {"task": "classify", "data": "table.csv", "target": "churned"}

    def make(*targets: str, **settings: Any) -> float:
        return run(folder, *snakemake(folder, {"s": study | settings}, *targets))

    def again(rule: str, file: str) -> float:
        return make(f"results/s/{file}", "--forcerun", rule)

    whole = "A default k-NN study, with its report"
    yield whole, "Snakemake", make()
    yield whole, "Command", command(folder, "run", "table.csv", "--target", "churned")
    with (
        timing("nearkin.knn.tune.in_memory.fit_scalers") as scaling,
        timing("nearkin.api.knn.evaluate") as scoring,
    ):
        start, result = (
            time.perf_counter(),
            nearkin.study(folder / "table.csv", "churned", progress=False),
        )
    studied = time.perf_counter() - start
    ranked = seconds(lambda: result.importance)
    yield whole, "Python", studied + ranked + seconds(result.save, folder / "saved")
    yield "… without its report", "Python", studied
    yield "Nothing to do", "Snakemake", make()
    yield "Importance", "Snakemake", again("rank_columns", "importance.csv")
    yield "Importance", "Python", ranked
    yield "Scores and intervals", "Snakemake", again("evaluate_choice", "summary.json")
    yield "Scores and intervals", "Python", sum(scoring)
    work = "Predicting as many new rows"
    yield work, "Snakemake", make("results/s/predicted/new.csv", predict="new.csv")
    yield work, "Command", command(folder, "predict", "results/s", "new.csv", "-o", "out.csv")
    yield work, "Python", seconds(result.model.predict, new)
    yield "The scalers, with five fits of `nca`", "Snakemake", again("fit_scalers", "scalers.npz")
    yield "The scalers, with five fits of `nca`", "Python", sum(scaling)


def clusters(folder: Path, table: pd.DataFrame, new: pd.DataFrame) -> Times:
    table.drop(columns=["spend", "churned"]).to_csv(folder / "rows.csv", index=False)
    studies = {"s": {"task": "cluster", "data": "rows.csv"}}
    whole = "A default clustering, with its report"
    yield whole, "Snakemake", run(folder, *snakemake(folder, studies))
    yield whole, "Command", command(folder, "run", "rows.csv")
    with timing("nearkin.cluster.clustering.stabilities") as resampling:
        start, result = time.perf_counter(), nearkin.study(folder / "rows.csv", progress=False)
    studied = time.perf_counter() - start
    yield whole, "Python", studied + seconds(result.save, folder / "saved")
    yield "… the clustering without its report", "Python", studied
    again = "results/s/summary.json", "--forcerun", "profile_clusters"
    work = "Stability (through Snakemake, with the profiles)"
    yield work, "Snakemake", run(folder, *snakemake(folder, studies, *again))
    yield work, "Python", sum(resampling)


def estimators(folder: Path, table: pd.DataFrame, new: pd.DataFrame) -> Times:
    rows, new = (side.drop(columns=["spend", "churned"]) for side in (table, new))
    models = {KnnClassifier(): table["churned"], KnnRegressor(): table["spend"], KMeans(): None}
    for model, target in models.items():
        yield f"`{model}.fit`", "Python", seconds(model.fit, rows, target)
        yield f"`{model}.predict`", "Python", seconds(model.predict, new)


def main(wanted: list[str]) -> None:
    warnings.simplefilter("ignore", nearkin.Caution)
    found: dict[str, dict[str, list[str]]] = {}
    for group in (knn, clusters, estimators):
        # The first and smallest size only fills the caches of compiled code and of imports.
        for rows in (1000, *SIZES) if not wanted or group.__name__ in wanted else ():
            with tempfile.TemporaryDirectory() as folder:
                for work, interface, spent in group(
                    Path(folder), *map(customers, [rows] * 2, (0, 1))
                ):
                    if rows in SIZES:
                        print(f"{work}, {interface}, {rows:,} rows: {duration(spent)}", flush=True)
                        found.setdefault(work, {}).setdefault(interface, []).append(duration(spent))
    interfaces = ["Snakemake", "Command", "Python"]
    lines = [["Work", *interfaces], ["---"] * 4]
    lines += [[work, *("; ".join(by.get(i, [])) for i in interfaces)] for work, by in found.items()]
    if not wanted:
        write_section("features", "\n".join(f"| {' | '.join(line)} |" for line in lines))


if __name__ == "__main__":
    main(sys.argv[1:])
