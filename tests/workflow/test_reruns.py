"""An edit reruns what it touches and nothing else, and ends where a clean build would."""

import os
import shutil

import numpy as np
import pytest
from project import DATA, Project, copy_checkout, differing

WINE = {
    "task": "classify",
    "data": "wine.csv",
    "target": "cultivar",
    "scalers": ["standard"],
    "distances": ["euclidean"],
    "rivals": "none",
}
OTHER = {"task": "cluster", "data": {"generate": "blobs", "rows": 200}, "k": {"to": 5}}
AFTER_SEARCH = {"check_study", "tune_settings", "search_test", "evaluate_choice"}
PAGES = {"write_report", "write_index"}


def with_wine(folder, checkout):
    project = Project(folder, checkout)
    shutil.copy(DATA / "wine.csv", folder)
    return project


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("code") / 'l\'été à "deux"')


@pytest.fixture
def project(tmp_path, checkout):
    project = with_wine(tmp_path / "my stüdy's $HOME", checkout)
    project.build({"wine": WINE})
    return project


def append(path, text="\n# edited\n"):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def test_nothing_runs_when_nothing_changed(project):
    studies = {"wine": WINE, "other": OTHER}
    project.run(studies)
    (project.folder / "wine.csv").touch()
    reordered = {name: dict(reversed(study.items())) for name, study in reversed(studies.items())}
    assert not project.run(reordered)
    shutil.rmtree(project.folder / ".snakemake")
    assert not project.run(studies)
    assert set(project.run(studies | {"wine": WINE | {"confidence": 0.9}})) & {
        "evaluate_choice",
        "fit_kmeans",
        "tune_settings",
    } == {"evaluate_choice"}
    assert "study=other" not in project.log


def test_settings_rerun_only_what_they_touch(project):
    study = WINE | {"distances": ["euclidean", "gaussian", "cosine"]}
    assert project.build({"wine": study}) == dict.fromkeys(["search_neighbours", *AFTER_SEARCH], 1)
    assert "distance=cosine" in project.log
    study |= {"k": [2, 32], "weights": "softmax", "score": "roc_auc", "p": 4}
    assert set(project.build({"wine": study})) == AFTER_SEARCH
    assert project.build({"wine": study | {"k": [3, 129]}})["search_neighbours"] == 2


def test_data_replaced_by_an_older_file_of_the_same_size(project):
    path = project.folder / "wine.csv"
    assert not project.build({"wine": WINE})  # by now its hash is remembered
    before, text = path.stat(), path.read_bytes()
    path.write_bytes(text.replace(b"14.23", b"11.11", 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size and path.read_bytes() != text
    assert set(project.build({"wine": WINE})) == {
        "load_data",
        "split_rows",
        "fit_scalers",
        "search_neighbours",
        *AFTER_SEARCH,
    }


@pytest.mark.slow
def test_code_edits_rerun_what_imports_them(tmp_path):
    checkout = copy_checkout(tmp_path / "code")
    project, library = with_wine(tmp_path / "work", checkout), checkout / "src" / "nearkin"
    project.run({"wine": WINE})
    (project.results / "wine" / "figures" / "confusion.png").unlink()
    assert set(project.run({"wine": WINE})) == {"plot_classes", *PAGES}
    (project.results / "wine" / "figures" / "curves.pdf").unlink()
    assert set(project.run({"wine": WINE})) == {"plot_classes", *PAGES}
    append(library / "figures" / "style.py")
    assert set(project.run({"wine": WINE})) == {
        "plot_tuning",
        "plot_classes",
        "plot_importance",
        *PAGES,
    }
    append(checkout / "workflow" / "report" / "knn.html", "\n")
    assert set(project.run({"wine": WINE})) == PAGES
    append(library / "__init__.py", '\n__version__ = "99"\n')
    assert {"load_data", "search_neighbours"} <= set(project.build({"wine": WINE}))


@pytest.mark.slow
def test_an_edited_kernel_is_compiled_afresh(tmp_path):
    checkout = copy_checkout(tmp_path / "code")
    project = with_wine(tmp_path / "work", checkout)

    def distances():
        jobs = project.build({"wine": WINE}, "neighbours/euclidean/validation_1.npz")
        return jobs, np.load(project.results / "wine/neighbours/euclidean/validation_1.npz")[
            "standard/distances"
        ]

    _, before = distances()
    # Callers in other files inline this function, and Numba's own cache would not notice.
    metric = checkout / "src" / "nearkin" / "engine" / "kernels" / "metric.py"
    metric.write_text(
        metric.read_text().replace("return np.sqrt(total)\n", "return 2 * np.sqrt(total)\n")
    )
    jobs, after = distances()
    assert jobs["search_neighbours"] == 1 and not jobs["load_data"]
    assert (after == 2 * before).all()


@pytest.mark.slow
def test_any_sequence_of_edits_ends_in_a_clean_build(project, tmp_path, checkout):
    final = {"wine": WINE | {"k": [3, 5]}}
    wide = {"scalers": ["standard+correlation"], "distances": ["cosine", "euclidean"], "shards": 2}
    project.run({"wine": WINE | wide | {"training_error": True, "vary": {"k": [1]}}})
    mine = project.results / "wine" / "figures" / "my sketch.png"
    mine.write_text("not nearkin's")
    project.attempt({"wine": WINE | {"seed": 5}}, "--dry-run")
    project.build({"wine": WINE | {"seed": 7}}, "splits.npz")
    shutil.rmtree(project.folder / ".snakemake")
    project.run(final)
    clean = with_wine(tmp_path / "clean", checkout)
    clean.run(final)
    assert differing(project.files(), clean.files()) == ["wine/figures/my sketch.png"]


@pytest.mark.slow
def test_variants_share_their_parents_searches(project):
    jobs = project.build(
        {"wine": WINE | {"vary": {"score": ["accuracy", "roc_auc"], "seed": [1]}}}, "variants.csv"
    )
    assert (
        jobs["load_data"],
        jobs["split_rows"],
        jobs["search_neighbours"],
        jobs["tune_settings"],
    ) == (0, 1, 1, 3)


@pytest.mark.slow
def test_shards_and_cores_change_no_result(tmp_path, checkout):
    study = WINE | {"test": {"folds": 3}, "scalers": ["none", "standard"], "training_error": True}
    whole, sharded = (with_wine(tmp_path / name, checkout) for name in ("whole", "sharded"))
    whole.run({"wine": study}, "results/wine/summary.json", "--cores", "1")
    jobs = sharded.build({"wine": study | {"shards": 4}})
    assert (jobs["search_neighbours"], jobs["search_test"]) == (8, 4)
    assert not differing(*(p.files("settings", "neighbours", "test") for p in (whole, sharded)))
