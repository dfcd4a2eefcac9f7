"""`Index`, and columns that are matched by name."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from nearkin import Index, nearest, pairwise
from nearkin.common.errors import InputError
from nearkin.methods.distances import DISTANCES

ROWS = np.random.default_rng(0).standard_normal((700, 40)).round(1)
FRAME = pd.DataFrame({"age": [30, 40, 50], "height": [1.6, 1.7, 1.8], "weight": [60, 90, 70]})


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("form", [np.asarray, lambda rows: csr_array(rows * (rows > 1.5))])
def test_an_index_answers_as_nearest_does_call_after_call(form, distance):
    rows = form(ROWS)
    index = Index(rows, distance, p=1.5)
    for count, k in [(1, 3), (100, 10), (3, 700), (0, 1), (100, 1)]:
        queries = form(1.5 * ROWS[:count])
        expected = nearest(queries, rows, k, distance, p=1.5)
        np.testing.assert_array_equal(index.nearest(queries, k), expected)


@pytest.mark.parametrize("distance", ["euclidean", "inner_product", "cosine"])
def test_no_queries_means_each_row_without_itself(distance):
    rows = np.vstack([ROWS[:80], np.tile(ROWS[0], (9, 1)), np.zeros((2, 40))])
    matrix = pairwise(rows, rows, distance)
    np.fill_diagonal(matrix, np.inf)
    order = np.argsort(matrix, axis=1, kind="stable")[:, :4]
    distances, indices = Index(rows, distance).nearest(None, 4)
    np.testing.assert_array_equal(indices, order)
    np.testing.assert_array_equal(distances, np.take_along_axis(matrix, order, axis=1))
    with pytest.raises(InputError, match="other references, 90, not 91"):
        Index(rows).nearest(None, 91)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
@pytest.mark.parametrize("distance", ["gaussian", "cosine"])
def test_a_copy_of_a_used_index_answers_alike(duplicate, distance):
    index = Index(ROWS, distance)
    expected = index.nearest(ROWS, 5)
    np.testing.assert_array_equal(duplicate(index).nearest(ROWS, 5), expected)
    assert len(pickle.dumps(index)) < 1.05 * ROWS.nbytes


@pytest.mark.parametrize("is_view", [False, True])
def test_changing_the_array_afterwards_does_not_change_the_index(is_view):
    rows = ROWS.copy()
    given = rows.view()
    given.flags.writeable = not is_view
    index = Index(given)
    rows[:] = 0
    np.testing.assert_array_equal(index.nearest(ROWS, 3), nearest(ROWS, ROWS, 3))


@pytest.mark.parametrize(
    "query",
    [
        FRAME.iloc[[1], ::-1],
        FRAME.iloc[1, ::-1],
        {"weight": 90, "age": 40, "height": 1.7},
        [[40, 1.7, 90]],
    ],
)
def test_columns_are_matched_by_name(query):
    for distances, indices in (nearest(query, FRAME, 1), Index(FRAME).nearest(query, 1)):
        assert (distances.tolist(), indices.tolist()) == ([[0]], [[1]])
    np.testing.assert_array_equal(pairwise(query, FRAME), pairwise(FRAME.values[[1]], FRAME.values))


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        (FRAME.rename(columns={"age": "Age"}), "lack age and have Age"),
        (FRAME.drop(columns="height"), "lack height"),
        (FRAME.assign(id=1), "have id, which the references lack"),
        (FRAME[["age", "age", "weight", "height"]], "more than one is called age"),
        (FRAME.assign(age="old"), "rows of numbers"),
    ],
)
def test_other_columns_are_refused(queries, message):
    with pytest.raises(InputError, match=message):
        nearest(queries, FRAME, 1)
