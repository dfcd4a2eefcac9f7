"""What the search accepts, what it refuses, and what it costs in memory and imports."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from nearkin.common.errors import InputError
from nearkin.engine.search.nearest import nearest
from nearkin.engine.search.pairwise import pairwise
from nearkin.methods.distances import DISTANCES

RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.integers(1, 100, (400, 30)) * (RANDOM.random((400, 30)) < 0.07) * 1.0

FORMS = {
    "list": np.ndarray.tolist,
    "uint8": lambda rows: rows.astype(np.uint8),
    "float16": lambda rows: rows.astype(np.float16),
    "big-endian": lambda rows: rows.astype(">f8"),
    "objects": lambda rows: rows.astype(object),
    "column-major": np.asfortranarray,
    "strided": lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
    "csr": sparse.csr_array,
    "csr of bytes": lambda rows: sparse.csr_matrix(rows.astype(np.uint8)),
    "csc": sparse.csc_matrix,
    "coo": sparse.coo_array,
    "lil": sparse.lil_array,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("distance", ["euclidean", "cosine", "canberra"])
def test_any_form_on_either_side(form, distance):
    convert, queries = FORMS[form], COUNTS[:150]
    expected = nearest(queries, COUNTS, 4, distance)
    for sides in [
        (convert(queries), COUNTS),
        (queries, convert(COUNTS)),
        (convert(queries), convert(COUNTS)),
    ]:
        np.testing.assert_array_equal(nearest(*sides, 4, distance), expected)


def test_sparse_matrices_that_are_mostly_filled(assert_exact, taken):
    rows = sparse.csr_array(np.random.default_rng(0).integers(3, size=(900, 10)))
    assert_exact(rows[:80], rows, 5, "cosine")
    assert "sparse" not in taken


@pytest.mark.parametrize("distance", DISTANCES)
def test_read_only_memory_maps(distance, tmp_path):
    np.save(tmp_path / "rows.npy", COUNTS)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    np.testing.assert_array_equal(
        nearest(mapped, mapped, 3, distance), nearest(COUNTS, COUNTS, 3, distance)
    )


@pytest.mark.parametrize("distance", DISTANCES)
def test_inputs_are_left_as_they_were(distance):
    dense, tidy = COUNTS.copy(), sparse.csr_array(COUNTS)
    for rows in (dense, tidy):
        nearest(rows, rows, 3, distance)
    assert dense.flags.writeable
    np.testing.assert_array_equal(dense, COUNTS)
    np.testing.assert_array_equal(tidy.toarray(), COUNTS)


@pytest.mark.parametrize("distance", DISTANCES)
def test_unsorted_repeated_and_stored_zero_entries(distance):
    values, columns = [2.0, 1.0, 3.0, 0.0, 4.0], [7, 2, 7, 5, 2]
    untidy = sparse.csr_array((values, columns, [0, 3, 4, 5]), shape=(3, 50))
    dense = untidy.toarray()
    np.testing.assert_array_equal(
        nearest(untidy, untidy, 3, distance), nearest(dense, dense, 3, distance)
    )
    assert (untidy.data.tolist(), untidy.indices.tolist()) == (values, columns)


def test_billions_of_hashed_columns():
    columns = [5, 2**33, 2**33, 2**32 + 5]
    rows = sparse.csr_array(([3.0, 4.0, 4.0, 12.0], columns, [0, 2, 3, 4]), shape=(3, 2**34))
    distances, indices = nearest(rows[:1], rows, 3)
    assert (distances.tolist(), indices.tolist()) == ([[0, 3, 13]], [[0, 1, 2]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_no_queries(form, distance):
    distances, indices = nearest(form(COUNTS[:0]), form(COUNTS), 3, distance)
    assert distances.shape == indices.shape == (0, 3)
    assert pairwise(form(COUNTS[:0]), form(COUNTS), distance).shape == (0, 400)
    assert pairwise(form(COUNTS), form(COUNTS[:0]), distance).shape == (400, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"queries": [[1, np.nan]]}, "queries contain NaN"),
        ({"references": [[1, -np.inf]]}, "references contain infinity"),
        ({"references": sparse.csr_array([[0, np.nan]])}, "references contain NaN"),
        ({"queries": [[1, 2, 3]]}, "3 columns, but the references have 2"),
        ({"queries": [1, 2]}, "two dimensions"),
        ({"queries": [[1, 2], [3]]}, "equally long rows"),
        ({"queries": [["a", "b"]]}, "real numbers"),
        ({"queries": [[1j, 2]]}, "real numbers"),
        ({"queries": [[]], "references": [[]]}, "no columns"),
        ({"k": 0}, "k must be"),
        ({"k": 3}, "number of references, 2, not 3"),
        ({"k": 1.5}, "whole number"),
        ({"distance": "cosin"}, "Did you mean 'cosine'"),
        ({"distance": "minkowski", "p": 0}, "p above 0"),
        ({"distance": "minkowski", "p": np.nan}, "p above 0"),
        ({"distance": "minkowski", "p": np.inf}, "finite p"),
        ({"queries": [[1e200, 0]]}, "overflows"),
        ({"queries": [[1e9, 0]], "distance": "minkowski", "p": 50}, "lower p"),
        (
            {
                "queries": [[1e200, -1e200]],
                "references": [[1, 1], [1e200, 1e200]],
                "distance": "inner_product",
            },
            "overflows",
        ),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        nearest(**({"queries": [[1, 2]], "references": [[1, 2], [3, 4]], "k": 1} | changes))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_row_too_distant_to_measure_is_just_no_neighbour(form):
    references = np.vstack([COUNTS, np.full(30, 1e300)])
    np.testing.assert_array_equal(
        nearest(form(COUNTS), form(references), 3), nearest(COUNTS, COUNTS, 3)
    )


def peak_bytes(queries, references, distance):
    nearest(queries, references[:2000], 5, distance)  # compiling takes memory too
    tracemalloc.start()
    try:
        nearest(queries, references, 5, distance)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_dense_references_are_never_converted_whole():
    pixels = np.random.default_rng(0).integers(256, size=(300_000, 128), dtype=np.uint8)
    assert peak_bytes(pixels[:100], pixels, "cosine") < pixels.size * np.float32().nbytes


@pytest.mark.parametrize("distance", ["cosine", "canberra"])
def test_sparse_rows_are_never_made_dense(distance):
    counts = sparse.random_array((100_000, 100_000), density=1e-4, format="csr", rng=0)
    assert peak_bytes(counts[:200], counts, distance) < 100e6
