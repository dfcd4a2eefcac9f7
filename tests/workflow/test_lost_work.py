"""No command changes another's work, removes a user's file, or passes old results off as new."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from project import DATA, Project, differing

from nearkin.cli.starter import config_for

pytestmark = pytest.mark.slow

WINE = {"task": "classify", "data": str(DATA / "wine.csv"), "target": "cultivar", "k": 5}
WINE |= {"scalers": "standard", "distances": "euclidean", "rivals": "none"}


def listed(project):
    return re.findall(r'href="./(\w+)/', (project.results / "index.html").read_text())


def wait_for(path, run):
    while not path.exists():
        assert run.poll() is None
        time.sleep(0.005)


def test_no_other_command_changes_a_running_study(tmp_path):
    project = Project(tmp_path)
    command = project.command({"wine": WINE}, "results/wine/summary.json")
    run = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
    wait_for(project.results / "wine/splits.npz", run)
    os.killpg(run.pid, signal.SIGSTOP)
    try:
        before, other = project.files(), {"wine": WINE | {"k": 21}}
        assert project.attempt(other, "--dry-run").returncode == 0
        assert project.attempt(other, "--dag").returncode == 0
        assert "cannot be locked" in project.attempt(other).stderr
        assert not differing(project.files(), before)
    finally:
        os.killpg(run.pid, signal.SIGCONT)
    assert run.wait() == 0 and project.summary("wine")["best"]["k"] == 5
    assert not project.build({"wine": WINE})
    project.build(other)
    assert project.summary("wine")["best"]["k"] == 21


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    shutil.copy(DATA / "wine.csv", project.folder / "new.csv")
    project.run({"wine": WINE | {"predict": "new.csv"}})
    return project


@pytest.fixture
def project(finished, tmp_path):
    return Project(shutil.copytree(finished.folder, tmp_path / "copy"))


def test_clean_up_removes_only_what_nearkin_wrote(project):
    folder = project.results / "wine"
    mine = [
        "logs/notes.log",
        "settings/mine.json",
        "classes.csv",
        "figures/regions.png",
        "cross_check.csv",
    ]
    for name in mine:
        (folder / name).write_text('{"mine": true}')
    project.run({"wine": WINE | {"task": "regress", "target": "alcohol"}})
    assert all((folder / name).read_text() == '{"mine": true}' for name in mine)
    assert not any((folder / name).exists() for name in ("confusion.csv", "figures/curves.pdf"))
    # The prediction was the earlier model's.
    assert (folder / "outdated/predicted/new.csv").exists() and not (folder / "predicted").exists()


def test_a_second_config_adds_to_the_index_and_a_stale_report_leaves_it(project):
    project.run({"blobs": {"task": "cluster", "data": {"generate": "blobs", "rows": 99}, "k": 2}})
    assert listed(project) == ["blobs", "wine"]
    assert set(project.run({"wine": WINE | {"predict": "new.csv"}})) <= {"write_index"}
    project.build({"wine": WINE | {"k": 7}})
    assert listed(project) == ["blobs"] and (project.results / "wine/outdated/report.html").exists()
    project.run({"wine": WINE | {"k": 7, "predict": "new.csv"}})
    assert listed(project) == ["blobs", "wine"] and not (project.results / "wine/outdated").exists()


def test_a_failed_rerun_leaves_no_report_that_looks_current(project):
    assert project.attempt({"wine": WINE | {"target": "absent"}}).returncode == 1
    assert not listed(project) and not (project.results / "wine/report.html").exists()
    assert (project.results / "wine/outdated/report.html").exists()


def test_a_file_of_the_same_name_gets_a_study_of_its_own(tmp_path):
    def start(year, **choices):
        choices = {"target": "cultivar", "labels": None, "task": None, "name": None} | choices
        return config_for(tmp_path / year / "sales.csv", tmp_path, **choices)

    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        shutil.copy(DATA / "wine.csv", tmp_path / year / "sales.csv")
    first = start("2023")
    text = first.read_text()
    assert start("2024").name == start("2024").name == "sales_2024.nearkin.yaml"
    assert start("2023", target="alcohol", only_plans=True) != first
    assert start("2023") == first and first.read_text() == text


def test_limits_are_checked_before_any_search(tmp_path):
    rng, project = np.random.default_rng(0), Project(tmp_path)
    # Each level has just enough rows for a column of its own, but only in the final model.
    levels = {f"c{n}": [f"v{v}" for v in rng.permutation(4000) % 400] for n in range(13)}
    pd.DataFrame(levels | {"y": rng.integers(2, size=4000)}).to_csv(tmp_path / "t.csv", index=False)
    done = project.attempt({"wide": {"task": "classify", "data": "t.csv", "target": "y"}})
    assert (
        "5,200 one-hot columns" in done.stderr
        and not (project.results / "wide/neighbours").exists()
    )


def test_it_runs_without_a_writable_home(tmp_path):
    (tmp_path / "home").touch()  # a file, in which not even root can make a folder
    settings = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "MPL", "NUMBA"))}
    command = [sys.executable, "-c", "from nearkin.cli.main import main; exit(main())", "run"]
    done = subprocess.run(
        [*command, DATA / "wine.csv", "results/wine/scaler.npz"],
        cwd=tmp_path,
        env=settings | {"HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
