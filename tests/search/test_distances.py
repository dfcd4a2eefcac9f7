"""What a distance's record may leave out, and what it may not."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from nearkin import nearest, pairwise
from nearkin.engine.kernels.metric import TERMS
from nearkin.methods.distances import DISTANCES, Distance

ROWS = np.random.default_rng(0).standard_normal((2000, 2))


def test_a_new_record_is_enough_and_takes_the_plain_routes(monkeypatch, taken):
    monkeypatch.setitem(DISTANCES, "squared", Distance("squared", "squared distance", "square"))
    sparse = csr_array(ROWS * (ROWS > 1.5))
    for given, rows in [(ROWS, ROWS), (sparse, sparse.toarray())]:
        expected = np.sort(cdist(rows[:600], rows, "sqeuclidean"))[:, :3]
        np.testing.assert_allclose(nearest(given[:600], given, 3, "squared")[0], expected)
    assert not taken & {"tree", "sparse"}


@pytest.mark.parametrize("has_number", [False, True])
@pytest.mark.parametrize("form", [np.asarray, lambda rows: csr_array(rows * (rows > 1.5))])
def test_a_term_without_a_kernel_fails_loudly(has_number, form, monkeypatch):
    monkeypatch.setitem(DISTANCES, "new", Distance("new", "new", "unwritten", skips_zeros=True))
    if has_number:
        monkeypatch.setitem(TERMS, "unwritten", (99, 1.0))
    rows = form(ROWS)
    for work in (lambda: nearest(rows, rows, 3, "new"), lambda: pairwise(rows, rows, "new")):
        with pytest.raises(NotImplementedError, match=r"kernels/metric\.py"):
            work()
