import subprocess
import sys

import numpy as np
import pytest
from real_data import ROOT
from scipy.spatial.distance import pdist
from sklearn.neighbors import KNeighborsClassifier

from nearkin.common.errors import InputError


def centres(dataset):
    classes = range(len(dataset.description.classes))
    return np.array([dataset.features.numbers[dataset.target == c].mean(axis=0) for c in classes])


def test_two_gaussians(load):
    dataset = load({"generate": "two_gaussians", "rows": 20_000, "separation": 3})
    assert np.bincount(dataset.target).tolist() == [10_000, 10_000]
    np.testing.assert_allclose(centres(dataset), [[0, 0], [3, 3]], atol=0.05)
    np.testing.assert_allclose(dataset.features.numbers[dataset.target == 1].std(0), 1, atol=0.05)


@pytest.mark.parametrize(("columns", "clusters"), [(1, 5), (2, 50), (100, 3)])
def test_blobs_are_apart(load, columns, clusters):
    options = {"columns": columns, "clusters": clusters, "spread": 0.01}
    dataset = load({"generate": "blobs", **options}, task="cluster")
    assert centres(dataset).shape == (clusters, columns)
    assert pdist(centres(dataset)).min() > 7.9


def test_regression_depends_on_the_informative_columns_only(load):
    dataset = load({"generate": "regression"}, task="regress")
    slopes, residual, *_ = np.linalg.lstsq(dataset.features.numbers, dataset.target)
    assert slopes[:4].min() > 0.3
    assert np.abs(slopes[4:]).max() < 0.01
    assert np.sqrt(residual[0] / 2000) == pytest.approx(0.1, abs=0.01)


def test_cosine_beats_euclidean_on_topics(load):
    dataset = load({"generate": "topics"})
    counts, labels = dataset.features.counts, dataset.target
    training = np.concatenate([np.flatnonzero(labels == label)[:80] for label in range(4)])
    test = np.setdiff1d(np.arange(800), training)
    cosine, euclidean = (
        KNeighborsClassifier(5, metric=metric)
        .fit(counts[training], labels[training])
        .score(counts[test], labels[test])
        for metric in ("cosine", "euclidean")
    )
    assert cosine == pytest.approx(0.9, abs=0.04)
    assert euclidean < cosine - 0.1


def test_seeds(load):
    source = {"generate": "two_gaussians", "rows": 10}
    own = load(source | {"seed": 5}, seed=1).features.numbers
    np.testing.assert_array_equal(own, load(source, seed=5).features.numbers)
    assert len(np.unique(load(source, test_file=source).features.numbers)) == 40


def test_impossible_requests(load):
    with pytest.raises(InputError, match="cannot exceed `columns: 2`"):
        load({"generate": "regression", "columns": 2}, task="regress")
    with pytest.raises(InputError, match="GB of memory"):
        load({"generate": "blobs", "rows": 10**13}, task="cluster")


def test_small_tables_import_no_heavy_library():
    program = (
        "import sys; from conftest import load_study as load;"
        f"load({{'generate': 'blobs'}}); load({str(ROOT / 'data' / 'penguins.csv')!r}, 1);"
        "print({'pandas', 'pyarrow', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT / "tests" / "load")
    assert printed.strip() == b"set()"
