"""Whole studies against scikit-learn pipelines on the same folds, on generated, tie-free data."""

import numpy as np
import pandas as pd
import pytest
from in_memory import Studies
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

import nearkin

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 4)) * [1, 5, 0.2, 30] + 1
VALUE = X[:, 0] + X[:, 1] / 5 + RNG.normal(0, 0.7, 120)
LABEL = np.digitize(VALUE, [0.5, 1.8])
FOLD = np.arange(120) % 4
WORDS = [f"w{i}" for i in range(300)]
TEXTS = np.array(
    [" ".join(RNG.choice(WORDS[40 * c : 40 * c + 220], RNG.integers(60, 200))) for c in LABEL]
)
SCALERS = {
    "none": "passthrough",
    "min_max": MinMaxScaler(),
    "standard": StandardScaler(),
    "normalize": Normalizer(),
}
DISTANCES = ["canberra", "minkowski", "euclidean", "cosine", "manhattan"]
TABLE = {"data": "table.csv", "features": list("abcd"), "ties": "first", "rivals": "none"}
BY_FOLD = {"test": "none", "validation": {"column": "fold"}}
GRID = {
    "scalers": list(SCALERS),
    "distances": DISTANCES,
    "k": [1, 4, 9],
    "weights": ["uniform", "inverse"],
}
ONE = {"distances": "euclidean", "weights": "uniform", "scalers": "standard"}
CLASSES, VALUES = {"task": "classify", "target": "label"}, {"task": "regress", "target": "value"}
STUDIES = {
    "classes": TABLE
    | CLASSES
    | BY_FOLD
    | GRID
    | {
        "cross_check": True,
        "predict": "new.csv",
        "compare": [{"k": 1}, {"k": 40, "scaler": "none"}],
    },
    "values": TABLE | VALUES | BY_FOLD | GRID | {"training_error": True},
    "loo": TABLE
    | VALUES
    | ONE
    | {"test": "none", "validation": "loo", "scalers": ["none", "standard"], "k": [1, 5]},
    "nested": TABLE
    | VALUES
    | ONE
    | {
        "test": {"column": "fold"},
        "validation": {"column": "fold"},
        "score": "mae",
        "k": [1, 3, 5, 7],
    },
    "text": {"data": "table.csv", "features": ["text"], "min_count": 3}
    | VALUES
    | BY_FOLD
    | ONE
    | {"scalers": "tfidf", "distances": ["cosine", "euclidean"], "k": [3, 8], "weights": "inverse"},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Studies(tmp_path_factory.mktemp("oracle"))
    columns = dict(zip("abcd", X.T, strict=True))
    project.save(
        "table.csv", columns | {"value": VALUE, "label": LABEL, "fold": FOLD, "text": TEXTS}
    )
    project.save("new.csv", {name: columns[name][:30] + 0.5 for name in "dbca"})
    project.build(STUDIES)
    return project


def pipeline(kind, scaler, distance, k, weights, **_):
    weights = {"inverse": "distance"}.get(weights, weights)
    return make_pipeline(
        SCALERS[scaler], kind(k, metric=distance, p=3, weights=weights, algorithm="brute")
    )


def macro_f1(actual, predicted):
    return metrics.f1_score(actual, predicted, average="macro")


@pytest.mark.parametrize(
    ("study", "kind", "target", "score"),
    [
        ("classes", KNeighborsClassifier, LABEL, macro_f1),
        ("values", KNeighborsRegressor, VALUE, metrics.r2_score),
    ],
)
def test_tuning_equals_scikit_learn(project, study, kind, target, score):
    rows = project.table(study, "tuning").to_dict("records")
    assert len(rows) == 4 * 5 * 3 * 2
    for row in rows:
        predicted = cross_val_predict(pipeline(kind, **row), X, target, cv=PredefinedSplit(FOLD))
        by_fold = [score(target[f == FOLD], predicted[f == FOLD]) for f in range(4)]
        assert row["score"] == pytest.approx(score(target, predicted), abs=1e-9), row
        assert row["std"] == pytest.approx(np.std(by_fold, ddof=1), abs=1e-9), row


def test_training_error_counts_a_row_as_its_own_neighbour(project):
    for row in (
        project.table("values", "tuning").query("distance == 'manhattan'").to_dict("records")
    ):
        trains = [f != FOLD for f in range(4)]
        fits = [
            pipeline(KNeighborsRegressor, **row).fit(X[t], VALUE[t]).predict(X[t]) - VALUE[t]
            for t in trains
        ]
        assert row["training_error"] == pytest.approx(np.sqrt(np.square(fits).mean()), abs=1e-9)


def test_leave_one_out_with_and_without_refits(project):
    for row in project.table("loo", "tuning").to_dict("records"):
        predicted = cross_val_predict(
            pipeline(KNeighborsRegressor, **row), X, VALUE, cv=LeaveOneOut()
        )
        assert row["score"] == pytest.approx(metrics.r2_score(VALUE, predicted), abs=1e-9)


def test_nested_evaluation_tunes_inside_each_split(project):
    expected, chosen = np.empty(120), []
    for fold in range(4):
        train = fold != FOLD
        model = pipeline(KNeighborsRegressor, "standard", "euclidean", 1, "uniform")
        grid = {"kneighborsregressor__n_neighbors": [1, 3, 5, 7]}
        search = GridSearchCV(
            model, grid, scoring="neg_mean_absolute_error", cv=PredefinedSplit(FOLD[train])
        )
        expected[~train] = search.fit(X[train], VALUE[train]).predict(X[~train])
        chosen += search.best_params_.values()
    assert [s["k"] for s in project.summary("nested")["best_by_test_split"]] == chosen
    assert len(set(chosen)) > 1
    np.testing.assert_allclose(project.table("nested", "predictions")["predicted"], expected)


def test_text_learns_its_vocabulary_and_weights_in_each_fold(project):
    for row in project.table("text", "tuning").to_dict("records"):
        predicted = np.empty(120)
        for fold in range(4):
            train, counter = fold != FOLD, CountVectorizer()
            totals = counter.fit_transform(TEXTS[train]).toarray().sum(axis=0)
            words = CountVectorizer(vocabulary=counter.get_feature_names_out()[totals >= 3])
            model = make_pipeline(
                words,
                TfidfTransformer(norm=None),
                pipeline(KNeighborsRegressor, **row | {"scaler": "none"}),
            )
            predicted[~train] = model.fit(TEXTS[train], VALUE[train]).predict(TEXTS[~train])
        assert row["score"] == pytest.approx(metrics.r2_score(VALUE, predicted), abs=1e-9)


def test_predictions_class_tables_and_the_comparison(project):
    summary, table = project.summary("classes"), project.table("classes", "predictions")
    model, folds = pipeline(KNeighborsClassifier, **summary["best"]), PredefinedSplit(FOLD)
    shares = cross_val_predict(model, X, LABEL, cv=folds, method="predict_proba")
    np.testing.assert_allclose(table.filter(like="share_"), shares, atol=1e-9)
    assert table["row"].tolist() == list(range(1, 121)) and (table["fold"] == FOLD + 1).all()
    assert summary["baseline"]["accuracy"] == np.bincount(LABEL).max() / 120
    confusion = project.table("classes", "confusion").set_index("actual")
    assert (
        confusion.to_numpy().tolist()
        == metrics.confusion_matrix(LABEL, table["predicted"]).tolist()
    )
    squares = project.table("classes", "classes")[
        ["true_negative", "false_positive", "false_negative", "true_positive"]
    ]
    assert (
        squares.to_numpy().tolist()
        == metrics.multilabel_confusion_matrix(LABEL, table["predicted"]).reshape(3, 4).tolist()
    )
    sides = summary["comparison"]["settings"]
    first, second = (
        cross_val_predict(pipeline(KNeighborsClassifier, **s), X, LABEL, cv=folds) != LABEL
        for s in sides
    )
    assert [side["error"] for side in sides] == pytest.approx([first.mean(), second.mean()])
    assert summary["comparison"]["wrong_alone"] == [
        (first & ~second).sum(),
        (second & ~first).sum(),
    ]
    check = project.table("classes", "cross_check")
    assert (check["differences"] == 0).all() and (
        check["nearkin_error"] == check["sklearn_error"]
    ).all()


def test_the_saved_model_is_refitted_on_all_rows(project):
    theirs = pipeline(KNeighborsClassifier, **project.summary("classes")["best"]).fit(X, LABEL)
    new, table = X[:30] + 0.5, project.table("classes", "predicted/new", dtype={"neighbours": str})
    assert table["predicted"].tolist() == theirs.predict(new).tolist()
    neighbours = theirs[-1].kneighbors(theirs[:-1].transform(new))[1] + 1
    assert table["neighbours"].tolist() == ["; ".join(map(str, rows)) for rows in neighbours]
    model = nearkin.load_model(project.written("classes", drawn=False) / "model.npz")
    assert (
        model.predict(pd.DataFrame(new, columns=list("abcd"))).tolist()
        == table["predicted"].tolist()
    )
