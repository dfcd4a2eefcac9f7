import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from nearkin.cluster import profiles
from nearkin.cluster.projection import principal_plane, rows_to_draw


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_moments_match_pandas_across_blocks_and_blanks(offset, monkeypatch):
    monkeypatch.setattr(profiles, "_BLOCK", 100)
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 3, 400)
    numbers = rng.normal(size=(400, 4)) + labels[:, None] + offset
    numbers[rng.random(numbers.shape) < 0.3] = np.nan
    numbers[labels == 1, 2] = np.nan
    numbers[:, 3] = offset + 0.1
    found, frame = profiles.moments(numbers, labels, 3), pd.DataFrame(numbers - offset)
    groups = frame.groupby(labels)
    np.testing.assert_allclose(found.means - offset, groups.mean(), atol=1e-6)
    np.testing.assert_allclose(found.deviations, groups.std(ddof=0), atol=1e-9)
    expected = (groups.mean() - frame.mean()) / frame.std(ddof=0)
    np.testing.assert_allclose(found.differences[:, :3], expected.iloc[:, :3], atol=1e-5)
    assert (found.differences[:, 3] == 0).all()


@pytest.mark.parametrize("seed", range(20))
def test_the_adjusted_rand_index_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    one = rng.integers(0, rng.integers(1, 6), rng.choice([1, 3, 100_000]), np.int32)
    other = np.where(rng.random(len(one)) < rng.random(), one, rng.integers(0, 4, len(one)))
    assert profiles.adjusted_rand_index(one, other) == pytest.approx(
        adjusted_rand_score(one, other)
    )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_plane_is_that_of_principal_components(form):
    rows = np.random.default_rng(0).normal(size=(300, 40)) * np.geomspace(9, 0.1, 40) + 5
    plane, shares = principal_plane(form(rows))
    reference = PCA(2, svd_solver="full")
    np.testing.assert_allclose(abs(plane), abs(reference.fit_transform(rows)), atol=1e-5)
    np.testing.assert_allclose(shares, reference.explained_variance_ratio_)


def test_a_tiny_cluster_stays_in_the_picture():
    labels = np.repeat([0, 1], [1_000_000, 3])
    assert np.bincount(labels[rows_to_draw(labels, 2)]).tolist() == [4999, 3]


def test_typical_rows_are_the_nearest():
    labels, near = np.array([0, 0, 1, 0, 0, 0]), np.array([5, 1, 9, 0, 1, 1.0])
    assert profiles.typical_rows(labels, near, 2).tolist() == [3, 1, 4, 2]


def test_a_word_that_every_row_uses_ranks_below_a_telling_one():
    centroids = np.array([[0.9, 0.3, 0], [0.4, 0, 0.9]])
    documents = np.array([100, 30, 50])
    table = profiles.word_table(centroids, np.array([50, 50]), ["the", "oil", "rate"], documents)
    assert list(zip(table["cluster"], table["word"], strict=True)) == [
        (0, "oil"),
        (0, "the"),
        (1, "rate"),
    ]
