import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import distance
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler, Normalizer

from nearkin import textbook as book

RNG = np.random.default_rng(0)
TRAIN, TEST = RNG.normal(size=(60, 3)) * [1, 1, 30], RNG.normal(size=(25, 3)) * [1, 1, 30]
LABELS, TEST_LABELS = (TRAIN[:, 0] > 0).astype(int), (TEST[:, 0] > 0).astype(int)
D = book.Distances


def test_scores():
    assert book.f1_score([1, 1, 0, 0, 1], [1, 0, 1, 0, 1]) == pytest.approx(2 / 3)
    assert book.f1_score([0, 0], [0, 0]) == 0
    assert book.calculate_r2([1, 2, 4], [1, 3, 3]) == pytest.approx(
        metrics.r2_score([1, 2, 4], [1, 3, 3])
    )
    assert [book.Get_p_value(z) for z in (1.64, 1.96, 0)] == [0.9, 0.95, 0]


def test_distances():
    a, b = [1, 0, 2], [2, 0, -1]
    assert D.canberra_distance(a, b) == pytest.approx(1 / 3 + 1)
    assert D.minkowski_distance(a, b) == pytest.approx(28 ** (1 / 3))
    assert D.euclidean_distance(a, b) == pytest.approx(10**0.5)
    assert D.gaussian_kernel_distance(a, b) == pytest.approx(-np.exp(-5))
    assert D.inner_product_distance(a, [3, 1, 1]) == 5
    assert D.cosine_similarity_distance(a, [3, 1, 1]) == pytest.approx(
        distance.cosine(a, [3, 1, 1])
    )
    assert D.cosine_similarity_distance(a, [0, 0, 0]) == 1
    assert book.sim(sparse.csr_matrix([[1, 1]]), [1, 0]) == pytest.approx(0.5**0.5)


@pytest.mark.parametrize(
    ("function", "metric"), [(D.euclidean_distance, "euclidean"), (distance.chebyshev, "chebyshev")]
)
def test_knn_takes_any_function(function, metric):
    model = book.KNN(4, function)
    model.train(TRAIN.tolist(), LABELS.tolist())
    theirs = KNeighborsClassifier(4, metric=metric).fit(TRAIN, LABELS)
    assert model.predict(TEST.tolist()) == theirs.predict(TEST).tolist()
    assert model.get_k_neighbors(TEST[0]) == LABELS[theirs.kneighbors(TEST[:1])[1][0]].tolist()


def test_scalers():
    scaler = book.MinMaxScaler()
    assert scaler([[0, 10], [2, 0]]) == [[0, 1], [1, 0]]
    assert scaler([[20, 1]]) == [[10, 0.1]]
    assert book.NormalizationScaler()([[3, 4], [0, 0]]) == [[0.6, 0.8], [0, 0]]


def test_the_tuner_finds_the_first_best_setting():
    functions = {"euclidean": D.euclidean_distance, "canberra": D.canberra_distance}
    scalers = {"normalize": book.NormalizationScaler, "min_max_scale": book.MinMaxScaler}
    scores = {}
    for name, scaler in (
        ("min_max_scale", MinMaxScaler()),
        ("normalize", Normalizer()),
        (None, None),
    ):
        train, test = (scaler.fit(TRAIN).transform(x) if scaler else x for x in (TRAIN, TEST))
        for metric in ("canberra", "euclidean"):
            for k in range(1, 30, 2):
                predicted = KNeighborsClassifier(k, metric=metric).fit(train, LABELS).predict(test)
                scores[name, metric, k] = round(metrics.f1_score(TEST_LABELS, predicted), 12)
    tuner = book.HyperparameterTuner()
    tuner.tuning_with_scaling(functions, scalers, TRAIN, LABELS, TEST, TEST_LABELS)
    assert (tuner.best_scaler, tuner.best_distance_function, tuner.best_k) == max(
        (s for s in scores if s[0]), key=scores.get
    )
    tuner.tuning_without_scaling(functions, TRAIN, LABELS, TEST, TEST_LABELS)
    best = max((s for s in scores if not s[0]), key=scores.get)
    assert (tuner.best_scaler, tuner.best_distance_function, tuner.best_k) == best
    assert book.f1_score(TEST_LABELS, tuner.best_model.predict(TEST)) == pytest.approx(scores[best])


def test_regression():
    assert book.calculate_distances(TRAIN, TEST[0]) == pytest.approx(
        distance.cdist(TEST[:1], TRAIN)[0]
    )
    theirs = KNeighborsRegressor(3, weights="distance").fit(TRAIN, TRAIN[:, 1]).predict(TEST[:1])
    assert book.predict(TRAIN, TEST[0], TRAIN[:, 1]) == pytest.approx(theirs[0])


def test_k_means_steps():
    rows = [[0, 0], [0, 2], [10, 0], [10, 4]]
    assert sorted(book.generate_centroids(rows, 4).tolist()) == rows
    assignments = book.assign_centroids(rows, [[1, 1], [9, 9]])
    assert assignments.tolist() == [0, 0, 0, 1]
    moved = book.move_centroids(rows, [0, 0, 1, 1], [[1, 1], [9, 9]])
    assert moved.tolist() == [[0, 1], [10, 2]]
    assert book.calculate_cost(rows, [0, 0, 1, 1], moved) == 2.5
    assignments, cost = book.restart_KMeans(rows, 2, 10, 10)
    assert cost == 2.5 and assignments[0] == assignments[1] != assignments[2]


def test_the_loop_equals_the_vectorised_distances():
    for function in (book.dist_loop, book.dist_vec):
        np.testing.assert_allclose(function(TRAIN, TEST), distance.cdist(TRAIN, TEST))


def test_folds_and_samples():
    x_folds, y_folds = book.split_folds(np.arange(22).reshape(11, 2), np.arange(11), 3)
    assert sorted(map(len, y_folds)) == [3, 4, 4] and sorted(np.concatenate(y_folds)) == list(
        range(11)
    )
    assert all((x[:, 0] == 2 * y).all() for x, y in zip(x_folds, y_folds, strict=True))
    chosen = book.sample_indices(LABELS, 5, 2)
    assert LABELS[chosen].tolist() == [0] * 5 + [1] * 2 and len(set(chosen)) == 7


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_knn_classify(form):
    theirs = KNeighborsClassifier(4, metric="cosine").fit(TRAIN, LABELS).predict(TEST)
    assert (
        book.knn_classify(form(TEST), form(TRAIN), LABELS, "cosine", 4).tolist() == theirs.tolist()
    )
