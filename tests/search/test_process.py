"""The engine as part of a process: its imports, its cache of compiled code, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

from nearkin.common.threads import map_in_threads
from nearkin.engine.kernels import compiler


def output_of(program, **environment):
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def test_planning_needs_neither_numpy_nor_numba():
    program = (
        "import sys, nearkin.methods.distances, nearkin.engine.kmeans.method;"
        "print({'numpy', 'numba'} & set(sys.modules))"
    )
    assert output_of(program) == "set()"


def test_a_dense_search_loads_neither_sparse_matrices_nor_pandas():
    program = (
        "import sys, nearkin; nearkin.nearest({'a': 1}, [[2]], 1);"
        "print({'scipy.sparse', 'pandas'} & set(sys.modules))"
    )
    assert output_of(program) == "set()"


def test_each_cpu_has_its_own_cache(tmp_path):
    program = "from nearkin.engine.kernels.compiler import cache_folder; print(cache_folder())"
    targets = [("generic", ""), ("generic", "+avx2"), ("haswell", "+avx2")]
    folders = {
        output_of(program, NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES=more, NUMBA_CACHE_DIR=tmp_path)
        for name, more in targets
    }
    assert len(folders) == 3


@pytest.fixture
def private_folder(tmp_path, monkeypatch):
    """Where the cache goes when the home folder cannot be written, as here, where it is a file."""
    (tmp_path / "home").touch()
    (tmp_path / "temporary").mkdir(mode=0o700)
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path.resolve() / "temporary" / f"nearkin-{os.geteuid()}"


def test_without_a_home_the_cache_is_a_private_temporary_folder(private_folder):
    assert Path(compiler.cache_folder()).parent == private_folder
    assert private_folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("fault", ["open folder", "open parent", "link"])
def test_a_folder_that_others_could_write_is_never_the_cache(fault, private_folder, tmp_path):
    if fault == "link":
        private_folder.symlink_to(tmp_path)
    else:
        private_folder.mkdir(mode=0o700)
        (private_folder if fault == "open folder" else private_folder.parent).chmod(0o777)
    assert compiler.cache_folder() is None


def test_a_kernel_runs_without_any_cache(monkeypatch):
    monkeypatch.setattr(compiler, "_CACHE_FOLDER", None)
    double = compiler.kernel()(lambda value: 2 * value)
    assert (double(4), double.stats.cache_path) == (8, None)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_an_error_in_one_thread_stops_the_loops_of_the_others(error):
    started, done = threading.Event(), []

    def step(number):
        started.set()
        time.sleep(0.001)
        done.append(number)

    def work(fails):
        if fails:
            started.wait()
            raise error
        map_in_threads(step, range(5000), 2)

    before = threading.active_count()
    with pytest.raises(error):
        map_in_threads(work, [True, False], 2)
    assert len(done) < 5000
    assert threading.active_count() == before


LONG_WORK = {
    "screen": "nearest(rows[:size], rows[:size], 5, 'manhattan', threads=threads)",
    "direct": "pairwise(rows[:size // 99], rows[:size // 9], 'minkowski', p=2.2, threads=threads)",
    "tree": "nearest(rows[:size, :16], rows[:size, :16], 5, 'minkowski', p=2.2, threads=threads)",
    "sparse": "nearest(words[:size], words[:size], 5, 'minkowski', p=2.2, threads=threads)",
    "kmeans": "kmeans(rows[:size, :8], size // 200, init='random', threads=threads)",
    "sparse kmeans": "kmeans(words[:size], size // 1000, restarts=100, threads=threads)",
}


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("work", LONG_WORK)
def test_ctrl_c_ends_work_that_would_take_minutes(work, threads):
    program = f"""
import signal, numpy as np, scipy.sparse
from nearkin import kmeans, nearest, pairwise
signal.signal(signal.SIGINT, signal.default_int_handler)
rows, threads = np.random.default_rng(0).random((300_000, 100), np.float32), {threads}
words = scipy.sparse.csr_array(rows * (rows < 0.08))
for size in (2000, len(rows)):
    print(flush=True)
    {LONG_WORK[work]}
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], text=True, **pipes) as process:
        try:
            process.stdout.readline()
            process.stdout.readline()
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=10)[1]
        finally:
            process.kill()
