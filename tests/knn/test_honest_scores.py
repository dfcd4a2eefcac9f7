"""Baselines, verdicts and intervals, against their definitions and in seeded simulations."""

import numpy as np
import pandas as pd
import pytest
from in_memory import QUICK, study
from real_data import real
from scipy import stats
from sklearn import metrics

import nearkin
from nearkin.data.prepare.given import memory_table
from nearkin.data.prepare.guess import task_of
from nearkin.knn.evaluate.resampling import Resampling

ONE = {"scalers": "none", "distances": "euclidean", "weights": "uniform", "rivals": "none"}


def test_the_baseline_is_the_best_constant_for_each_score():
    rng = np.random.default_rng(0)
    rows, y = rng.normal(size=(500, 3)), 1 * (np.arange(500) % 5 < 2)
    result = study(rows, y, **QUICK)
    held = result.predictions["actual"]
    assert result.summary["baseline"]["f1"] == pytest.approx(metrics.f1_score(held, held * 0 + 1))
    assert result.summary["baseline"]["accuracy"] == (held == 0).mean()
    assert result.summary["verdict"] == "no_better" and "no better than" in repr(result)
    amounts = rng.lognormal(size=500)
    result = study(rows, amounts, **QUICK)
    median = np.median(np.delete(amounts, result.predictions["row"] - 1))
    expected = (result.predictions["actual"] - median).abs().mean()
    assert result.summary["baseline"]["mae"] == pytest.approx(expected)


RANDOM_TARGETS = {
    "two classes": (lambda rng: 1 * (rng.random(200) < 0.3), {}),
    "five classes": (lambda rng: rng.choice(list("abcde"), 200), {}),
    "accuracy": (lambda rng: rng.integers(2, size=200), {"score": "accuracy"}),
    "ranking": (lambda rng: 1 * (rng.random(200) < 0.1), {"score": "average_precision"}),
    "no test rows": (lambda rng: rng.choice(list("abc"), 200), {"test": "none"}),
    "an amount": (lambda rng: rng.lognormal(size=200), {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", RANDOM_TARGETS)
def test_random_labels_are_seldom_called_better(case):
    target, settings = RANDOM_TARGETS[case]
    verdicts = [
        study(rng.normal(size=(200, 3)), target(rng), k=[1, 5, 15], **QUICK, **settings).summary[
            "verdict"
        ]
        for rng in map(np.random.default_rng, range(60))
    ]
    assert verdicts.count("better") <= 3


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_a_real_signal_is_called_better(classes):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 3))
    y = rows[:, 0] + rng.normal(0, 0.5, 300)
    y = pd.qcut(y, classes, labels=list("abcde"[:classes])) if classes else y
    summary = study(rows, y, **QUICK).summary
    assert summary["verdict"] == "better" and "chance" not in str(summary["cautions"])


@pytest.mark.parametrize("names", [("no", "yes"), (False, True), ("Negative", "Positive")])
def test_yes_is_positive_as_1_is_even_when_it_is_commoner(names):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 2))
    y = 1 * (rows[:, 0] + rng.normal(size=200) > -0.7)
    named = study(rows, np.array(names)[y], **QUICK)
    assert named.summary["scores"] == study(rows, y, **QUICK).summary["scores"]
    assert f"positive class: {names[1]}" in repr(named)


def test_draws_with_an_imagined_row_give_clopper_and_pearsons_interval():
    hits = np.append(np.arange(40) < 37, [False, True])
    resampling = Resampling(np.zeros(40, int), np.arange(40), 0, np.arange(40))
    found = resampling.interval(lambda draws: draws.mean(hits), 37 / 40, np.array([40, 41]), 0.9)
    assert found == pytest.approx(stats.binomtest(37, 40).proportion_ci(0.9), abs=0.012)


def skewed(rng, rows):
    features = rng.normal(size=(rows, 3))
    return features, np.exp(0.8 * features[:, 0] + 0.6 * rng.normal(size=rows))


def rare(rng, rows):
    y = 1 * (rng.random(rows) < 0.05)
    return rng.normal(size=(rows, 3)) + y[:, None] * [2, 1, 0], y


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "oracles"),
    [
        (skewed, {"rmse": metrics.root_mean_squared_error, "r2": metrics.r2_score}),
        (rare, {"f1": metrics.f1_score}),
    ],
)
def test_intervals_cover_the_score_on_many_new_rows(make, oracles):
    covered = {name: [] for name in oracles}
    for rng in map(np.random.default_rng, range(60)):
        rows, y = make(rng, 300)
        result = study(rows, y, k=3, **ONE)
        trained, (new, actual) = (
            np.delete(np.arange(300), result.predictions["row"] - 1),
            make(rng, 20_000),
        )
        answers = y[trained][nearkin.nearest(new, rows[trained], 3)[1]].mean(axis=1)
        for name, oracle in oracles.items():
            low, high = result.summary["intervals"][name]
            truth = oracle(actual, answers.round() if make is rare else answers)
            covered[name].append(low is not None and low <= truth <= high)
    assert min(map(np.mean, covered.values())) >= 0.9


