"""`nearkin.study` and its model, as a pandas user expects them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from in_memory import QUICK, study
from real_data import ROOT
from scipy import sparse

import nearkin

pytestmark = pytest.mark.filterwarnings("ignore::nearkin.common.errors.Caution")


def customers(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": rng.integers(1, 73, rows),
            "spend": rng.normal(60, 20, rows),
            "zip": rng.choice(["01234", "02134", "10001"], rows),
            "paperless": rng.random(rows) < 0.5,
        },
        index=[f"c{seed}-{row}" for row in range(rows)],
    )
    risk = -frame["tenure"] / 12 + 2 * (frame["zip"] == "01234") + frame["paperless"] + 2
    return frame.assign(y=1 * (risk + rng.normal(0, 0.5, rows) > 0))


@pytest.fixture(scope="module")
def model():
    return study(customers(), **QUICK).model


@pytest.mark.parametrize(
    "typed",
    [
        lambda y: y,
        lambda y: y.astype("int8"),
        lambda y: y.astype(float),
        lambda y: y.astype(bool),
        lambda y: y.astype("Int64"),
        lambda y: y.astype("boolean"),
        lambda y: y.astype(str),
        lambda y: y.map({0: "stays", 1: "leaves"}),
        lambda y: y.astype(pd.CategoricalDtype([1, 0, 7], ordered=True)),
    ],
)
def test_labels_come_back_in_the_targets_dtype_also_after_saving(typed, tmp_path):
    frame, new = customers(), customers(100, 1)
    result = study(frame.assign(y=typed(frame["y"])), k=5, **QUICK)
    result.model.save(tmp_path / "model.npz")
    actual = typed(new["y"])
    for model in (result.model, nearkin.load_model(tmp_path / "model.npz")):
        predicted = model.predict(new)
        assert predicted.dtype == actual.dtype and (predicted == actual).mean() > 0.8
    held = result.predictions
    assert (held["actual"] == typed(frame["y"]).loc[held.index]).all()


def test_a_model_of_a_file_answers_as_pandas_reads_the_file(tmp_path):
    customers().to_csv(tmp_path / "t.csv", index=False)
    model, frame = study(tmp_path / "t.csv", **QUICK).model, pd.read_csv(tmp_path / "t.csv")
    assert (model.predict(frame) == frame["y"]).mean() > 0.85
    assert model.predict(tmp_path / "t.csv").tolist() == model.predict(frame).tolist()


def test_every_row_in_gets_a_row_out_with_its_index(model):
    new = customers(6, 1).astype(object).set_axis([5, 5, 3, 9, 0, 2])
    new.iloc[2] = None
    for answer in (model.predict(new), model.predict_proba(new), model.explain(new)):
        assert answer.index.tolist() == [5, 5, 3, 9, 0, 2]
    assert model.predict_proba(new).columns.tolist() == [0, 1]
    np.testing.assert_allclose(model.predict_proba(new).sum(axis=1), 1)


def test_one_row_may_be_a_dict_or_a_series_in_any_order(model):
    new = customers(20, 1)
    expected = model.predict(new)
    assert model.predict(new[new.columns[::-1]]).equals(expected)
    assert model.predict(new.to_dict("records")).tolist() == expected.tolist()
    assert model.predict(new.to_dict("list")).tolist() == expected.tolist()
    for name, row in new.iterrows():
        assert model.predict(row).to_dict() == {name: expected[name]}
        assert model.predict(row.to_dict()).tolist() == [expected[name]]


def test_declared_dtypes_are_respected():
    frame = customers().assign(region=pd.Categorical(np.arange(300) % 30))
    frame.loc[frame["zip"] == "10001", "zip"] = "NA"
    levels = study(frame, **QUICK).dataset.description.levels
    assert levels["zip"] == ["01234", "02134", "NA"] and len(levels["region"]) == 30


def test_another_spelling_matches_the_level_that_it_stands_for(model):
    new = customers(100, 1)
    respelt = new.assign(zip=new["zip"].astype(int), paperless=1 * new["paperless"])
    with warnings.catch_warnings(action="error"):
        assert model.predict_proba(respelt).equals(model.predict_proba(new))
    numbers = study(customers().astype({"paperless": int}), **QUICK).model
    assert numbers.predict(new).equals(numbers.predict(new.astype({"paperless": int})))


@pytest.mark.parametrize(
    ("change", "column", "said"),
    [
        (lambda new: new["tenure"] * 30, "tenure", "far outside its training range, 1 to 72"),
        (lambda new: np.nan, "spend", "is blank"),
        (lambda new: "99999", "zip", "never saw"),
    ],
)
def test_unlike_rows_get_a_caution_each_and_a_warning(model, change, column, said):
    new = customers(100, 1)
    assert not model.explain(new)["caution"].any()
    with pytest.warns(nearkin.Caution, match=f"of 100 rows, '{column}' .*{said}"):
        cautions = model.explain(new.assign(**{column: change}))["caution"]
    assert cautions.str.contains(said).mean() > 0.9


def test_predicting_the_models_own_rows_is_said_to_be_that(model):
    rows = pd.concat([customers().head(10), customers(30, 1)])
    with pytest.warns(nearkin.Caution, match="In 10 of 40 rows, the model holds this very row"):
        assert model.explain(rows)["caution"].astype(bool).tolist() == [True] * 10 + [False] * 30


def test_a_frame_a_matrix_and_a_file_give_one_answer():
    path = ROOT / "data" / "wine.csv"
    frame = pd.read_csv(path)
    features, y = frame.drop(columns="cultivar"), frame["cultivar"]
    first, *others = (
        study(*arguments, **QUICK).tuning
        for arguments in (
            (path, "cultivar"),
            (frame, "cultivar"),
            (frame.rename_axis("bottle"), list(frame).index("cultivar") + 1),
            (features, y.sample(frac=1, random_state=0)),
            (features.to_numpy(), y.to_numpy()),
            (features.to_numpy().tolist(), y.tolist()),
        )
    )
    assert all(first.equals(other) for other in others)


def test_sparse_rows_and_lists_of_texts():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=120)
    counts = rng.poisson(0.2 + np.eye(2)[y].repeat(10, axis=1))
    texts = [
        " ".join(f"w{word}" for word in np.repeat(range(20), row)) + " a b c" for row in counts
    ]
    for rows in (sparse.csr_array(counts), texts):
        result = study(rows, y)
        assert result.summary["scores"]["accuracy"] > 0.9
        assert (result.model.predict(rows) == y).mean() > 0.9


def test_frames_stand_in_for_the_other_files_and_variants_are_ranked():
    test, new = customers(50, 1), customers(7, 2)
    result = study(customers(), test={"file": test}, predict=new, vary={"k": range(1, 4)}, **QUICK)
    assert result.predictions.index.equals(test.index)
    assert result.predicted["rows_1"]["predicted"].equals(result.model.predict(new))
    assert result.variants["validation"].is_monotonic_decreasing and len(result.variants) == 3


def test_a_clustering_labels_every_row():
    frame = pd.read_csv(ROOT / "data" / "wine.csv").drop(columns="cultivar").iloc[::-1]
    result = nearkin.study(frame, k=range(1, 6))
    assert result.summary["best"]["k"] == 3 and result.elbow["k"].tolist() == [1, 2, 3, 4, 5]
    assert (result.model.predict(frame) == result.clusters["cluster"]).all()


def test_it_shows_progress_writes_nothing_and_displays_text_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = customers().rename(columns={"y": "<b>y</b>"})
    before, result = frame.copy(), nearkin.study(frame, "<b>y</b>", **QUICK)
    assert "tuning" in capsys.readouterr().err and not list(tmp_path.iterdir())
    assert frame.equals(before)
    page = result._repr_html_()
    assert f"{result.summary['scores']['f1']:.3f}" in page and "<b>" not in page
    assert "The task is classify" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "why"}, "has no column 'why'"),
        ({"target": [0, 1]}, "one value for each row"),
        ({"target": customers()["y"]}, "still holds the target 'y'"),
        ({"target": "y", "distance": "cosine"}, "Did you mean 'distances'"),
    ],
)
def test_a_mistake_names_the_remedy(arguments, message):
    with pytest.raises(nearkin.InputError, match=message):
        nearkin.study(customers(), **arguments)
