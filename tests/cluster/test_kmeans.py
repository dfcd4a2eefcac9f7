import numpy as np
import pytest
from real_data import real
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from nearkin import kmeans
from nearkin.common.errors import InputError
from nearkin.engine.kmeans import descent, steps
from nearkin.engine.kmeans.lloyd import lloyd, trial_run
from nearkin.engine.kmeans.points import as_points
from nearkin.engine.kmeans.starts import draw

NARROW, WIDE = 3, 50


def textbook_lloyd(features, centroids, iterations):
    """The centroids after the iterations, and the inertia at each assignment."""
    history = []
    for iteration in range(iterations + 1):
        distances = np.square(features[:, None] - centroids).sum(axis=2)
        labels = distances.argmin(axis=1)
        history.append(distances.min(axis=1).sum())
        if iteration < iterations:
            centroids = np.array(
                [features[labels == c].mean(axis=0) for c in range(len(centroids))]
            )
    return centroids, history


@pytest.mark.parametrize("columns", [1, NARROW, WIDE])
@pytest.mark.parametrize("part", [2**22, 500])
def test_each_iteration_is_the_textbook_one(columns, part, monkeypatch):
    monkeypatch.setattr(descent, "_PART_VALUES", part)
    rng = np.random.default_rng(columns)
    features = rng.normal(size=(1501, 2)) @ rng.normal(size=(2, columns))
    run, _ = lloyd(as_points(features), features[:7].copy(), iterations=12, threads=2)
    centroids, history = textbook_lloyd(features, features[:7], 12)
    np.testing.assert_allclose(run.centroids, centroids, atol=1e-12)
    np.testing.assert_allclose(run.history, history, rtol=1e-10)


AWKWARD = {
    "gaussian": lambda rows: rows,
    "ties": np.round,
    "distant groups": lambda rows: rows + 1e5 * np.sign(rows[:, :1]),
    "uneven columns": lambda rows: rows * np.logspace(4, -4, rows.shape[1]),
    "uneven rows": lambda rows: rows * np.exp(4 * rows[:, :1]),
    "tiny": lambda rows: rows * 1e-130,
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize(("columns", "in_bytes"), [(NARROW, False), (WIDE, False), (WIDE, True)])
def test_the_screen_gives_each_row_the_centroid_that_measuring_does(
    name, columns, in_bytes, monkeypatch
):
    monkeypatch.setattr(descent, "BYTES_ARE_QUICK", in_bytes)
    monkeypatch.setattr(descent, "_BYTES_FROM_VALUES", 0)
    features = AWKWARD[name](np.random.default_rng(0).normal(size=(2001, columns)))
    centroids = steps.random_rows(features, 23, np.random.default_rng(0))
    labels = cdist(features, centroids, "sqeuclidean").argmin(axis=1)
    moved = as_points(features).descend(centroids, iterations=1, tolerance=0.0).centroids
    for cluster, mean in enumerate(moved):
        members = features[labels == cluster]
        np.testing.assert_allclose(mean, members.mean(axis=0), atol=1e-12 * abs(members).max())


def test_giving_up_bytes_during_a_run_changes_no_bit(monkeypatch):
    monkeypatch.setattr(descent, "BYTES_ARE_QUICK", True)
    monkeypatch.setattr(descent, "_BYTES_FROM_VALUES", 0)
    monkeypatch.setattr(descent, "_PART_VALUES", 500)
    features = np.random.default_rng(0).normal(size=(2001, WIDE))
    monkeypatch.setattr(descent, "_CLUSTERS_PER_PAIR", np.inf)
    runs = []
    for pairs_per_row, keeps_bytes in [(np.inf, True), (0, False)]:
        monkeypatch.setattr(descent, "_PAIRS_PER_ROW", pairs_per_row)
        lloyds = descent.Descent(features, None, threads=2)
        runs.append(lloyds.run(features[:9], 12, tolerance=0, threads=2, and_cost=True))
        assert lloyds.screen.rounding.in_bytes == keeps_bytes
    np.testing.assert_equal(*runs)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("part", [2**22, 500])
@pytest.mark.parametrize(("iterations", "tolerance"), [(3, 0), (300, 0), (300, 1e-2)])
def test_a_trial_run_has_the_cost_that_measuring_gives(
    name, part, iterations, tolerance, monkeypatch
):
    monkeypatch.setattr(descent, "_PART_VALUES", part)
    features = AWKWARD[name](np.random.default_rng(0).normal(size=(900, NARROW)))
    one_sided = features[np.argsort(features[:, 0])[:5]]
    for start in (one_sided, one_sided[[0, 1, 1]], features[:5]):
        arguments = as_points(features), start, iterations, tolerance, 1
        trial, run = trial_run(*arguments), lloyd(*arguments)[0]
        np.testing.assert_array_equal(trial.centroids, run.centroids)
        measured = cdist(features, run.centroids, "sqeuclidean").min(axis=1).sum()
        assert trial.inertia == pytest.approx(measured, rel=1e-10, abs=0)


def test_many_centroids_are_assigned_by_the_search():
    features = np.random.default_rng(0).integers(2, size=(900, 128)).astype(float)
    labels, near, far = as_points(features).assign(features[:300])
    distances = cdist(features, features[:300], "sqeuclidean")
    np.testing.assert_array_equal(labels, distances.argmin(axis=1))
    np.testing.assert_array_equal([near, far], np.sort(distances)[:, :2].T)


@pytest.mark.parametrize("seed", range(60))
def test_any_small_input_gives_k_consistent_clusters(seed, assert_consistent):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 5, 31, 32, 33, 150]), rng.choice([1, 2, 7, WIDE])
    features = rng.integers(0, 3, shape) if seed % 2 else rng.standard_cauchy(shape)
    k = int(rng.integers(1, min(len(np.unique(features, axis=0)), 15) + 1))
    fit = kmeans(
        features,
        k,
        restarts=2,
        iterations=int(rng.choice([1, 2, 300])),
        init=rng.choice(["random", "kmeans++"]),
        refine=rng.random() < 0.5,
        algorithm=rng.choice(["lloyd", "minibatch"]),
        batch_size=8,
    )
    assert_consistent(features, fit, k)
    np.testing.assert_array_equal(steps.assign(features, fit.centroids)[0], fit.labels)


