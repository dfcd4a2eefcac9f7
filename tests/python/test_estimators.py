"""The estimators, beside scikit-learn's own and inside its tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from real_data import ROOT
from scipy import sparse
from sklearn import cluster, neighbors
from sklearn.inspection import permutation_importance
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import nearkin
from nearkin.estimators import KMeans, KnnClassifier, KnnRegressor

FIXED = {"k": 5, "distance": "euclidean", "scaler": "none", "weights": "uniform"}
RNG = np.random.default_rng(0)
X, NEW = RNG.normal(size=(2, 400, 6)) * [1, 5, 1, 1, 0.1, 1]
VALUE = X[:, 0] + RNG.normal(0, 0.5, 400)
LABEL = np.array(["NA", "b", "B"])[np.digitize(VALUE, [-0.5, 0.5])]
PENGUINS = pd.read_csv(ROOT / "data" / "penguins.csv")


@pytest.mark.parametrize(
    "estimator",
    [
        KnnClassifier(**FIXED),
        KnnRegressor(**FIXED),
        KMeans(3),
        *(
            pytest.param(kind(), marks=pytest.mark.slow)
            for kind in (KnnClassifier, KnnRegressor, KMeans)
        ),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(estimator):
    results = check_estimator(estimator, on_fail=None)
    failed = {r["check_name"]: repr(r["exception"]) for r in results if r["status"] == "failed"}
    assert len(results) > 40 and not failed


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(("ours", "theirs"), [("uniform", "uniform"), ("inverse", "distance")])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, pd.DataFrame])
def test_a_fixed_setting_equals_scikit_learn(distance, ours, theirs, form):
    fixed, plain = (
        FIXED | {"distance": distance, "weights": ours},
        {"metric": distance, "weights": theirs},
    )
    model = KnnClassifier(**fixed).fit(form(X), LABEL)
    oracle = neighbors.KNeighborsClassifier(**plain).fit(X, LABEL)
    assert (model.predict(form(NEW)) == oracle.predict(NEW)).all()
    np.testing.assert_allclose(model.predict_proba(form(NEW)), oracle.predict_proba(NEW), atol=1e-9)
    assert (model.kneighbors(form(NEW))[1] == oracle.kneighbors(NEW)[1]).all()
    np.testing.assert_allclose(
        KnnRegressor(**fixed).fit(form(X), VALUE).predict(form(NEW)),
        neighbors.KNeighborsRegressor(**plain).fit(X, VALUE).predict(NEW),
    )


def test_a_fixed_setting_leaves_no_number_out():
    frame = pd.DataFrame(X[:, :2], columns=["a", "b"]).assign(id=np.arange(400))
    oracle = neighbors.KNeighborsRegressor(weights="distance").fit(frame, VALUE)
    model = KnnRegressor(**FIXED | {"weights": "inverse"}).fit(frame, VALUE)
    np.testing.assert_allclose(model.predict(frame + 0.3), oracle.predict(frame + 0.3))


def test_it_tunes_itself_as_a_study_does_on_categories_and_blanks():
    rows, y = PENGUINS.drop(columns="species"), PENGUINS["species"]
    model = KnnClassifier().fit(rows, y)
    assert model.best_params_ == nearkin.study(PENGUINS, "species", test="none").summary["best"]
    assert pickle.loads(pickle.dumps(model)).score(rows[rows.columns[::-1]], y) > 0.97
    assert KnnClassifier(k=3, distance=["cosine"]).fit(rows, y).best_params_["k"] == 3


@pytest.mark.filterwarnings("ignore::nearkin.common.errors.Caution")
def test_they_work_in_scikit_learns_tools():
    rows, y = PENGUINS.drop(columns="species"), PENGUINS["species"]
    quick = KnnClassifier(**FIXED | {"scaler": "standard"})
    assert cross_val_score(quick, rows, y, scoring="roc_auc_ovr").mean() > 0.98
    importance = permutation_importance(quick.fit(rows, y), rows, y, random_state=0)
    assert rows.columns[importance.importances_mean.argmax()] == "bill_length_mm"
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), model), {key: [1, 5, 25]}).fit(X, VALUE)
        for model, key in (
            (KnnRegressor(**FIXED), "knnregressor__k"),
            (neighbors.KNeighborsRegressor(), "kneighborsregressor__n_neighbors"),
        )
    )
    np.testing.assert_allclose(*(s.cv_results_["mean_test_score"] for s in (ours, theirs)))


def test_kmeans_equals_scikit_learn_and_can_choose_k():
    rows = X[:, [0, 2]] + 9 * np.array([[0, 0], [1, 0], [0, 1], [1, 1]])[np.arange(400) % 4]
    ours, theirs = KMeans(4, scaler="none").fit(rows), cluster.KMeans(4, n_init=10).fit(rows)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    assert ours.inertia_ == pytest.approx(theirs.inertia_) == pytest.approx(-ours.score(rows))
    np.testing.assert_allclose(np.sort(ours.transform(rows)), np.sort(theirs.transform(rows)))
    assert KMeans().fit(rows).best_params_["k"] == 4
    assert len(set(KMeans(3).fit_predict(PENGUINS))) == 3
