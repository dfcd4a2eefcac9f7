from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from in_memory import dataset_of, design_of
from scipy import sparse, stats
from sklearn import metrics

from nearkin.knn.evaluate import statistics
from nearkin.knn.evaluate.duplicates import copies_training_row
from nearkin.knn.tune.held_out import positive_class
from nearkin.methods.neighbours import Neighbours
from nearkin.methods.outcome import Outcome
from nearkin.methods.parts import Draws, Parts
from nearkin.methods.scores import SCORES
from nearkin.methods.votes import WEIGHTS, Prediction, Voter

SIZES = [10, 30, 20]


def exact_weights(name, distances, labels):
    if name == "softmax":
        return [Fraction(np.exp(-d / 2)) for d in distances]
    if name in ("uniform", "balanced"):
        return [Fraction(1, SIZES[label] if name == "balanced" else 1) for label in labels]
    if 0 in distances:
        return [Fraction(d == 0) for d in distances]
    return [Fraction(1, d ** (1 + (name == "inverse_square"))) for d in distances]


@pytest.mark.parametrize("ties", ["fair", "first"])
@pytest.mark.parametrize("weights", WEIGHTS)
def test_votes_equal_exact_arithmetic_on_data_full_of_ties(weights, ties):
    rng = np.random.default_rng(0)
    distances, rows = np.sort(rng.integers(0, 7, (150, 9))), rng.integers(60, size=(150, 9))
    target = rng.integers(3, size=60)
    voter = Voter(target, 3, ties, 2.0, np.array([SIZES]))
    found = Neighbours(distances.astype(float), rows)
    for _, k, prediction in voter.each_k(found, np.zeros(150, int), [weights], [1, 2, 3, 4, 6, 9]):
        shares = prediction.shares
        for query in range(150):
            labels, votes = target[rows[query, :k]].tolist(), [Fraction(0)] * 3
            for label, weight in zip(
                labels, exact_weights(weights, distances[query, :k].tolist(), labels), strict=True
            ):
                votes[label] += weight
            tied = [label for label in labels if votes[label] == max(votes)]
            assert prediction.predicted[query] == (tied[0] if ties == "fair" else min(tied))
            assert shares[query] == pytest.approx([float(v / sum(votes)) for v in votes])


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_inverse_square_weights_survive_any_scale(scale):
    found = Neighbours(np.array([[1.0, 2.0]]) * scale, np.array([[0, 1]]))
    voter = Voter(np.array([10.0, 20.0]), 0, "fair", 1)
    assert voter.predict(found, np.zeros(1, int), "inverse_square", 2).predicted == pytest.approx(
        [12]
    )


def their_score(name, actual, predicted, shares):
    if shares is not None and name in ("roc_auc", "average_precision"):
        area = metrics.roc_auc_score if name == "roc_auc" else metrics.average_precision_score
        labels = [1] if shares.shape[1] == 2 else range(shares.shape[1])
        return np.mean([area(actual == label, shares[:, label]) for label in labels])
    if name == "f1":
        return metrics.f1_score(
            actual, predicted, average="binary" if shares.shape[1] == 2 else "macro"
        )
    return {
        "accuracy": metrics.accuracy_score,
        "error": metrics.zero_one_loss,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "r2": metrics.r2_score,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
    }[name](actual, predicted)


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        *(
            (n, c)
            for n in (
                "f1",
                "accuracy",
                "error",
                "balanced_accuracy",
                "roc_auc",
                "average_precision",
            )
            for c in (2, 4)
        ),
        *((n, 0) for n in ("r2", "rmse", "mae")),
    ],
)
def test_scores_equal_scikit_learn_in_every_part(name, classes):
    rng = np.random.default_rng(classes)
    if classes:
        votes = rng.multinomial(5, np.ones(classes) / classes, 300).astype(float)
        actual, predicted, shares = rng.integers(classes, size=300), votes.argmax(axis=1), votes / 5
    else:
        (actual, predicted), votes, shares = rng.normal(1e6, 1, (2, 300)), None, None
    outcome = Outcome(actual, Prediction(predicted, votes), classes, 1 if classes == 2 else None)
    drawn, part = rng.integers(300, size=600), rng.integers(3, size=600)
    expected = [
        their_score(name, actual[rows], predicted[rows], None if shares is None else shares[rows])
        for rows in (drawn[part == p] for p in range(3))
    ]
    score = partial(SCORES[name].of, outcome)
    assert score(Parts(part, 3, drawn)) == pytest.approx(expected, abs=1e-9)
    times = np.array([np.bincount(drawn[part == p], minlength=300) for p in range(3)]) / 7
    assert score(Draws(np.arange(300), times)) == pytest.approx(expected, abs=1e-9)
    others = np.delete(np.arange(300), last := drawn[0])
    draws = Draws(others, times[:, others])
    score(draws.joined_by(drawn[1], np.ones(3)))  # this must leave nothing behind
    joined = draws.joined_by(last, times[:, last])
    assert score(joined) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("classes", "asked", "expected"),
    [
        (["0", "1"], None, 1),
        (["-1", "+1"], None, 1),
        (["2", "4"], None, 0),
        (["no", "yes"], True, 1),
        (["No", "Yes"], None, 1),
        (["FALSE", "TRUE"], None, 1),
        (["negative", "positive"], None, 1),
    ],
)
def test_the_positive_class(classes, asked, expected):
    dataset = dataset_of(np.zeros((6, 1)), [0, 1, 1, 1, 1, 0])
    dataset.description.classes = classes
    assert (
        positive_class(dataset, design_of(dataset, None, {"folds": 2}, 0).validation, asked)
        == expected
    )


@pytest.mark.parametrize(("wrong", "rows"), [(0, 20), (3, 20), (20, 20), (57, 480)])
def test_wilson_equals_scipy(wrong, rows):
    expected = stats.binomtest(wrong, rows).proportion_ci(0.9, "wilson")
    assert statistics.wilson_interval(wrong / rows, rows, 0.9) == pytest.approx(expected)


def test_the_textbook_interval_and_comparison():
    assert statistics.normal_interval(0.3, 40, 0.95) == pytest.approx((0.158, 0.442), abs=1e-3)
    assert statistics.two_proportion_z([0.3, 0.2], 100) == pytest.approx(0.1 / 0.0608, abs=1e-2)
    for first, second in [(3, 12), (7, 7), (0, 1)]:
        assert statistics.mcnemar_p(first, second) == pytest.approx(
            stats.binomtest(first, first + second).pvalue
        )


@pytest.mark.parametrize("spec", [{"folds": 3, "repeats": 2}, {"loo": True}, {"fraction": 0.5}])
def test_duplicates_equal_a_direct_comparison(spec):
    rng = np.random.default_rng(0)
    cells = rng.integers(2, size=(90, 7))
    numbers = np.where(cells[:, :3], [np.nan, 1, 1], rng.choice([0.0, -0.0], (90, 3)))
    dataset = dataset_of(
        numbers, rng.random(90), cells[:, 3:4].astype(np.int32), sparse.csr_array(cells[:, 4:])
    )
    splits = design_of(dataset, None, spec, 0).validation
    held = zip(splits.held.rows, splits.held.split, strict=True)
    expected = [
        (cells[splits.trains(split)] == cells[row]).all(axis=1).any() for row, split in held
    ]
    assert 0 < sum(expected) < len(expected)
    assert copies_training_row(dataset.features, splits).tolist() == expected