@pytest.mark.parametrize("columns", [NARROW, WIDE])
@pytest.mark.parametrize("algorithm", ["lloyd", "minibatch"])
def test_a_huge_offset_changes_nothing(columns, algorithm, blobs, assert_consistent):
    far = blobs(4, columns, rows=500)[0] + 1.7e9
    fit, near_fit = (kmeans(rows, 4, algorithm=algorithm) for rows in (far, far - 1.7e9))
    assert_consistent(far, fit, 4)
    np.testing.assert_array_equal(fit.labels, near_fit.labels)
    np.testing.assert_allclose(fit.centroids - 1.7e9, near_fit.centroids, atol=1e-6)


def test_tight_groups_far_apart_are_told_apart():
    rows = np.add.outer([0, 1.7e9, -4e12], [0, 0.5, 10, 10.5]).reshape(-1, 1)
    fit = kmeans(rows, 6)
    assert fit.labels.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert fit.cost == 0.25**2


@pytest.mark.parametrize("columns", [NARROW, WIDE])
def test_the_form_of_the_input_does_not_matter(columns, tmp_path):
    values = np.random.default_rng(0).integers(0, 256, (200, columns))
    np.save(tmp_path / "rows.npy", values.astype(np.float32))
    forms = [values.astype(kind) for kind in ("u1", "i2", "f2", ">f8", object)]
    forms += [values.tolist(), np.asfortranarray(values), np.load(tmp_path / "rows.npy", "r")]
    expected = kmeans(values.astype(float), 4, restarts=2)
    for form in forms:
        np.testing.assert_array_equal(kmeans(form, 4, restarts=2).centroids, expected.centroids)


@pytest.mark.parametrize("shape", [(40_000, 8), (4_000, 80)])
@pytest.mark.parametrize("options", [{"restarts": 1}, {"restarts": 3}, {"algorithm": "minibatch"}])
def test_threads_do_not_change_a_bit(shape, options, monkeypatch):
    monkeypatch.setattr(descent, "_PART_VALUES", 50_000)
    features = np.random.default_rng(0).normal(size=shape)
    one, two = (kmeans(features, 7, iterations=8, threads=t, **options) for t in (1, 2))
    for name, value in vars(one).items():
        np.testing.assert_array_equal(getattr(two, name), value, err_msg=name)


def test_seeds_differ():
    features = np.random.default_rng(0).random((500, 4))
    assert len({kmeans(features, 9, 1, refine=False, seed=s).inertia for s in range(4)}) == 4


