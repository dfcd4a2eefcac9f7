"""A failure says why in a line or two, and loses nothing."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from project import DATA, Project, differing

WINE = {
    "task": "classify",
    "data": str(DATA / "wine.csv"),
    "target": "cultivar",
    "distances": ["euclidean", "cosine"],
    "scalers": "standard",
    "rivals": "none",
}
BAD = {
    "missing": ({"data": "absent.csv"}, "absent.csv"),
    "empty": ({"data": "empty.csv"}, "empty.csv is empty"),
    "header": ({"data": "header.csv"}, "header.csv"),
    "target": ({"target": "cultivr"}, "alcohol"),
    "one_class": ({"classes": [1]}, "only one class"),
    "small_class": ({"validation": {"folds": 50}}, "fewer rows than the 50 folds"),
    "words": (
        {"task": "regress", "data": str(DATA / "penguins.csv"), "target": "species"},
        "holds text",
    ),
    "continuous": ({"target": "alcohol"}, "task: regress"),
    "large_k": ({"k": 500}, "no larger than"),
    "filling": (
        {"data": {"generate": "topics"}, "target": "topic", "scalers": "standard"},
        "`standard` would fill",
    ),
    "refits": (
        {"data": {"generate": "blobs", "rows": 7000}, "target": "blob", "validation": "loo"},
        "Use folds",
    ),
}


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("failures"))
    (project.folder / "empty.csv").touch()
    (project.folder / "header.csv").write_text("alcohol,cultivar\n")
    studies = {name: WINE | settings for name, (settings, _) in BAD.items()} | {"good": WINE}
    return project, project.attempt(studies, "--keep-going")


@pytest.mark.parametrize("study", BAD)
def test_the_cause_is_on_the_terminal_and_the_traceback_in_the_log(failed, study):
    project, done = failed
    [cause] = {
        line for line in done.stderr.splitlines() if line.startswith(f"nearkin: study {study} ")
    }
    assert BAD[study][1] in cause and len(cause) < 500
    assert any(
        "Traceback" in log.read_text() for log in (project.results / study / "logs").iterdir()
    )


def test_bad_studies_do_not_stop_a_good_one(failed):
    project, done = failed
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert (project.results / "good" / "report.html").exists()
    assert re.findall(r'href="./(\w+)/', (project.results / "index.html").read_text()) == ["good"]


def test_a_config_mistake_stops_before_any_job(tmp_path):
    done = Project(tmp_path).attempt({"good": WINE, "bad": WINE | {"wieghts": "uniform"}})
    assert done.returncode == 1 and not (tmp_path / "results").exists()
    assert (
        done.stderr.splitlines()[-1]
        == "nearkin: study 'bad': Unknown key 'wieghts'. Did you mean 'weights'?"
    )


def test_data_where_results_would_overwrite_it_is_refused(tmp_path):
    done = Project(tmp_path).attempt(
        {"wine": WINE | {"data": str(tmp_path / "results/wine/tuning.csv")}}
    )
    assert done.returncode == 1 and "own results folder" in done.stderr


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("clean"))
    project.run({"wine": WINE})
    return project.files()


@pytest.mark.slow
def test_kill_9_at_any_moment(tmp_path, clean):
    project, rng = Project(tmp_path), np.random.default_rng(0)
    for stage in (
        "load_data",
        "search_neighbours.cosine_validation_1",
        "tune_settings",
        "plot_classes",
    ):
        run = subprocess.Popen(
            project.command({"wine": WINE}), stderr=subprocess.DEVNULL, start_new_session=True
        )
        while not (project.results / "wine" / "logs" / f"{stage}.log").exists():
            assert run.poll() is None
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.1))
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        project.run({"wine": WINE}, "--unlock")
    shutil.rmtree(
        tmp_path / ".snakemake"
    )  # not even Snakemake's list of incomplete files is needed
    assert project.run({"wine": WINE})
    assert not differing(project.files(), clean)


@pytest.mark.slow
def test_a_full_disk_leaves_no_partial_file(tmp_path, clean):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    project = Project(tmp_path)
    done = subprocess.run(
        project.command({"wine": WINE}), capture_output=True, text=True, preexec_fn=limit_file_size
    )
    assert done.returncode == 1 and "File too large" in done.stderr
    assert project.files("index.html", "settings").items() < clean.items()
    project.run({"wine": WINE})
    assert not differing(project.files(), clean)
