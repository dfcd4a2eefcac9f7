"""The step `nca`, and what the default study reaches with it."""

import numpy as np
import pandas as pd
import pytest
from in_memory import dataset_of, study
from real_data import real
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

import nearkin
from nearkin.engine.kernels.nca_map import Inputs, Map
from nearkin.engine.kernels.nca_steps import Adam, Examples, descend
from nearkin.methods.scalers.encoding import Encoded
from nearkin.methods.scalers.nca_training import empty_layers, empty_votes, first_map
from nearkin.methods.scalers.ramps import Ramps
from nearkin.methods.scalers.scaler import fit_scaler


def hidden_signal(rows=600, seed=0):
    """Two columns decide together, one of them only through being blank; twelve are noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 14))).add_prefix("x")
    is_blank = rng.random(rows) < 0.5
    frame["y"] = (frame["x0"].abs() > 0.67) ^ is_blank
    return frame.assign(x1=frame["x1"].mask(is_blank))


def mixed_rows(rng, count=700):
    """Their ramps, what those make of them, and the same inputs written out in full."""
    numbers = np.column_stack([rng.normal(size=(count, 2)), rng.integers(2, size=count)])
    blank, indicators = (
        (rng.random((count, 3)) < 0.2) * [0, 1, 0] > 0,
        np.eye(4)[rng.integers(4, size=count)],
    )
    counts = rng.poisson(0.4, (count, 5)).astype(float)
    rows = Encoded(numbers, csr_array(np.hstack([indicators, counts])), blank, indicators=4)
    ramps = Ramps.fit(rows.take(slice(600)), 3)  # so that some rows lie beyond the ends
    scores, roots = (numbers - ramps.mean) / ramps.deviation, np.sqrt(counts[:, ramps.words])
    parts = [
        scores / np.hypot(1, scores / 3),
        ((numbers[:, ramps.column] - ramps.start) / ramps.width).clip(0, 1),
        blank[:, [1]],
        indicators,
        8 * roots / np.linalg.norm(roots, axis=1, keepdims=True).clip(min=1e-9),
    ]
    assert len(ramps.column) == 8
    return ramps, ramps.expand(rows), np.hstack(parts)


@pytest.mark.parametrize("are_classes", [True, False])
def test_the_entries_give_the_sums_of_the_full_inputs(are_classes):
    rng = np.random.default_rng(0)
    _, expanded, full = mixed_rows(rng)
    target = rng.integers(3, size=700) if are_classes else rng.normal(size=700)
    rows = rng.permutation(700)[:500]
    inputs = full[rows] - full[rows].mean(axis=0)
    targets = np.eye(3)[target[rows]] if are_classes else target[rows, None]
    follows = np.square(inputs.T @ targets).sum(axis=1) / np.square(inputs).sum(axis=0)
    assert expanded.means() == pytest.approx(full.mean(axis=0), abs=1e-6)
    assert expanded.follows(rows, target) == pytest.approx(follows, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize("are_classes", [True, False])
@pytest.mark.parametrize("size", [30, 150])
def test_the_gradient_equals_finite_differences(are_classes, size):
    rng = np.random.default_rng(0)
    ramps, expanded, full = mixed_rows(rng)
    target = np.arange(700) % 3 if are_classes else rng.normal(size=700)
    owners, batch = ramps.owners(np.zeros(4, int)), rng.permutation(700)[:size]
    inputs = Inputs(*expanded, full.mean(axis=0).astype(np.float32))
    first = first_map(rng.random(len(owners)), owners, ramps.is_ramp(len(owners)), rng)
    adam = Adam(*(Map(*map(np.copy if n == 0 else np.zeros_like, first)) for n in range(5)))
    examples = Examples(inputs, owners, target.astype(np.float32), are_classes)
    descend(examples, batch[None], 0, adam, empty_layers(inputs, size), empty_votes(*[size] * 3))
    targets = np.eye(3)[target[batch]] if are_classes else target[batch, None]

    def loss(weights, gates, biases, mixing):
        sums = (full - full.mean(axis=0))[batch] @ (weights * gates[owners, None])
        places = sums[:, :16] + np.maximum(sums[:, 16:] + biases, 0) @ mixing.reshape(48, 16)
        distances = np.sqrt(np.square(places[:, None] - places).sum(axis=2) + 0.01)
        votes = np.exp(-distances) * (1 - np.eye(size))
        answers = votes @ targets / votes.sum(axis=1, keepdims=True)
        if are_classes:
            return -np.log((answers * targets).sum(axis=1) + 0.003).mean()
        return np.square(answers - targets).mean()

    now = Map(*(part.astype(float) for part in first))
    for name, slope in adam.slopes._asdict().items():
        nudge = 1e-7 * rng.normal(size=slope.shape)
        ahead = Map(**now._asdict() | {name: getattr(now, name) + nudge})
        assert loss(*ahead) - loss(*now) == pytest.approx((slope * nudge).sum(), rel=1e-3)
    assert loss(*adam.now) < loss(*now)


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
