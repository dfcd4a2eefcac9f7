import numpy as np
import pytest
from in_memory import dataset_of
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn import preprocessing
from sklearn.feature_extraction.text import TfidfTransformer

from nearkin.common.errors import InputError
from nearkin.data.dataset import MISSING, UNSEEN, Features
from nearkin.methods.scalers import encoding
from nearkin.methods.scalers import scaler as scaler_module
from nearkin.methods.scalers.scaler import fit_scaler
from nearkin.methods.scalers.steps import STEPS
from nearkin.methods.scalers.store import open_scalers, save_scalers

TRAIN = np.arange(60)


def table(seed=0, classes=True):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(80, 4)) * [1, 10, 100, 0.1] + [0, 5, -300, 2]
    signal = numbers[:, 0] + 0.3 * rng.normal(size=80)
    return dataset_of(numbers, np.digitize(signal, [-0.5, 0.5]) if classes else signal)


def mixed(seed, held_out_seed, classes):
    """Numbers with blanks, categories and words. Rows from 60 on depend on `held_out_seed`."""
    parts = []
    for rows, rng in (
        (60, np.random.default_rng(seed)),
        (20, np.random.default_rng(held_out_seed)),
    ):
        numbers = np.where(rng.random((rows, 3)) < 0.1, np.nan, rng.normal(size=(rows, 3)) * rows)
        target = rng.integers(3, size=rows) if classes else rng.normal(size=rows)
        parts.append(
            (
                numbers,
                target,
                rng.integers(-1, 6, (rows, 2), np.int32),
                rng.poisson(0.04, (rows, 50)),
            )
        )
    numbers, target, categories, counts = map(np.concatenate, zip(*parts, strict=True))
    return dataset_of(numbers, target, categories, sparse.csr_array(counts))


def scaled(name, dataset, rows=TRAIN, **options):
    return fit_scaler(name, dataset, rows, **options).apply(dataset.features)


@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize("name", [*STEPS, "standard+correlation", "min_max+relief+normalize"])
def test_held_out_rows_never_change_what_is_fitted(name, classes):
    first, second = (
        fit_scaler(name, mixed(1, s, classes), TRAIN, min_count=2).arrays() for s in (2, 3)
    )
    other_training = fit_scaler(name, mixed(4, 2, classes), TRAIN, min_count=2).arrays()
    assert all(np.array_equal(first[key], second[key]) for key in first)
    assert not all(np.array_equal(first[key], other_training[key]) for key in first)


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("min_max", preprocessing.MinMaxScaler),
        ("standard", preprocessing.StandardScaler),
        ("normalize", preprocessing.Normalizer),
    ],
)
def test_steps_equal_scikit_learn(name, theirs):
    numbers = table().features.numbers
    np.testing.assert_allclose(
        scaled(name, table()), theirs().fit(numbers[TRAIN]).transform(numbers), atol=1e-12
    )


def test_tfidf_equals_scikit_learn_on_the_training_vocabulary():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.03, (80, 90)))
    dataset = dataset_of(np.empty((80, 0)), np.arange(80) % 2, counts=counts)
    seen = counts[:, np.flatnonzero(counts[TRAIN].sum(axis=0))]
    assert seen.shape[1] < 90
    for name, norm in (("tfidf", None), ("tfidf+normalize", "l2")):
        expected = TfidfTransformer(norm=norm).fit(seen[TRAIN]).transform(seen)
        np.testing.assert_allclose(scaled(name, dataset).toarray(), expected.toarray(), atol=1e-12)
    with pytest.raises(InputError, match="`standard` would fill"):
        scaled("tfidf+standard", dataset)


def test_min_max_does_not_clip_or_learn_from_other_rows():
    dataset = dataset_of([[0.0], [10.0], [1000.0]], [0, 1, 1])
    assert scaled("min_max", dataset, np.arange(2)).ravel().tolist() == [0, 1, 100]


@pytest.mark.parametrize("name", ["min_max", "standard"])
def test_a_constant_column_is_zero_everywhere(name):
    dataset = dataset_of([[0.1, 1], [0.1, 2], [0.1, 4], [7, 3]], [0, 1, 1, 0])
    assert not scaled(name, dataset, np.arange(3))[:, 0].any()


def test_correlation_is_pearsons_r_or_the_correlation_ratio():
    dataset = table(classes=False)
    columns, target = dataset.features.numbers[TRAIN].T, dataset.target[TRAIN]
    expected = [abs(stats.pearsonr(column, target).statistic) for column in columns]
    np.testing.assert_allclose(
        fit_scaler("correlation", dataset, TRAIN).feature_weights(), expected
    )
    labels = table().target[TRAIN]
    f = np.array(
        [stats.f_oneway(*(c[labels == label] for label in range(3))).statistic for c in columns]
    )
    np.testing.assert_allclose(
        fit_scaler("correlation", table(), TRAIN).feature_weights(), np.sqrt(2 * f / (2 * f + 57))
    )


def test_relieff_equals_its_definition():
    dataset = table()
    numbers, labels = dataset.features.numbers[TRAIN], dataset.target[TRAIN]
    unit, prior, merit = numbers / np.ptp(numbers, axis=0), np.bincount(labels) / 60, 0
    for row, order in enumerate(cdist(unit, unit, "cityblock").argsort(axis=1)[:, 1:]):
        for label in range(3):
            difference = np.abs(unit[order[labels[order] == label][:10]] - unit[row]).mean(axis=0)
            merit += (
                -difference
                if label == labels[row]
                else difference * prior[label] / (1 - prior[labels[row]])
            )
    np.testing.assert_allclose(
        fit_scaler("relief", dataset, TRAIN).feature_weights(),
        merit.clip(0) / merit.max(),
        atol=1e-12,
    )