def test_on_many_plain_rows_the_interval_is_the_usual_bootstraps_and_repeats_add_nothing():
    rng = np.random.default_rng(0)
    rows, y = rng.normal(size=(2000, 2)), rng.normal(size=2000)
    once, often = (
        study(rows, y, k=9, test="none", validation={"folds": 5, "repeats": r}, **ONE)
        for r in (1, 4)
    )
    errors = once.predictions["residual"].abs()
    expected = stats.bootstrap([errors], np.mean, method="percentile", rng=0).confidence_interval
    assert once.summary["intervals"]["mae"] == pytest.approx(expected, abs=0.008)
    assert np.ptp(often.summary["intervals"]["mae"]) == pytest.approx(np.ptp(expected), rel=0.2)


def test_in_a_grouped_split_copies_of_a_row_count_once():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=100), "g": [f"g{n}" for n in range(100)]})
    rows["y"] = 1 * (rows["x"] + rng.normal(size=100) > 0)

    def scored(times):
        sides = [{"k": 1}, {"k": 9 * times}]
        split = {"test": "none", "validation": {"folds": 5, "group": "g"}, "ties": "first"}
        return study(rows.loc[rows.index.repeat(times)], k=1, compare=sides, **split, **ONE).summary

    single, copied = scored(1), scored(7)
    wrong = round(100 * copied["scores"]["error"])
    assert copied["intervals"]["error"] == pytest.approx(
        stats.binomtest(wrong, 100).proportion_ci(0.95, "wilson")
    )
    assert copied["intervals"]["f1"] == pytest.approx(single["intervals"]["f1"], abs=0.02)
    for key in ("z", "mcnemar_p"):
        assert copied["comparison"][key] == pytest.approx(single["comparison"][key])


def test_a_macro_average_over_rare_classes_has_room_on_both_sides():
    rng, y = np.random.default_rng(0), np.arange(400) // 2
    rows = np.column_stack([y % 15, y // 15]) + rng.normal(0, 0.2, (400, 2))
    summary = study(
        rows, y.astype(str), task="classify", k=1, test="none", validation="loo", **ONE
    ).summary
    low, high = summary["intervals"]["f1"]
    assert low + 0.02 < summary["scores"]["f1"] < high - 0.02


@pytest.mark.parametrize("rows", [8, 12, 20, 30, 60])
def test_no_bound_is_absurd_on_few_rows(rows):
    for rng in map(np.random.default_rng, range(4)):
        features = rng.normal(size=(rows, 2))
        amount = study(
            features, rng.choice([0.1, 0.1 + 1e-9, 0.7], rows), task="regress", k=1, **ONE
        ).summary
        labels = study(features, features[:, 0] > 0, k=1, **ONE).summary
        for name, (low, _) in (amount["intervals"] | labels["error_intervals"]).items():
            assert low is None or low >= (-1e3 if name == "r2" else 0)
        if amount["intervals"]["r2"][0] is None:
            assert "too few for an interval" in str(amount["cautions"])


def test_two_positives_are_too_few_and_accuracy_is_not_advised():
    y = 1 * (np.arange(200) % 20 == 0)
    summary = study(
        np.random.default_rng(0).normal(size=(200, 2)) + 9 * y[:, None], y, **QUICK
    ).summary
    assert summary["scores"]["f1"] == 1 and summary["intervals"]["f1"][0] < 0.6
    assert "only 2 of the class '1'" in str(summary["cautions"])
    assert "accuracy" not in str(summary["cautions"])


def test_copied_rows_get_a_caution_and_no_credit():
    rng = np.random.default_rng(0)
    picks = rng.integers(130, size=600)
    result = study(rng.normal(size=(130, 4))[picks], rng.integers(2, size=130)[picks], **QUICK)
    assert result.summary["scores"]["f1"] > 0.9 and result.summary["verdict"] != "better"
    assert "of the 120 test rows are copies of a training row" in repr(result)


def test_rows_that_only_share_their_few_inputs_are_no_copies():
    rows = np.random.default_rng(0).integers(3, size=(600, 2))
    summary = study(rows, rows.sum(axis=1) > 2, **QUICK).summary
    assert summary["verdict"] == "better" and "copies" not in str(summary["cautions"])


@pytest.mark.parametrize(
    ("name", "make", "task"),
    [
        ("class", lambda rng, x: rng.integers(1, 27, 600), "classify"),
        ("y", lambda rng, x: rng.integers(1, 27, 600), "classify"),
        (
            "type",
            lambda rng, x: rng.choice(6, 600, p=[0.5, 0.3, 0.1, 0.05, 0.03, 0.02]),
            "classify",
        ),
        ("y", lambda rng, x: rng.integers(10, size=600), "classify"),
        ("visits", lambda rng, x: rng.poisson(2, 600), "regress"),
        ("y", lambda rng, x: rng.poisson(np.exp(x)), "regress"),
        ("n_children", lambda rng, x: rng.integers(4, size=600), "regress"),
        ("y", lambda rng, x: rng.integers(18, 66, 600), "regress"),
        ("y", lambda rng, x: x.argsort().argsort() // 50, "regress"),
    ],
)
def test_codes_are_classified_and_counts_regressed(name, make, task):
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    found, reason = task_of(memory_table(pd.DataFrame({"x": x, name: make(rng, x)}), "t"), name)
    assert found == task and reason.startswith(f"'{name}' holds")


def test_a_good_model_with_some_twins_is_called_better():
    summary = study(real("everyday/titanic.csv"), "Survived", rivals="none").summary
    assert summary["without_duplicates"]["duplicates"] > 20 and summary["verdict"] == "better"
