"""Small inputs with answers known in advance, several of which other tools get wrong."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array

from nearkin.engine.search.nearest import nearest
from nearkin.engine.search.pairwise import pairwise


@pytest.mark.parametrize(
    ("distance", "expected"),
    [
        ("euclidean", 5),
        ("manhattan", 7),
        ("minkowski", 91 ** (1 / 3)),
        ("canberra", 3 / 5 + 4 / 4),
        ("cosine", 1 - 1 / math.sqrt(10 * 17)),
        ("inner_product", -1),
        ("gaussian", -math.exp(-12.5)),
    ],
)
def test_each_definition(distance, expected):
    assert pairwise([[1, 3, 0]], [[4, -1, 0]], distance)[0, 0] == pytest.approx(expected)


def test_timestamps():
    distances, indices = nearest([[1.7e9 + 9]], 1.7e9 + np.array([[0], [3], [10]]), 1)
    assert (distances.tolist(), indices.tolist()) == ([[1]], [[2]])


@pytest.mark.parametrize("columns", [1, 20])
def test_timestamps_in_two_distant_groups_and_a_batch_of_thousands(columns):
    starts = np.r_[100 * np.arange(1000), 1.7e9 + 100 * np.arange(1000)]
    references, queries = np.zeros((6000, columns)), np.zeros((2000, columns))
    references[:, 0], queries[:, 0] = (starts[:, None] + [0, 3, 10]).ravel(), starts + 9
    distances, indices = nearest(queries, references, 1)
    assert np.all(distances == 1)
    assert indices.ravel().tolist() == list(range(2, 6000, 3))


@pytest.mark.parametrize("distance", ["euclidean", "cosine", "minkowski", "canberra"])
def test_an_identical_row_is_at_exactly_zero(distance):
    rows = [[10.1, 20.3, 30.7], [10.1, 20.3, 30.701]]
    distances, indices = nearest(rows[:1], rows, 2, distance)
    assert indices.tolist() == [[0, 1]]
    assert distances[0, 0] == 0 < distances[0, 1]


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_bytes_do_not_wrap(distance):
    assert pairwise(np.uint8([[10]]), np.uint8([[200]]), distance).tolist() == [[190]]


@pytest.mark.parametrize(("queries", "columns"), [(1, 3), (300, 1), (300, 20)])
def test_identical_rows_come_in_order(queries, columns):
    distances, indices = nearest(np.zeros((queries, columns)), np.ones((3000, columns)), 5)
    assert np.all(indices == np.arange(5))
    assert np.all(distances == math.sqrt(columns))


@pytest.mark.parametrize("layout", [np.asarray, csr_array])
def test_cosine_is_exactly_one_for_zero_rows_and_rows_with_nothing_in_common(layout):
    rows = np.zeros((40, 400))
    for row in range(2, 40):
        rows[row, 10 * row : 10 * row + 10] = np.random.default_rng(row).random(10)
    expected = np.ones((40, 40))
    expected[range(2, 40), range(2, 40)] = 0
    np.testing.assert_array_equal(pairwise(layout(rows), layout(rows), "cosine"), expected)
    assert nearest(layout(rows), layout(rows), 4, "cosine")[1][9].tolist() == [9, 0, 1, 2]


@pytest.mark.parametrize("size", [5e-324, 1e-200, 1e200, 4e307])
def test_cosine_takes_rows_of_any_length(size):
    assert pairwise([[3 * size, 4 * size]], [[1, 0]], "cosine")[0, 0] == pytest.approx(0.4)


def test_gaussian_keeps_its_order_where_it_underflows():
    distances, indices = nearest([[0]], [[300], [100], [200]], 3, "gaussian")
    assert indices.tolist() == [[1, 2, 0]]
    assert not distances.any()