@pytest.mark.parametrize("classes", [True, False])
def test_relief_finds_an_interaction_that_correlation_misses(classes):
    numbers = np.random.default_rng(0).uniform(-1, 1, (600, 6))
    product = numbers[:, 0] * numbers[:, 1]
    dataset = dataset_of(numbers, (product > 0).astype(int) if classes else product)
    relief, correlation = (
        fit_scaler(n, dataset, np.arange(600)).feature_weights() for n in ("relief", "correlation")
    )
    assert relief[:2].min() > 3 * relief[2:].max() and correlation.max() < 0.15


@pytest.mark.parametrize("name", ["normalize", "tfidf", "correlation", "relief"])
def test_sparse_equals_dense(name):
    rng = np.random.default_rng(0)
    numbers, target = rng.random((80, 8)) * (rng.random((80, 8)) < 0.6), rng.integers(3, size=80)
    as_counts = dataset_of(np.empty((80, 0)), target, counts=sparse.csr_array(numbers))
    np.testing.assert_allclose(
        scaled(name, as_counts).toarray(), scaled(name, dataset_of(numbers, target)), atol=1e-12
    )


@pytest.mark.parametrize("name", ["min_max", "standard+correlation", "relief"])
def test_fitting_in_blocks_changes_nothing(name, monkeypatch):
    whole = scaled(name, table())
    monkeypatch.setattr(scaler_module, "_CELLS_IN_BLOCK", 28)
    np.testing.assert_allclose(scaled(name, table()), whole, atol=1e-12)


def test_blanks_are_imputed_and_rare_levels_pooled_and_indicators_left_unscaled():
    codes = np.repeat([0, 1, 2, 3], [200, 98, 1, 1]).astype(np.int32)[:, None]
    dataset = dataset_of(np.arange(300.0)[:, None] ** 2, np.arange(300) % 2, codes)
    fitted = fit_scaler("standard", dataset, np.arange(300), for_new_rows=True)
    median = np.median(dataset.features.numbers)
    new = Features(
        np.array([[np.nan], [median], [0], [0]]), np.array([[MISSING], [1], [3], [UNSEEN]])
    )
    rows = fitted.apply(new)
    assert rows[0, 0] == rows[1, 0]
    assert rows[:, 1:].tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 1], [0, 0, 1]]
    assert fitted.encoder.column_names(dataset.description, None) == [
        "x0",
        "c0 = 0",
        "c0 = 1",
        "c0 = (rare levels)",
    ]


def test_stored_scalers_come_back_whole(tmp_path):
    dataset = mixed(1, 2, True)
    fits = [fit_scaler("standard+tfidf", dataset, rows) for rows in (TRAIN, TRAIN[:20])]
    save_scalers(tmp_path / "s.npz", {"standard+tfidf": fits})
    for before, after in zip(fits, open_scalers(tmp_path / "s.npz")["standard+tfidf"], strict=True):
        assert (before.apply(dataset.features) != after.apply(dataset.features)).nnz == 0


def test_robust_equals_scikit_learn():
    dataset = table()
    theirs = preprocessing.RobustScaler(unit_variance=True).fit(dataset.features.numbers[TRAIN])
    expected = theirs.transform(dataset.features.numbers)
    np.testing.assert_allclose(scaled("robust", dataset), expected, rtol=1e-4, atol=1e-9)


def test_log_takes_only_the_skewed_columns_and_allows_zeros():
    normal = np.random.default_rng(0).normal(size=(400, 3))
    numbers = np.column_stack(
        [normal[:, 0], np.exp(normal[:, 1]), np.exp(2 * normal[:, 2]).round()]
    )
    rows = scaled("log", dataset_of(numbers, normal[:, 0]), np.arange(400))
    assert (rows[:, 0] == numbers[:, 0]).all() and np.isfinite(rows).all()
    assert np.ptp(rows[:, 1] - normal[:, 1]) < 1e-4 and rows[:, 2].max() < 10 < numbers[:, 2].max()


@pytest.mark.parametrize("name", ["none", "standard+normalize", "nca"])
def test_rows_are_scaled_in_blocks_as_they_are_at_once(name):
    rng = np.random.default_rng(0)
    numbers, rows = rng.normal(size=(3000, 150)), rng.integers(3000, size=2900)
    dataset = dataset_of(numbers, numbers[:, 0])
    fitted = fit_scaler(name, dataset, np.arange(300))
    whole = fitted.apply(dataset.features)
    np.testing.assert_array_equal(fitted.for_search(dataset.features), whole)
    np.testing.assert_array_equal(fitted.for_search(dataset.features, rows), whole[rows])


@pytest.mark.parametrize(
    "name", ["standard+correlation", "normalize", "tfidf", "min_max+relief", "nca"]
)
def test_many_indicators_are_kept_sparse_and_scaled_as_dense_ones(name, monkeypatch):
    rng = np.random.default_rng(0)
    codes = (np.arange(3600) % 300).astype(np.int32)[:, None]
    numbers = rng.normal(size=(3600, 2)) * (rng.random((3600, 2)) < 0.8)
    dataset = dataset_of(numbers, 1 * (rng.random(3600) < codes[:, 0] / 300), codes)
    fitted = fit_scaler(name, dataset, np.arange(3600))
    rows = fitted.for_search(dataset.features)
    if name != "nca":
        assert rows.nnz <= 3 * 3600
        rows = rows.toarray()
    assert (rows == fitted.apply(dataset.features)).all()
    monkeypatch.setattr(encoding, "_MANY_INDICATORS", 1000)
    dense = fit_scaler(name, dataset, np.arange(3600)).for_search(dataset.features)
    np.testing.assert_allclose(rows, dense, rtol=1e-9, atol=1e-12)
