"""The screen in bytes, and that every kind of CPU gives the same bits."""

import os
import subprocess
import sys

import numpy as np
import pytest

from nearkin import Index, nearest
from nearkin.engine.kernels.bytewise import OFFSET, REFERENCE_CODING
from nearkin.engine.kernels.compiler import CPU_FEATURES
from nearkin.engine.kernels.metric import SQUARE, Metric
from nearkin.engine.kernels.rounding import ERROR, SQUARED, STEP
from nearkin.engine.kernels.tiles import Stored
from nearkin.engine.rounding import Rounding
from nearkin.engine.search import chunks, screened, shortlists
from nearkin.engine.tiles import NO_LENGTHS


@pytest.fixture(autouse=True)
def bytes_on_small_data(monkeypatch):
    monkeypatch.setattr(screened, "BYTES_ARE_QUICK", True)
    monkeypatch.setattr(screened, "_BYTES_FROM_VALUES", 0)


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_a_coded_row_is_within_its_stated_error(size):
    random = np.random.default_rng(0)
    rows = size * random.standard_cauchy((500, 51)) * 10 ** random.uniform(-30, 0, (500, 1))
    rows.flags.writeable = False
    rounding = Rounding.fitted(Metric(SQUARE, 2.0), rows, abs(rows).max(), in_bytes=True)
    values, facts = rounding.references(Stored(rows, NO_LENGTHS), np.arange(500))
    codes = (values.view(np.uint8)[:, :51] - np.uint8(OFFSET)).view(np.int8)
    coded = codes * facts[:, [STEP]].astype(float)
    errors = np.linalg.norm((rows - rounding.centre) * rounding.factor - coded, axis=1)
    assert abs(codes).max() == REFERENCE_CODING.largest
    assert np.all(errors <= facts[:, ERROR])
    assert np.all(facts[:, SQUARED] <= (coded**2).sum(axis=1))


@pytest.mark.parametrize("distance", ["euclidean", "inner_product"])
def test_a_neighbour_whose_rounding_errors_all_point_away(distance, assert_exact, taken):
    """The worst case of the bound: row 0 is nearest, but in bytes it seems far behind row 1."""
    rows = np.zeros((2000, 64))
    rows[:, 0] = 127 * (-1) ** np.arange(2000)
    rows[2:, 1:] = np.random.default_rng(0).integers(-1, 2, (1998, 63))
    rows[:2, 0], rows[0, 1:], rows[1, 1:] = 127, 10.499, 10
    rows[1, 1:31] = 11
    queries = np.tile([127.0] + [20] * 63, (40, 1))
    assert_exact(queries, rows, 1, distance)
    assert nearest(queries, rows, 1, distance)[1][0, 0] == 0
    assert "bytes" in taken


@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
@pytest.mark.parametrize("distance", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("count", [1, 9, 70])
def test_rows_that_are_read_where_they_lie(dtype, distance, count, brute_force, taken, monkeypatch):
    monkeypatch.setattr(chunks, "_SMALL_VALUES", 0)
    monkeypatch.setattr(chunks, "IN_PLACE_VALUES", 150_000)
    monkeypatch.setattr("nearkin.engine.search.problem._WORTH_THREADS", 0)
    rows = np.random.default_rng(0).integers(256, size=(4000, 67)).astype(dtype)
    rows[5] = 0
    index = Index(rows, distance, threads=3)
    for queries in (rows[:count], rows[-count:] * 100.0, rows[-count:]):
        expected = brute_force(queries, rows, distance)
        distances, indices = index.nearest(queries, 6)
        np.testing.assert_array_equal(indices, np.argsort(expected, kind="stable")[:, :6])
        np.testing.assert_allclose(distances, np.sort(expected)[:, :6], rtol=1e-13)
    assert distance == "manhattan" or ("single bytes" if count == 1 else "bytes") in taken


def test_an_index_rounds_its_references_once(monkeypatch):
    calls, original = [], Rounding.references
    monkeypatch.setattr(Rounding, "references", lambda *given: calls.append(1) or original(*given))
    rows = np.random.default_rng(0).standard_normal((3000, 64))
    index = Index(rows)
    for count in (1, 30, 200):
        index.nearest(rows[:count], 5)
    assert len(calls) == 1


@pytest.mark.parametrize("columns", [8, 64])
def test_a_wrong_guess_at_the_limit_is_caught(columns, assert_exact, taken):
    """The rows that are scanned first are made the nearest, which no fair sample would be."""
    rows = np.random.default_rng(0).standard_normal((5000, columns))
    rows[screened.scattered(5000, shortlists._FIRST_STAGE)[:20]] *= 0.01
    assert_exact(np.zeros((30, columns)), rows, 40, "euclidean")
    assert "direct" in taken


PROGRAM = """
import sys, numpy as np, scipy.sparse, nearkin
from nearkin.engine.kmeans import descent
from nearkin.engine.search import screened
descent.BYTES_ARE_QUICK = screened.BYTES_ARE_QUICK = True
rows = np.random.default_rng(0).standard_normal((17_000, 66)).round(1)
sparse = scipy.sparse.csr_array(rows[:2000] * (rows[:2000] > 1.5))
found = [nearkin.Index(rows, "cosine").nearest(rows[:count], 6) for count in (2, 90)]
found += [nearkin.nearest(rows[:90], rows[:900], 6, name) for name in ("canberra", "euclidean")]
signs = np.sign(rows[:, :1] * rows[:1]) * (1 + rows / 99)  # as long as codes can be
found += [nearkin.nearest(signs[:90], signs, 6, name) for name in ("inner_product", "euclidean")]
found += [nearkin.nearest(sparse[:300], sparse, 6, name) for name in ("cosine", "manhattan")]
for features in (rows, rows[:3000, :11]):
    fit = nearkin.kmeans(features, 9, restarts=2, iterations=15)
    found.append((fit.labels, fit.centroids, fit.history))
np.save(sys.argv[1], np.concatenate([part.ravel() for result in found for part in result]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("features", ["", "avx,avx2,fma", "avx2,avxvnni", "avx512f,avx512bw"])
def test_a_plainer_cpu_gives_the_same_bits(features, tmp_path):
    names = features.split(",") if features else []
    if not set(names) <= CPU_FEATURES:
        pytest.skip("this CPU cannot run that one's code")
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ",".join(f"+{n}" for n in names)}
    for name, target in [("own.npy", {}), ("plain.npy", plain)]:
        command = [sys.executable, "-c", PROGRAM, tmp_path / name]
        subprocess.run(command, env=os.environ | target, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "plain.npy"), np.load(tmp_path / "own.npy"))
