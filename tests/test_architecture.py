"""The rules of docs/architecture.md that a reader cannot see in any one file."""

import ast
from graphlib import TopologicalSorter

import numpy as np
import pytest
from in_memory import QUICK, study
from real_data import ROOT

from nearkin.figures.catalogue import FIGURES
from nearkin.methods import scores

SOURCE = ROOT / "src"
FILES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}
STAGES = ["data", "knn.split", "knn.scale", "knn.neighbours", "knn.tune", "knn.evaluate", "api"]


def imports(path):
    """Every module that a file names, at its top or inside a function."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in FILES else node.module for name in inner)


IMPORTS = {module: set(imports(path)) for module, path in FILES.items()}


def users_of(library):
    return {m for m, names in IMPORTS.items() if any(n.split(".")[0] == library for n in names)}


def test_no_files_import_each_other():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) > len(FILES)


def test_a_stage_imports_only_earlier_ones():
    def stage(module):
        return next(
            (i for i, s in enumerate(STAGES) if f"{module}.".startswith(f"nearkin.{s}.")), -1
        )

    later = [(m, n) for m, names in IMPORTS.items() for n in names if 0 <= stage(m) < stage(n)]
    assert not later


def test_snakemake_and_scikit_learn_stay_in_their_places():
    assert users_of("snakemake") == {"nearkin.jobs.snakemake_state"}
    others = {module for module in users_of("sklearn") if ".estimators" not in module}
    assert others <= {"nearkin.knn.evaluate.cross_check", "nearkin.knn.evaluate.rivals"}


def test_a_script_can_be_imported_without_running():
    for path in (ROOT / "scripts").glob("*.py"):
        names = {"__name__": path.stem}
        exec(compile(path.read_bytes(), path, "exec"), names)
        assert callable(names["main"])


def test_figures_that_share_a_job_share_their_tasks():
    assert len({(f.job, f.tasks) for f in FIGURES.values()}) == len(
        {f.job for f in FIGURES.values()}
    )


def test_a_new_score_is_one_record_and_keeps_its_own_range(monkeypatch):
    def bias(outcome, parts):
        return parts.mean(outcome.prediction.predicted - outcome.actual)

    record = scores.Score("bias", "bias", "regress", bias, (-np.inf, np.inf))
    monkeypatch.setitem(scores.SCORES, "bias", record)
    rng = np.random.default_rng(0)
    result = study(rng.normal(size=(200, 2)), 100 * rng.normal(size=200), **QUICK)
    low, high = result.summary["intervals"]["bias"]
    assert result.summary["scores"]["bias"] == pytest.approx(-result.predictions["residual"].mean())
    assert low < -1 and high > 1
