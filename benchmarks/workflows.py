"""Time whole runs of `snakemake`, on generated data. A full run rewrites docs/benchmarks.md."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
import yaml

from benchmarks.data import customers
from benchmarks.report import write_section
from benchmarks.study_cases import snakemake
from nearkin.common.home import HOME

RNG = np.random.default_rng(0)
Runs = Iterator[tuple[str, list[str]]]  # the words for the table, and the command to time


def classes(rows: int, columns: int, count: int = 10) -> tuple[np.ndarray, np.ndarray]:
    labels = RNG.integers(count, size=rows)
    matrix = RNG.standard_normal((rows, columns), np.float32)
    matrix += (3 / columns**0.5 * RNG.standard_normal((count, columns), np.float32))[labels]
    return matrix, labels


def matrix_study(folder: Path, rows: int, columns: int, **settings: Any) -> dict[str, Any]:
    for name, array in zip(("x.npy", "y.npy"), classes(rows, columns), strict=True):
        np.save(folder / name, array)
    return {"s": {"task": "classify", "data": {"path": "x.npy", "labels": "y.npy"}, **settings}}


def demo(folder: Path) -> Runs:
    yield (
        "The demo, first run on a new machine",
        ["env", f"NUMBA_CACHE_DIR={folder}/cache", *snakemake(folder, None)],
    )
    (folder / "again").mkdir()
    yield "The demo", ["env", f"NUMBA_CACHE_DIR={folder}/cache", *snakemake(folder / "again", None)]
    yield "The demo, with nothing to do", snakemake(folder / "again", None)


def experiments(folder: Path) -> Runs:
    (folder / "data").symlink_to(HOME / "data")
    configs = (
        yaml.safe_load(path.read_bytes()) for path in (HOME / "config" / "experiments").iterdir()
    )
    yield (
        "All five experiments",
        snakemake(folder, {n: s for c in configs for n, s in c["studies"].items()}),
    )


def housing(folder: Path) -> Runs:
    if (path := Path(os.environ.get("NEARKIN_REAL_DATA", ""), "everyday", "housing.csv")).exists():
        study = {"task": "regress", "data": str(path.absolute()), "target": "median_house_value"}
        yield (
            "California housing (real, 20,640 rows), defaults, with its report",
            snakemake(folder, {"s": study}),
        )


def many_levels(folder: Path) -> Runs:
    table = customers(15_000, towns=1000).drop(columns="spend")
    table.to_csv(folder / "table.csv", index=False)
    study = {"s": {"task": "classify", "data": "table.csv", "target": "churned"}}
    yield (
        "15,000 rows with a 1,000-level category, defaults, to summary.json",
        snakemake(folder, study, "results/s/summary.json"),
    )
    (folder / "again").mkdir()
    study["s"]["data"] = "../table.csv"
    yield "… the same from the start, with its report", snakemake(folder / "again", study)


def big_csv(folder: Path) -> Runs:
    matrix, labels = classes(3_000_000, 32)
    table = pa.table({**{f"x{i}": column for i, column in enumerate(matrix.T)}, "y": labels})
    pyarrow.csv.write_csv(table, folder / "big.csv")
    study = {"s": {"task": "classify", "data": "big.csv", "target": "y"}}
    size = (folder / "big.csv").stat().st_size / 1e9
    yield (
        f"Loading a CSV of {size:.1f} GB",
        snakemake(folder, study, "results/s/dataset/dataset.json"),
    )


def leave_one_out(folder: Path) -> Runs:
    loo = {"test": "none", "validation": "loo", "distances": "euclidean"}
    for rows, scaler in ((50_000, "none"), (2000, "standard")):
        study = matrix_study(folder, rows, 32, scalers=scaler, **loo)
        yield (
            f"Leave-one-out, {rows:,} × 32, scaler {scaler}",
            snakemake(folder, study, "results/s/summary.json"),
        )


def relief(folder: Path) -> Runs:
    study = matrix_study(folder, 50_000, 32, scalers="standard+relief")
    yield "Relief on five folds, 50,000 × 32", snakemake(folder, study, "results/s/scalers.npz")


def embeddings(folder: Path) -> Runs:
    yield (
        "200,000 × 768, defaults, with its report",
        snakemake(folder, matrix_study(folder, 200_000, 768)),
    )


def documents(folder: Path) -> Runs:
    study = {"task": "classify", "data": {"generate": "topics", "rows": 100_000, "words": 100_000}}
    yield (
        "100,000 documents × 100,000 words, defaults, with its report",
        snakemake(folder, {"s": study}),
    )


def million_rows(folder: Path) -> Runs:
    study = {
        "task": "regress",
        "data": {"generate": "regression", "rows": 1_000_000, "columns": 2, "informative": 2},
    }
    study |= {"test": {"folds": 2}, "scalers": "standard", "distances": "euclidean"}
    yield (
        "A million rows × 2, all predicted, to summary.json",
        snakemake(folder, {"s": study}, "results/s/summary.json"),
    )
    yield "… then its figures, model and report", snakemake(folder, {"s": study})
    np.save(folder / "new.npy", classes(1_000_000, 2)[0])
    predicting = {"s": study | {"predict": "new.npy"}}
    yield (
        "… then predicting a million new rows",
        snakemake(folder, predicting, "results/s/predicted/new.csv"),
    )


def clusters(folder: Path) -> Runs:
    study = {
        "task": "cluster",
        "data": {"generate": "blobs", "rows": 200_000, "columns": 16, "clusters": 6},
    }
    yield (
        "Clustering 200,000 × 16, k = 1…12 with silhouette and gap, with its report",
        snakemake(folder, {"s": study}),
    )
    streamed = matrix_study(folder, 10_000_000, 16, task="cluster", algorithm="minibatch")
    yield "Mini-batch on 10 million × 16, k = 1…12, with its report", snakemake(folder, streamed)


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and the most private memory that any one process held, in GB."""
    start, most = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log, psutil.Popen(command, stdout=log, stderr=log) as run:
        while True:
            with suppress(psutil.TimeoutExpired):
                status = run.wait(0.1)
                break
            with suppress(psutil.Error):
                used = (process.memory_info() for process in (run, *run.children(recursive=True)))
                most = max(most, *(memory.rss - memory.shared for memory in used))
        if status:
            log.seek(0)
            sys.exit(log.read().decode()[-3000:])
    return time.perf_counter() - start, most / 1e9


def main(wanted: list[str]) -> None:
    groups: list[Callable[[Path], Runs]] = [
        *(demo, housing, many_levels, experiments, big_csv, leave_one_out, relief),
        *(embeddings, documents, million_rows, clusters),
    ]
    table = ["| Run | Seconds | Largest process, GB |", "| --- | --- | --- |"]
    for group in (group for group in groups if not wanted or group.__name__ in wanted):
        with tempfile.TemporaryDirectory() as folder:
            for words, command in group(Path(folder)):
                table.append("| {} | {:.1f} | {:.2f} |".format(words, *measure(command)))
                print(table[-1], flush=True)
    if not wanted:
        write_section("workflows", "\n".join(table))


if __name__ == "__main__":
    main(sys.argv[1:])
