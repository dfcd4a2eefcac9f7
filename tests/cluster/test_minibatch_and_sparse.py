import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from nearkin import kmeans
from nearkin.common.errors import InputError
from nearkin.engine.kmeans import steps
from nearkin.engine.kmeans.minibatch import minibatch
from nearkin.engine.kmeans.points import as_points


def test_minibatch_costs_about_what_lloyd_does_on_sorted_rows(blobs, assert_consistent):
    features, _ = blobs(10, 16, rows=6000, apart=12)
    fit = kmeans(features, 10, algorithm="minibatch")
    assert_consistent(features, fit, 10)
    assert fit.cost < 1.005 * kmeans(features, 10, restarts=2).cost


def test_a_centroid_is_the_running_mean_of_its_rows():
    # 4 and 5 change sides after the first batch, and their first visit still counts.
    points = as_points([[0], [4], [5], [21]])
    run = minibatch(points, points, np.array([[1.0], [5.0]]), 2, 4, np.random.default_rng(0))
    assert run.centroids[:, 0] == pytest.approx([(0 + 0 + 4 + 5) / 4, (4 + 5 + 21 + 21) / 4])


@pytest.mark.parametrize("init", ["kmeans++", "random"])
def test_minibatch_gives_twelve_clusters_of_sixteen_squares(init, assert_consistent):
    squares = np.arange(16)[:, None] ** 2
    for seed in range(5):
        fit = kmeans(squares, 12, init=init, refine=False, seed=seed, algorithm="minibatch")
        assert_consistent(squares, fit, 12)


def test_minibatch_finds_rows_that_its_sample_lacks():
    features = np.zeros((400_000, 1))
    features[[5, 77]] = [[1], [2]]
    fit = kmeans(features, 3, algorithm="minibatch")
    assert np.bincount(fit.labels).tolist() == [399_998, 1, 1]


def test_minibatch_never_copies_a_memory_map(tmp_path):
    np.save(
        tmp_path / "rows.npy", np.random.default_rng(0).integers(0, 99, (500_000, 32), np.int32)
    )
    features = np.load(tmp_path / "rows.npy", mmap_mode="r")
    kmeans(features[:100], 3, algorithm="minibatch")  # compiles
    tracemalloc.start()
    kmeans(features, 3, restarts=2, refine=False, algorithm="minibatch", threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.6 * features.nbytes


@pytest.fixture(scope="module")
def documents():
    """Four generated topics, in documents of very different lengths."""
    rng, common = np.random.default_rng(0), 1 / np.arange(1, 301)
    topics = np.arange(4).repeat(60)
    shares = np.array([common + rng.permutation(common) for _ in range(4)]) / (2 * common.sum())
    return sparse.csr_array(rng.multinomial(rng.integers(60, 900, 240), shares[topics])), topics


@pytest.mark.parametrize("algorithm", ["lloyd", "minibatch"])
def test_sparse_rows_are_clustered_by_direction(documents, algorithm, assert_consistent):
    counts, topics = documents
    fit = kmeans(counts, 4, algorithm=algorithm)
    unit = counts.toarray() / np.linalg.norm(counts.toarray(), axis=1, keepdims=True)
    assert_consistent(unit, fit, 4)
    assert adjusted_rand_score(topics, fit.labels) == 1
    sums = np.array([unit[fit.labels == cluster].sum(axis=0) for cluster in range(4)])
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    np.testing.assert_allclose(
        fit.centroids, expected, atol=1e-12 if algorithm == "lloyd" else 0.02
    )
    np.testing.assert_array_equal(steps.assign(counts, fit.centroids)[0], fit.labels)


def test_any_sparse_format_serves_and_is_left_unchanged(documents):
    counts = documents[0].astype(float)
    before, expected = counts.copy(), kmeans(counts, 4).labels
    assert (counts != before).nnz == 0
    for form in (counts.tocoo(), sparse.csc_matrix(counts), counts * 1e200):
        np.testing.assert_array_equal(kmeans(form, 4).labels, expected)


@pytest.mark.parametrize("init", ["kmeans++", "random"])
@pytest.mark.parametrize("algorithm", ["lloyd", "minibatch"])
@pytest.mark.parametrize("seed", range(4))
def test_empty_rows_join_the_first_cluster_and_make_none(init, algorithm, seed):
    rows = sparse.csr_array([[0, 0], [0, 0], [1, 0], [2, 0], [3, 0], [0, 1], [0, 0]])
    with pytest.warns(UserWarning, match="stops at 2"):
        fit = kmeans(rows, 4, 1, init=init, algorithm=algorithm, seed=seed, refine=seed > 1)
    assert fit.inertia == 0
    assert fit.labels[[0, 1, 6]].tolist() == [0, 0, 0]
    assert fit.labels[2] == fit.labels[3] == fit.labels[4] != fit.labels[5]


def test_a_matrix_of_zeros_is_one_cluster():
    with pytest.warns(UserWarning, match="stops at 1"):
        assert kmeans(sparse.csr_array((3, 2)), 2).labels.tolist() == [0, 0, 0]


def test_sparse_rows_must_be_finite():
    with pytest.raises(InputError, match="finite"):
        kmeans(sparse.csr_array([[np.nan, 1]]), 1)
