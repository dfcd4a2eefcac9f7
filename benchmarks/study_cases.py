"""A whole study, through Snakemake or Python, beside scikit-learn scripts of the same grid.

Each contender is a new process that reads the same file and uses the same five folds.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Case, Contest
from nearkin.common.home import HOME, SNAKEFILE
from nearkin.common.threads import thread_count

GRID: dict[str, Any] = {
    "scalers": ["none", "min_max", "standard"],
    "distances": ["canberra", "minkowski", "euclidean", "cosine", "manhattan"],
    "k": list(range(1, 30, 2)),
    "weights": ["uniform", "inverse"],
}
PEERS = {"grid_search": "GridSearchCV", "one_search": "a one-search script"}


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="nearkin-benchmark-")


def snakemake(folder: Path, studies: dict[str, Any] | None, *targets: str) -> list[str]:
    """The command that runs these studies, or the demo, in a folder."""
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", SNAKEFILE]
    if studies:
        (folder / "studies.json").write_text(json.dumps({"studies": studies}))
        command += ["--configfile", str(folder / "studies.json")]
    return [*command, "--directory", str(folder), "--cores", str(thread_count())]


def digits() -> Any:
    import numpy as np

    table = np.loadtxt(HOME / "data" / "digits.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def generated() -> Any:
    import numpy as np

    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=20_000)
    return rng.normal(size=(20_000, 32)) + 0.5 * rng.normal(size=(5, 32))[labels], labels


@cache
def table_of(data: Callable[[], Any]) -> Path:
    import numpy as np

    rows, labels = data()
    fold = np.random.default_rng(0).permutation(len(rows)) % 5
    path = Path(scratch().name, f"{data.__name__}.csv")
    header = ",".join([*(f"x{i}" for i in range(rows.shape[1])), "fold", "label"])
    np.savetxt(
        path, np.column_stack([rows, fold, labels]), "%.10g", ",", header=header, comments=""
    )
    return path


def contest(data: Callable[[], Any], way: str, in_python: bool = False) -> Contest:
    table, folder = table_of(data), Path(scratch().name, "study")
    study = {
        "task": "classify",
        "rivals": "none",
        "data": str(table),
        "target": "label",
        "ties": "first",
        **GRID,
    }
    study |= {"test": "none", "validation": {"column": "fold"}}
    our_scores: dict[str, float] = {}

    def by_python() -> dict[str, float]:
        (settings := Path(scratch().name, "study.json")).write_text(json.dumps(study))
        command = [sys.executable, "-m", "benchmarks.nearkin_study", str(settings)]
        return dict(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))

    def by_snakemake() -> dict[str, float]:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        subprocess.run(
            snakemake(folder, {"s": study}, "results/s/summary.json"),
            capture_output=True,
            check=True,
        )
        with (folder / "results" / "s" / "tuning.csv").open() as stream:
            return {" ".join(row[:4]): float(row[4]) for row in list(csv.reader(stream))[1:]}

    def theirs() -> None:
        command = [sys.executable, "-m", "benchmarks.sklearn_study", way, str(table)]
        their_scores = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        # GridSearchCV averages folds where we pool them, and the digits have tied distances.
        assert len(their_scores) == len(our_scores)
        assert abs(max(their_scores.values()) - max(our_scores.values())) < 0.002
        assert all(
            abs(their_scores.get(name, score) - score) < 0.005 for name, score in our_scores.items()
        )

    ours = by_python if in_python else by_snakemake
    return Contest(ours, {PEERS[way]: theirs}, check=our_scores.update)


CASES = [
    Case(
        "study-digits-grid",
        "`snakemake` to summary.json on the digits, 450 settings, against GridSearchCV",
        partial(contest, digits, "grid_search"),
        10,
    ),
    Case(
        "study-digits-script",
        "`snakemake` to summary.json on the digits, 450 settings, against a tuned script",
        partial(contest, digits, "one_search"),
        1.5,
    ),
    Case(
        "study-digits-python",
        "The same study through `nearkin.study`, in a new process",
        partial(contest, digits, "one_search", in_python=True),
        5,
    ),
    Case(
        "study-20000",
        "The same grid through Snakemake, on generated 20,000 × 32",
        partial(contest, generated, "one_search"),
        10,
    ),
]
