"""Thresholds, bounds, rivals and explanations, against direct computations."""

import numpy as np
import pandas as pd
import pytest
from in_memory import QUICK, study
from sklearn import calibration, linear_model, metrics, pipeline, preprocessing

import nearkin
from nearkin.knn.evaluate.classes import calibration_table, curves_table, gains_table, outcome_of


def rare_cases(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
    return frame.assign(y=1 * (1.2 * frame["a"] + rng.normal(size=rows) > 2))


TRAIN, NEW = rare_cases(3000, 0), rare_cases(20_000, 1)


def answers(**settings):
    result = study(TRAIN, k=[45, 128], **QUICK, **settings)
    return result, result.model.predict(NEW)


def test_the_default_threshold_is_tuned_and_saved_unless_weights_are_set(tmp_path):
    (tuned, ours), (plain, majority) = answers(), answers(weights="uniform")
    assert tuned.summary["threshold"] < 0.4 and plain.summary["threshold"] is None
    assert metrics.f1_score(NEW["y"], ours) > metrics.f1_score(NEW["y"], majority) + 0.04
    held = tuned.predictions
    assert (held["predicted"] == (held["share_1"] >= tuned.summary["threshold"] - 1e-12)).all()
    tuned.model.save(tmp_path / "model.npz")
    assert nearkin.load_model(tmp_path / "model.npz").predict(NEW).equals(ours)


@pytest.mark.parametrize(
    ("aim", "score"), [("recall", metrics.recall_score), ("precision", metrics.precision_score)]
)
def test_an_aim_is_met_on_new_rows(aim, score):
    assert score(NEW["y"], answers(threshold={aim: 0.7})[1]) == pytest.approx(0.7, abs=0.07)


def test_a_share_is_kept_and_costs_give_the_bayes_threshold():
    assert answers(threshold=0.3)[0].summary["threshold"] == 0.3
    costly = answers(threshold={"costs": {"missed": 5, "false_alarm": 1}})[0]
    assert costly.summary["threshold"] == pytest.approx(1 / 6, abs=0.06)
    with pytest.raises(nearkin.InputError, match="threshold: this needs two classes"):
        study(TRAIN.assign(y=np.arange(3000) % 3), threshold=0.3, **QUICK)


def test_a_stated_score_is_optimised_and_otherwise_the_brier_score():
    for settings, best in (
        ({}, lambda t: t["brier"].idxmin()),
        ({"score": "recall"}, lambda t: t["score"].idxmax()),
    ):
        result = study(TRAIN, k=[1, 5, 45], **QUICK, **settings)
        assert result.tuning.loc[best(result.tuning), "k"] == result.summary["best"]["k"]


def test_the_new_scores_and_the_tables_of_shares_equal_scikit_learn():
    result = answers()[0]
    held, scores = result.predictions, result.summary["scores"]
    actual, shares = held["actual"].to_numpy(), held["share_1"].to_numpy()
    assert scores["brier"] == pytest.approx(metrics.brier_score_loss(actual, shares))
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(actual, shares))
    assert scores["recall"] == metrics.recall_score(actual, held["predicted"])
    assert scores["precision"] == metrics.precision_score(actual, held["predicted"])
    smooth = np.random.default_rng(0).beta(1 + 2 * actual, 3)
    table = calibration_table(smooth, actual == 1)
    expected = calibration.calibration_curve(actual, smooth, n_bins=10)
    np.testing.assert_allclose([table["observed"], table["share"]], expected)
    top = actual[np.argsort(-smooth)][: len(actual) // 5]
    assert gains_table(smooth, actual == 1)["recall"][1] == pytest.approx(top.sum() / actual.sum())
    as_typed = held.astype({"actual": str, "predicted": str})
    curve = pd.DataFrame(curves_table(outcome_of(as_typed, ["0", "1"]), ["0", "1"], "1")).dropna()
    recalls = [(shares[actual == 1] >= threshold).mean() for threshold in curve["threshold"]]
    assert curve["recall"].tolist() == pytest.approx(recalls)


def test_bounds_cover_in_each_quartile_of_a_skewed_amount():
    def prices(rows, seed):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
        return frame.assign(y=np.exp(0.7 * frame["a"] + 0.3 * rng.normal(size=rows)))

    result, new = study(prices(2500, 0), **QUICK), prices(8000, 1)
    with pytest.warns(nearkin.Caution):
        found = result.model.explain(pd.concat([new, new.head(1) * 1000])).iloc[:-1]
    inside, quartile = (
        new["y"].between(found["lower"], found["upper"]),
        pd.qcut(found["predicted"], 4),
    )
    assert inside.groupby(quartile, observed=True).mean().between(0.9, 0.99).all()
    widths = (found["upper"] - found["lower"]).groupby(quartile, observed=True).mean()
    assert widths.iloc[-1] > 3 * widths.iloc[0]
    held = result.predictions
    assert result.summary["coverage"] == held["actual"].between(held["lower"], held["upper"]).mean()


def test_rivals_are_scored_on_the_same_rows_and_ranked_by_a_paired_interval():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, 8))
    settings = {"scalers": "standard", "distances": "euclidean"}
    y = rows.sum(axis=1) + rng.normal(0, 0.1, 600)
    result = study(rows, y, **settings)
    held = np.isin(np.arange(600), result.predictions["row"] - 1)
    linear = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge()).fit(
        rows[~held], y[~held]
    )
    assert result.summary["rivals"]["linear"]["r2"] == pytest.approx(
        linear.score(rows[held], y[held])
    )
    assert result.summary["against_rivals"]["linear"]["standing"] == "behind"
    ring = study(rows[:, :2], np.hypot(*rows.T[:2]) > 1.2, **settings).summary["against_rivals"]
    assert (ring["linear"]["standing"], ring["boosting"]["standing"]) == ("ahead", "level")
    assert study(rows, y, **QUICK).summary["rivals"] == {}


def test_a_large_file_names_its_neighbours_as_a_small_one_does(monkeypatch):
    frame = TRAIN.head(300).assign(y=TRAIN["a"] * 3, id=[f"é{n}" for n in range(300)])
    model = study(frame, k=5, **QUICK).model
    new = frame.head(9).assign(a=frame["a"] + 0.001)
    few = model.explain(new)
    monkeypatch.setattr("nearkin.model.knn._WORTH_ARROW", 0)
    assert model.explain(new).equals(few)
    assert few["neighbour_ids"].str.fullmatch(r"é\d+(; é\d+){4}").all()


def test_an_explanation_adds_up_to_its_prediction_and_every_row_is_scored():
    frame = TRAIN.head(300).assign(y=TRAIN["a"] * 3, kind=["rare"] * 30 + ["usual"] * 270)
    result = study(frame, k=5, weights="inverse", **QUICK)
    new = frame.head(3).assign(a=frame["a"] + 0.001, b=frame["b"] + 0.2)
    table = result.model.neighbours(new)
    votes = (table["weight"] * table["outcome"]).groupby(table["row"]).sum()
    assert votes.tolist() == pytest.approx(result.model.predict(new).tolist())
    assert table["outcome"].tolist() == frame["y"][table["neighbour"].astype(int) - 1].tolist()
    itself = table[table["neighbour"] == table["row"].astype(str)]
    assert len(itself) and itself["alike_in"].str.match("a; .*kind").all()
    assert sorted(result.suspects["row"].astype(int)) == list(range(1, 301))
