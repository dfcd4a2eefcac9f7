import numpy as np
import pytest
from real_data import real
from sklearn import datasets, metrics
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

from nearkin import kmeans
from nearkin.cluster import criteria
from nearkin.cluster.choice import choose
from nearkin.cluster.classic import knee
from nearkin.cluster.sweep import sweep
from nearkin.cluster.sweep_tables import choice_record
from nearkin.cluster.valleys import valley_depth
from nearkin.engine.kmeans.fit import Method


def study(features, ks=range(1, 10)):
    trials = sweep(features, ks, Method(restarts=3), last_k=ks[-1])
    return choice_record(choose(trials), trials)


def stretched(features, labels, rng):
    """Each cluster three times as long as it is wide, in its own direction."""
    for cluster in np.unique(labels):
        rows = features[labels == cluster]
        turn = np.linalg.qr(rng.normal(size=(2, 2)))[0]
        features[labels == cluster] = rows.mean(0) + (rows - rows.mean(0)) * [2.1, 0.7] @ turn
    return features


SLOW = pytest.mark.slow
CLUSTERED = {
    "separated": lambda blobs, k, rng: blobs(k, 3, seed=rng)[0],
    "overlapping": lambda blobs, k, rng: blobs(k, 2, 400, apart=3.3, seed=rng)[0],
    "small": lambda blobs, k, rng: blobs(k, 4, 15, apart=6, seed=rng)[0],
    "unequal": lambda blobs, k, rng: blobs(k, 2, np.geomspace(30, 900, k).astype(int), seed=rng)[0],
    "elongated": lambda blobs, k, rng: stretched(*blobs(k, 2, 150, apart=9, seed=rng), rng),
    "one column": lambda blobs, k, rng: blobs(k, 1, apart=6, seed=rng)[0],
    "many columns": lambda blobs, k, rng: blobs(k, 100, 60, apart=9, seed=rng)[0],
    "whole numbers": lambda blobs, k, rng: blobs(k, 2, seed=rng)[0].round(),
    "copied rows": lambda blobs, k, rng: blobs(k, 2, 30, seed=rng)[0].repeat(6, axis=0),
}
NOISE = {
    "uniform": lambda rng: rng.random((3000, 2)),
    "uniform line": lambda rng: rng.random((500, 1)),
    "gaussian": lambda rng: rng.normal(size=(1000, 5)),
    "correlated": lambda rng: rng.normal(size=(1000, 3)) @ rng.normal(size=(3, 3)),
    "skewed": lambda rng: rng.lognormal(size=(1000, 2)),
    "few rows": lambda rng: rng.normal(size=(40, 2)),
    "more columns than rows": lambda rng: rng.normal(size=(80, 200)),
    "ratings": lambda rng: rng.integers(1, 6, (2000, 2)),
    "a full grid": lambda rng: rng.integers(0, 3, (500, 2)),
    "one outlier": lambda rng: np.vstack([rng.normal(size=(300, 2)), [90, 90]]),
}


@pytest.mark.parametrize("kind", CLUSTERED)
@pytest.mark.parametrize("k", [2, 4, 6])
def test_generated_clusters_are_counted(kind, k, blobs):
    assert study(CLUSTERED[kind](blobs, k, np.random.default_rng(k)))["k"] == k


@pytest.mark.parametrize("kind", NOISE)
@pytest.mark.parametrize(
    "ks",
    [range(1, 13), range(2, 6), pytest.param([3, 8, 20], marks=SLOW)],
    ids=str,
)
def test_noise_has_no_clear_clusters_whatever_the_range(kind, ks):
    record = study(NOISE[kind](np.random.default_rng(len(ks))), ks)
    assert (record["k"], record["kind"]) == (1, "segment")
    assert record["verdict"] == "none"
    assert record["clusters"] == record["criteria"]["silhouette"] > 1
    assert "best segmentation by silhouette" in record["reason"]


@SLOW
@pytest.mark.parametrize(("name", "k"), [("s1", 15), ("a3", 50), ("unbalance", 8)])
def test_the_reference_sets_are_counted_when_standardised(name, k):
    features = scale(np.loadtxt(real(f"clusters/{name}.data.gz")))
    assert study(features, range(max(1, k - 10), k + 6))["k"] == k


def test_wine_has_three_overlapping_clusters():
    record = study(scale(datasets.load_wine().data))
    assert (record["k"], record["basis"]) == (3, "overlapping")


def test_a_range_that_stops_short_is_flagged(blobs):
    assert "edge of the range" in study(blobs(4)[0], range(1, 5))["cautions"][0]
    assert "at least 20 separate groups" in study(blobs(20)[0], range(1, 6))["cautions"][-1]
    assert study(blobs(4)[0])["cautions"] == []


def test_an_outlier_is_set_apart_and_named(blobs):
    record = study(np.vstack([blobs(3)[0], [500, 500]]))
    assert record["k"] == 4
    assert "Cluster 3 has fewer than 3 rows" in record["cautions"][0]


