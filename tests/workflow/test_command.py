"""`nearkin run`, as a user types it."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import yaml
from project import DATA
from snakemake_interface_logger_plugins.common import LogEvent

import nearkin
from nearkin.cli.starter import config_for
from nearkin.common.errors import InputError
from nearkin.jobs.locks import clear_dead_locks
from nearkin.jobs.script import FAILURE
from nearkin.jobs.terminal import Terminal

NEARKIN = Path(sys.executable).with_name("nearkin")
NO_CHOICES = {"target": None, "labels": None, "task": None, "name": None}


def nearkin_in(folder, *arguments):
    return subprocess.run([NEARKIN, *arguments], cwd=folder, capture_output=True, text=True)


def test_help_and_version_import_nothing_heavy():
    for option, expected in (("--help", "usage: nearkin"), ("--version", nearkin.__version__)):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", NEARKIN, option], capture_output=True, text=True
        )
        assert expected in done.stdout
        assert not any(name in done.stderr for name in ("numpy", "snakemake", "pydantic", "yaml"))


@pytest.mark.parametrize(
    ("file", "target", "task"),
    [
        ("penguins", "species", "classify"),
        ("penguins", "body_mass_g", "regress"),
        ("digits", -1, "classify"),
        ("wine", None, "cluster"),
    ],
)
def test_the_task_is_inferred(tmp_path, file, target, task):
    config = config_for(DATA / f"{file}.csv", tmp_path, **NO_CHOICES | {"target": target})
    assert yaml.safe_load(config.read_bytes())["studies"][file]["task"] == task


def test_a_matrix_takes_its_labels(tmp_path):
    np.save(tmp_path / "x.npy", np.zeros((30, 2)))
    np.save(tmp_path / "y.npy", np.arange(30) % 3)
    config = config_for(
        tmp_path / "x.npy", tmp_path, **NO_CHOICES | {"labels": str(tmp_path / "y.npy")}
    )
    study = yaml.safe_load(config.read_bytes())["studies"]["x"]
    assert study["task"] == "classify" and study["data"]["labels"].endswith("y.npy")


def test_an_edited_config_is_used_and_never_overwritten(tmp_path):
    def start(target):
        return config_for(DATA / "penguins.csv", tmp_path, **NO_CHOICES | {"target": target})

    start("sex")
    config = start("species")
    edited = config.read_text().replace("# k:", "k:")
    assert "target: species" in edited
    config.write_text(edited)
    assert start("species") == start(None) == config
    with pytest.raises(InputError, match=r"has your edits.*target island"):
        start("island")
    assert config.read_text() == edited


def test_a_job_that_leaves_no_cause_keeps_snakemakes_own_error(tmp_path):
    (tmp_path / "explained.log").write_text(f"{FAILURE}study wine: no such column\n")
    (tmp_path / "killed.log").touch()
    terminal = Terminal(False, list)

    def is_shown(log):
        facts = {"msg": "Error in rule", "event": LogEvent.JOB_ERROR, "log": [tmp_path / log]}
        return terminal.filter(logging.makeLogRecord(facts))

    assert is_shown("killed.log") and not is_shown("explained.log")


def test_mistakes_are_a_line(tmp_path):
    for arguments, cause in (
        (["absent.csv"], "absent.csv does not exist"),
        ([DATA / "wine.csv", "--target", "cultivr"], "Did you mean 'cultivar'?"),
        (["--configfile", "absent.yaml"], "absent.yaml"),
    ):
        done = nearkin_in(tmp_path, "run", *arguments)
        assert done.returncode == 1 and cause in done.stderr and len(done.stderr.splitlines()) <= 2


@pytest.mark.slow
def test_a_killed_run_is_resumed_but_a_live_one_keeps_its_lock(tmp_path):
    shutil.copy(DATA / "wine.csv", tmp_path / "my wine's {1}.csv")
    arguments = ["run", "my wine's {1}.csv", "--target", "cultivar", "--name", "wine"]
    dry = nearkin_in(tmp_path, *arguments, "--dry-run")
    assert dry.returncode == 0 and "load_data" in dry.stdout
    assert not (tmp_path / "results/wine/dataset").exists()
    with (tmp_path / "wine.nearkin.yaml").open("a") as config:
        config.write("    scalers: standard\n    distances: euclidean\n    rivals: none\n")
    run = subprocess.Popen(
        [NEARKIN, *arguments], cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while not (tmp_path / "results/wine/splits.npz").exists():
        assert run.poll() is None
        time.sleep(0.01)
    assert not clear_dead_locks(tmp_path)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    done = nearkin_in(tmp_path, *arguments)
    assert done.returncode == 0 and "Cleared the lock" in done.stderr
    assert len(done.stderr.splitlines()) < 8  # and not a line for each of its steps
    result, *_, report = done.stdout.splitlines()
    assert result.startswith("wine: F1 ") and Path(report.removeprefix("Report: ")).exists()
    assert nearkin_in(tmp_path, "run", "--configfile", "wine.nearkin.yaml").stdout == done.stdout


@pytest.mark.parametrize("send", [os.killpg, pytest.param(os.kill, marks=pytest.mark.slow)])
def test_an_interrupt_ends_the_run_and_its_jobs_within_a_second(tmp_path, send):
    endless = {"data": {"generate": "blobs", "rows": 50_000}, "k": 60, "restarts": 10_000}
    config = {"studies": {"long": {"task": "cluster", **endless}}}
    (tmp_path / "long.yaml").write_text(yaml.safe_dump(config))
    run = subprocess.Popen(
        [NEARKIN, "run", "--configfile", "long.yaml", "--cores", "1"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(tmp_path.glob("results/long/logs/fit_kmeans*")):
        assert run.poll() is None
        time.sleep(0.02)
    family, start = psutil.Process(run.pid).children(recursive=True), time.monotonic()
    send(run.pid, signal.SIGINT)
    said = run.communicate(timeout=20)[1].decode()
    seconds = time.monotonic() - start
    assert seconds < 1 and run.returncode == 130 and said.startswith("nearkin: stopped")
    alive = psutil.wait_procs(family, timeout=0.5)[1]
    assert family and all(job.status() == psutil.STATUS_ZOMBIE for job in alive)
    assert not list(tmp_path.glob(".snakemake/locks/*"))
