"""The step `nca`, and what the default study reaches with it."""

import numpy as np
import pandas as pd
import pytest
from in_memory import dataset_of, study
from real_data import real
from threadpoolctl import threadpool_limits

import nearkin
from nearkin.methods.scalers.nca_training import Examples, Map
from nearkin.methods.scalers.scaler import fit_scaler


def hidden_signal(rows=600, seed=0):
    """Two columns decide together, one of them only through being blank; twelve are noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 14))).add_prefix("x")
    is_blank = rng.random(rows) < 0.5
    frame["y"] = (frame["x0"].abs() > 0.67) ^ is_blank
    return frame.assign(x1=frame["x1"].mask(is_blank))


@pytest.mark.parametrize("are_classes", [True, False])
def test_the_gradient_equals_finite_differences(are_classes):
    rng = np.random.default_rng(0)
    targets = np.eye(3)[np.arange(30) % 3] if are_classes else rng.normal(size=(30, 1))
    examples = Examples(
        rng.normal(size=(30, 5)), np.array([0, 0, 1, 2, 2]), np.zeros(5, bool), targets, are_classes
    )
    now = examples.first_map(np.arange(30), rng)

    def loss(weights, gates, biases, mixing):
        sums = examples.inputs @ (weights * gates[examples.owners, None])
        places = sums[:, :16] + np.maximum(sums[:, 16:] + biases, 0) @ mixing
        votes = np.exp(-np.sqrt(np.square(places[:, None] - places).sum(axis=2) + 0.01)) * (
            1 - np.eye(30)
        )
        answers = votes @ targets / votes.sum(axis=1, keepdims=True)
        if are_classes:
            return -np.log((answers * targets).sum(axis=1) + 0.003).mean()
        return np.square(answers - targets).mean()

    for name, slope in examples.gradient(now, np.arange(30))._asdict().items():
        nudge = 1e-7 * rng.normal(size=slope.shape)
        ahead = Map(**now._asdict() | {name: getattr(now, name) + nudge})
        assert loss(*ahead) - loss(*now) == pytest.approx((slope * nudge).sum(), rel=1e-3)


def test_the_default_study_finds_what_plain_distances_miss_and_saves_it(tmp_path):
    result, new = study(hidden_signal(), rivals="none"), hidden_signal(300, 1)
    best = result.tuning.groupby("scaler")["score"].max()
    assert result.summary["best"]["scaler"] == "nca" and best.drop("nca").max() < 0.85
    result.model.save(tmp_path / "model.npz")
    saved = nearkin.load_model(tmp_path / "model.npz")
    assert saved.predict_proba(new).equals(result.model.predict_proba(new))
    assert (saved.predict(new) == new["y"]).mean() > 0.9
    assert saved.predict_proba(new.iloc[[7]]).equals(saved.predict_proba(new).iloc[[7]])
    assert set(result.importance["column"][:2]) == {"x0", "x1"}
    assert result.importance["importance"][2] < 0.05 < result.importance["importance"][1]


def test_the_map_depends_on_the_seed_and_not_on_the_cores():
    frame = hidden_signal().dropna()
    dataset = dataset_of(frame.drop(columns="y"), 1 * frame["y"])

    def learnt(seed, cores):
        with threadpool_limits(cores):
            return fit_scaler("nca", dataset, np.arange(len(frame)), seed=seed).learnt[0].tobytes()

    assert learnt(0, 1) == learnt(0, 2) != learnt(1, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "score", "forest"),
    [("classify/vehicle", "roc_auc", 0.928), ("regress/carseats", "r2", 0.686)],
)
def test_it_is_ahead_of_a_forest_on_real_tables(file, score, forest):
    splits = {"test": {"column": "fold"}, "validation": {"folds": 5}, "rivals": "none"}
    assert (
        study(real(f"tables/{file}.csv.gz"), "target", **splits).summary["scores"][score] > forest
    )
