"""What the float32 screen relies on, tested apart from any search."""

import numpy as np
import pytest

from nearkin.engine.search import screened


@pytest.fixture(autouse=True)
def without_bytes(monkeypatch):
    monkeypatch.setattr(screened, "BYTES_ARE_QUICK", False)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "minkowski", "canberra"])
@pytest.mark.parametrize(("columns", "spread"), [(8, 1e-7), (300, 1e-4)])
def test_rows_that_float32_puts_in_the_wrong_order(columns, spread, distance, assert_exact, taken):
    """Small groups, far from the centre, where the gaps or their squares are lost in rounding."""
    random = np.random.default_rng(0)
    groups = np.repeat(random.standard_normal((100, columns)), 20, axis=0)
    rows = groups + spread * random.standard_normal(groups.shape)
    assert_exact(rows[::40], rows, 5, distance)
    assert "float32" in taken


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "minkowski", "inner_product"])
def test_rows_whose_sums_differ_only_by_the_order_of_adding(distance, assert_exact, taken):
    """The queries are at the centre, so only the relative margin keeps these rows."""
    random = np.random.default_rng(0)
    near = random.permuted(np.tile(random.standard_normal(600), (40, 1)), axis=1)
    far = 100 * random.standard_normal((2000, 600))
    far[np.arange(2000)[:, None] % 8 != np.arange(600) % 8] = 0
    if distance == "inner_product":
        queries, references = np.ones((30, 600)), np.vstack([-abs(far), near + 1])
    else:
        queries, references = np.zeros((30, 600)), np.vstack([far, near])
    assert_exact(queries, references, 5, distance)
    assert "float32" in taken


@pytest.mark.parametrize("smallest", [1e-10, 1e-17, 1e-18, 1e-19, 1e-22, 1e-30])
def test_canberra_on_columns_far_below_the_largest(smallest, assert_exact):
    rows = np.random.default_rng(0).integers(4, size=(2000, 9)) * smallest
    rows[0, 0] = 1
    assert_exact(rows[:40], rows, 5, "canberra")


@pytest.mark.parametrize("p", [0.3, 0.7, 1.5, 2.2, 9.3, 40])
@pytest.mark.parametrize("spread", [1e-7, 1e-4, 1])
def test_the_rough_power_drops_no_neighbour(p, spread, assert_exact, taken):
    random = np.random.default_rng(0)
    groups = np.repeat(random.standard_normal((50, 7)), 20, axis=0)
    rows = groups + spread * random.standard_normal(groups.shape)
    assert_exact(rows[::30] + spread, rows, 5, "minkowski", p)
    assert "float32" in taken


def test_very_wide_rows_are_screened_too(assert_exact, taken):
    rows = np.random.default_rng(0).standard_normal((1030, 9000))
    assert_exact(rows[:30], rows[30:], 20, "euclidean", checked=slice(2))
    assert taken == {"float32"}