def test_groups_that_are_not_round_are_mentioned():
    moons = datasets.make_moons(600, noise=0.06, random_state=0)[0]
    record = study(moons, range(1, 13))
    assert record["verdict"] != "distinct"
    assert "2 groups or more that k-means cannot follow" in record["cautions"][-1]


def test_disagreement_is_noted(blobs):
    pairs = np.vstack([blobs(2)[0], blobs(2)[0] + 200])
    record = study(pairs)
    assert record["k"] == 4
    assert "the silhouette prefers 2" in record["agreement"]


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        ([100, 60, 38, 22, 6, 5.6, 5.3, 5.1], 5),
        ([600, 389, 295, 205, 168, 133, 117, 103, 92, 81, 72, 69], 4),
        ([100, 97, 95, 93, 91, 89, 88, 86], None),
        ([5, 1], None),
    ],
)
def test_the_knee_is_a_corner_or_a_bend_or_absent(costs, expected):
    assert knee(np.arange(1, len(costs) + 1), np.array(costs, float)) == expected


def test_a_valley_at_the_limit_is_a_borderline_case(blobs):
    trials = sweep(blobs(2, 1, apart=9)[0], range(1, 5), Method(restarts=2))
    assert choose(trials).runner_up is None
    for depth, answer, runner_up in ((2.1, 2, "no clear clusters"), (1.9, 1, "2 distinct")):
        trials[1].valleys.depths[:] = depth
        record = choice_record(choose(trials), trials)
        assert record["k"] == answer
        assert f"borderline case: the runner-up is {runner_up}" in record["cautions"][0]


def test_a_poor_fit_under_another_seed_keeps_the_verdict_and_is_flagged(blobs):
    features, records = blobs(6, rows=40)[0], []
    for seed in range(6):
        trials = sweep(features, [6], Method(restarts=1, init="random", refine=False, seed=seed))
        records.append(choice_record(choose(trials), trials))
    assert len({record["verdict"] for record in records}) == 1
    worse = [r["scores"]["cost"] > 1.02 * records[0]["scores"]["cost"] for r in records]
    assert any(worse)
    assert ["Raise `restarts`" in " ".join(r["cautions"]) for r in records] == worse


def test_one_k_is_fixed_even_for_noise():
    record = study(np.random.default_rng(0).random((200, 2)), [5])
    assert (record["k"], record["basis"], record["verdict"]) == (5, "fixed", "none")


def test_identical_rows_are_one_cluster():
    record = study(np.ones((20, 3)))
    assert (record["k"], record["clusters"]) == (1, 1)
    assert "only 1 distinct row." in record["cautions"][0]


def test_a_flat_density_seldom_shows_a_valley():
    rng = np.random.default_rng(0)
    depths = [valley_depth(rng.uniform(-0.5, 1.5, 200)) for _ in range(2000)]
    assert np.mean(np.array(depths) >= 2) < 0.01
    assert valley_depth(rng.normal([0, 1], 0.2, (100, 2)).ravel()) > 4
    assert valley_depth(rng.normal(0.5, 0.6, 2000)) < -2


def test_the_criteria_match_scikit_learn(blobs):
    features = np.vstack([blobs(3, apart=3)[0], [60, 60]])
    for trial in sweep(features, [2, 5], Method()):
        labels = kmeans(features, trial.k).labels
        np.testing.assert_allclose(trial.silhouettes, metrics.silhouette_samples(features, labels))
        assert trial.silhouette == pytest.approx(metrics.silhouette_score(features, labels))
        expected = metrics.calinski_harabasz_score(features, labels)
        assert trial.calinski_harabasz == pytest.approx(expected)


def test_the_gap_matches_its_definition(blobs):
    features, rng = blobs(3, rows=200)[0], np.random.default_rng(0)
    centred = features - features.mean(axis=0)
    turned = centred @ np.linalg.eigh(np.cov(centred.T))[1]
    references = rng.uniform(turned.min(axis=0), turned.max(axis=0), (10, *turned.shape))
    logs = [
        np.log(KMeans(3, random_state=0).fit(rows).inertia_) for rows in (*references, features)
    ]
    (trial,) = sweep(features, [3], Method())
    assert trial.gap == pytest.approx(np.mean(logs[:-1]) - logs[-1], abs=0.06)


def test_a_sampled_silhouette_holds_a_tiny_cluster(blobs, monkeypatch):
    monkeypatch.setattr(criteria, "SILHOUETTE_ROWS", 200)
    features, labels = blobs(2, rows=[997, 3], apart=60)
    (trial,) = sweep(features, [2], Method())
    assert np.bincount(trial.silhouette_clusters).tolist() == [100, 3]
    assert trial.silhouette == pytest.approx(metrics.silhouette_score(features, labels), abs=0.005)
    assert study(features)["k"] == 2