@pytest.mark.parametrize("init", ["kmeans++", "random"])
@pytest.mark.parametrize("algorithm", ["lloyd", "minibatch"])
@pytest.mark.parametrize("k", [3, 9])
def test_k_stops_at_the_distinct_rows_and_says_why(init, algorithm, k):
    with pytest.warns(UserWarning, match="stops at 2.*only 2 distinct rows"):
        fit = kmeans([[0], [0], [0], [1], [1]], k, init=init, algorithm=algorithm)
    assert (fit.labels.tolist(), fit.inertia) == ([0, 0, 0, 1, 1], 0)


def test_an_empty_cluster_moves_to_the_worst_fitted_row():
    points = as_points([[0], [1], [2], [50]])
    run, assignment = lloyd(points, np.array([[1.0], [-1000.0]]), iterations=10)
    assert run.centroids.tolist() == [[1], [50]]
    assert assignment.labels.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(("k", "columns", "apart"), [(60, 2, 5), (40, 16, 9), (25, 64, 11)])
def test_refinement_reaches_what_the_true_centres_reach(k, columns, apart, blobs):
    sizes = np.random.default_rng(0).integers(15, 150, k)
    features, labels = blobs(k, columns, sizes, apart)
    centres = [features[labels == cluster].mean(axis=0) for cluster in range(k)]
    best = KMeans(k, init=centres, tol=0).fit(features).inertia_
    for seed in range(3):
        fit = kmeans(features, k, seed=seed)
        assert fit.inertia < 1.001 * best < fit.restart_costs.max() * len(features)
        assert (np.diff(fit.history) <= 0).all()


@pytest.mark.parametrize(
    ("name", "k", "best"),
    [("s1", 15, 8.917616e12), ("a3", 50, 2.893742e10), ("unbalance", 8, 2.144921e11)],
)
def test_every_seed_reaches_the_best_known_inertia(name, k, best):
    features = np.loadtxt(real(f"clusters/{name}.data.gz"))
    assert [kmeans(features, k, seed=s).inertia for s in range(10)] == pytest.approx(
        [best] * 10, rel=1e-3
    )


def test_rows_are_drawn_in_proportion_to_their_weights():
    weights = np.zeros(1000)
    weights[[0, 255, 256, 700]] = 1, 2, 3, 4
    rng = np.random.default_rng(0)
    shares = np.bincount(draw(weights, 100_000, rng), minlength=1000) / 100_000
    np.testing.assert_allclose(shares, weights / 10, rtol=0.03)
    assert len(draw(np.zeros(5), 3, rng)) == 0


def test_the_steps_make_up_the_algorithm(blobs):
    features, labels = blobs(3)
    repeated = [[0, 0]] * 50 + [[0, 1], [1, 0]]
    starts = steps.random_rows(repeated, 3, np.random.default_rng(0))
    assert sorted(starts.tolist()) == [[0, 0], [0, 1], [1, 0]]
    moved = steps.means(features, labels, np.full((4, 2), 1e12))
    np.testing.assert_allclose(moved[:3], features.reshape(3, -1, 2).mean(axis=1), atol=1e-12)
    assert moved[3].tolist() == [1e12, 1e12]
    assert adjusted_rand_score(labels, steps.assign(features, moved)[0]) == 1
    assert [found.tolist() for found in steps.assign([[1]], [[3], [-1]])] == [[0], [4]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kmeans([1, 2, 3], 2), "rows and columns"),
        (lambda: kmeans(np.empty((0, 2)), 1), "no rows"),
        (lambda: kmeans([[1, 2], [3]], 1), "equally long"),
        (lambda: kmeans([["a"]], 1), "real numbers"),
        (lambda: kmeans([[1j]], 1), "real numbers"),
        (lambda: kmeans([[1, 2], [3, np.nan]], 1), "NaN in row 1, column 1"),
        (lambda: kmeans([[np.inf]], 1, algorithm="minibatch"), "finite"),
        (lambda: kmeans([[1e200]], 1), "below 1e"),
        (lambda: kmeans([[1]], 0), "k must be"),
        (lambda: kmeans([[1]], 1.5), "k must be"),
        (lambda: kmeans([[1]], 1, restarts=0), "restarts must be"),
        (lambda: kmeans([[1]], 1, seed=-1), "seed must be"),
        (lambda: kmeans([[1]], 1, init="k-means++"), r"Did you mean 'kmeans\+\+'"),
        (lambda: steps.assign([[1, 2]], [[1]]), "1 columns, the rows 2"),
        (lambda: steps.means([[1]], [1], [[1]]), "from 0 to 0"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()
