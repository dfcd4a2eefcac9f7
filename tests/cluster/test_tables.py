"""Default clusterings of the tables that people segment. All but the last few are generated."""

import json

import numpy as np
import pandas as pd
import pytest
from real_data import real
from sklearn.metrics import adjusted_rand_score, jaccard_score

import nearkin
from nearkin.cluster.lookalikes import lookalikes
from nearkin.cluster.stability import best_overlaps
from nearkin.common.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::nearkin.common.errors.Caution")
GROUP = np.arange(240) % 3


def study(data, target=None, **settings):
    settings = {"k": {"to": 7}, "restarts": 3} | settings
    return nearkin.study(data, target, task="cluster", progress=False, **settings)


def answer(result):
    return result.summary["verdict"], result.summary["best"]["k"]


def match(result, labels=GROUP):
    return adjusted_rand_score(labels, result.clusters["cluster"])


def numbers(values):
    return pd.DataFrame(values).add_prefix("x")


def answers(rng, columns, faithful):
    """Each group has its own usual answer to each question, and gives it this often."""
    usual = (GROUP[:, None] + np.arange(columns)) % 3
    codes = np.where(rng.random(usual.shape) < faithful, usual, rng.integers(0, 3, usual.shape))
    return pd.DataFrame(np.array(["red", "green", "blue"])[codes]).add_prefix("q")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def blobs3(rng):
    return numbers(rng.normal(size=(240, 3)) + 9 * np.eye(3)[GROUP])


def test_categories_alone_are_clustered_and_predicted(rng, tmp_path):
    frame = answers(rng, 6, 0.9)
    result = study(frame)
    assert answer(result) == ("distinct", 3) and match(result) > 0.97
    assert all(c["traits"].count("% overall") == 3 for c in result.summary["clusters"])
    result.model.save(tmp_path / "model.npz")
    model = nearkin.load_model(tmp_path / "model.npz")
    assert model.predict(frame).tolist() == result.clusters["cluster"].tolist()


@pytest.mark.parametrize("algorithm", ["lloyd", "minibatch"])
def test_neither_kind_of_column_swamps_the_other(rng, blobs3, algorithm):
    by_answers = answers(rng, 6, 0.9).join(numbers(rng.normal(40, 12, (240, 2))))
    for frame in (by_answers, blobs3.join(answers(rng, 5, 0))):
        result = study(frame, algorithm=algorithm)
        assert result.summary["features"] == list(frame)
        assert result.summary["best"]["k"] == 3 and match(result) > 0.9


def test_a_few_categories_only_describe_unless_they_are_named(rng, blobs3):
    frame = blobs3.join(answers(rng, 1, 0))
    assert study(frame, k=3).summary["features"] == ["x0", "x1", "x2"]
    named = study(frame, features=list(frame))
    assert named.summary["features"] == list(frame)
    assert answer(named) == ("distinct", 3)  # and not once for each answer


def test_only_the_columns_given_profile_the_clusters(blobs3):
    frame = blobs3.assign(
        salary=GROUP * 1000.5,
        ward=np.array(["east", "west", None])[GROUP],
        diagnosis=np.array(["gout", "flu", "mumps"])[GROUP],
    )
    result = study(frame, features=["x0", "x1"], describe=["salary", "ward"])
    plain, text = study(frame[["x0", "x1"]]), json.dumps(result.summary)
    assert result.summary["scores"] == plain.summary["scores"]
    assert sorted(result.centroids["salary"]) == [0, 1000.5, 2001]
    assert "ward is blank in 100%" in text and "salary is middling" in text
    assert "gout" not in text and "x2" not in text
    assert result.model.predict(frame[["x0", "x1"]]).tolist() == result.clusters["cluster"].tolist()
    with pytest.raises(InputError, match="`features` and `describe`"):
        study(frame, features=["x0"], describe=["x0"])


def test_amounts_are_logged_in_the_model_and_profiled_in_their_units(rng):
    frame = numbers(10 ** (GROUP[:, None] + rng.normal(0, 0.1, (240, 2))))
    frame["height"] = rng.normal(170 + 30 * GROUP, 5)
    result = study(frame)
    assert answer(result) == ("distinct", 3) and match(result) == 1
    assert result.summary["log_scaled"] == ["x0", "x1"]
    groups = frame.groupby(result.clusters["cluster"])
    np.testing.assert_allclose(result.centroids[list(frame)], groups.mean())
    middle = result.summary["clusters"][result.clusters["cluster"][1]]["traits"]
    assert f"x0 is middling (median {frame['x0'][GROUP == 1].median():.1f})" in middle
    assert result.model.predict(frame).tolist() == result.clusters["cluster"].tolist()


@pytest.mark.parametrize("share", [0.05, 0.25])
def test_blanks_make_no_cluster(rng, blobs3, share):
    frame = blobs3.mask(rng.random(blobs3.shape) < share).assign(id=np.arange(240))
    frame.iloc[:20, :3] = np.nan
    result, whole = study(frame), frame.notna().all(axis=1)
    labels = result.clusters["cluster"]
    assert answer(result) == ("distinct", 3)
    assert adjusted_rand_score(GROUP[whole], labels[whole]) == 1
    assert [result.model.predict(frame[i : i + 1]).item() for i in range(40)] == list(labels[:40])


@pytest.mark.parametrize("slip", [9999, -1e12, 90])
def test_a_slip_is_named_and_takes_no_cluster(blobs3, slip):
    blobs3.loc[17, "x1"] = slip
    result = study(blobs3)
    assert answer(result) == ("distinct", 3) and match(result) > 0.97
    assert "'x1' in row 18" in result.summary["cautions"][0]
    assert result.centroids["x1"].between(-1, 10).all()
    assert result.model.predict(blobs3).tolist() == result.clusters["cluster"].tolist()


def test_a_code_for_missing_takes_no_cluster(blobs3):
    blobs3.loc[:11, "x0"] = -999
    result = study(blobs3)
    assert answer(result) == ("distinct", 3) and result.summary["clipped"] == 12


def test_a_rare_far_group_is_no_slip(rng):
    result = study(rng.normal(size=(1500, 2)) + 40 * (np.arange(1500) < 15)[:, None])
    assert [cluster["size"] for cluster in result.summary["clusters"]] == [1485, 15]
    assert not result.summary["clipped"]


def test_touching_groups_overlap_whatever_the_seed(rng):
    frame = numbers(rng.normal(size=(240, 4)) + 1.7 * GROUP[:, None])
    assert {answer(study(frame, seed=seed)) for seed in range(3)} == {("overlapping", 3)}


NO_GROUPS = {
    "independent answers": lambda rng: answers(rng, 6, 0),
    "two answers": lambda rng: answers(rng, 2, 0),
    "answers and numbers": lambda rng: answers(rng, 3, 0).join(numbers(rng.normal(size=(240, 2)))),
    "skewed": lambda rng: numbers(np.exp(rng.normal(size=(500, 3)) + rng.normal(size=(500, 1)))),
    "amounts with zeros": lambda rng: numbers(
        rng.lognormal(3, 1, (900, 3)) * (rng.random((900, 3)) > 0.3)
    ),
    "counts": lambda rng: numbers(rng.poisson(np.exp(rng.normal(1, 1, (2000, 2))))),
    "ratings of one trait": lambda rng: numbers(
        np.digitize(rng.normal(size=(600, 1)) + rng.normal(size=(600, 8)), [-2, -0.7, 0.7, 2])
    ),
    "blanks": lambda rng: numbers(rng.normal(size=(500, 3))).mask(rng.random((500, 3)) < 0.3),
}


@pytest.mark.parametrize("kind", NO_GROUPS)
def test_tables_without_groups_have_none(kind, rng):
    assert answer(study(NO_GROUPS[kind](rng), k={"to": 10})) == ("none", 1)


def test_a_lookalike_keeps_values_and_correlations_but_not_groups(rng):
    rows = np.column_stack([rng.normal(size=(240, 2)) @ [[1, 1], [0, 1]], np.eye(3)[GROUP]])
    rows[:, 0] += GROUP
    for table in lookalikes(rows, [np.arange(2, 5)], rng):
        np.testing.assert_array_equal(np.sort(table, axis=0), np.sort(rows, axis=0))
        assert (table[:, 2:].sum(axis=1) == 1).all()
        ours, theirs = np.corrcoef(rows.T), np.corrcoef(table.T)
        assert theirs[0, 1] == pytest.approx(ours[0, 1], abs=0.03)
        assert abs(theirs[0, 4]) < 0.2 < ours[0, 4]


def test_overlaps_are_jaccard_indices(rng):
    others = rng.integers(0, 4, 240)
    expected = [max(jaccard_score(c == GROUP, others == o) for o in range(4)) for c in range(3)]
    np.testing.assert_allclose(best_overlaps(GROUP, others, 3), expected)


def test_a_real_cluster_is_stable_and_the_slices_of_a_blob_are_not(rng):
    rows = np.vstack([rng.normal(size=(300, 8)), rng.normal(12, 0.3, (40, 8))])
    *slices, apart = study(rows, k=4).summary["clusters"]
    assert (apart["size"], apart["stability"], apart["trust"]) == (40, 1, "stable")
    assert {cluster["trust"] for cluster in slices} == {"unstable"}


def test_an_embedding_is_described_by_its_typical_rows(rng):
    rows = rng.normal(size=(3, 64))[GROUP] + rng.normal(size=(240, 64))
    result = study(rows, k=3, scaler="none")
    own = np.flatnonzero(result.clusters["cluster"] == 0)
    first, second, third = 1 + own[np.square(rows[own] - rows[own].mean(0)).sum(1).argsort()[:3]]
    expected = f"Its most typical rows are {first}, {second} and {third}."
    assert result.summary["clusters"][0]["traits"] == expected


@pytest.mark.parametrize("stop_words", ["english", []])
def test_texts_are_described_without_stop_words_or_fragments(rng, stop_words):
    topics = ["oil barrel opec she s 17", "bank rate loan that ll 20", "corn wheat crop its x 5"]
    texts = [" ".join(rng.choice(topics[group].split(), 20)) for group in GROUP]
    summary = study(texts, stop_words=stop_words, k={"to": 3}).summary
    named = {frozenset(c["traits"][:-1].split(": ")[1].split(", ")) for c in summary["clusters"]}
    assert named == {frozenset(topic.split()[:3]) for topic in topics}
    assert any("edge of the range" in caution for caution in summary["cautions"])


def test_an_amount_that_passes_for_a_counter_is_named(rng, blobs3):
    frame = blobs3.assign(income=np.cumsum(rng.integers(1, 500, 240)))
    assert "`numeric: [income]`" in study(frame, k=3).summary["cautions"][0]
    assert "income" in study(frame, k=3, numeric=["income"]).summary["features"]


@pytest.mark.slow
def test_the_labelled_tables():
    results = {
        path.name.partition(".")[0]: nearkin.study(path, "target", task="cluster", progress=False)
        for path in real("segments").glob("*.csv.gz")
    }
    assert np.mean([r.summary["scores"]["adjusted_rand_index"] for r in results.values()]) >= 0.53
    assert answer(results["wdbc"]) == ("overlapping", 2)
    assert answer(results["texture"])[0] == "overlapping"


def test_the_knee_of_the_mall_customers_is_at_their_bend():
    result = study(real("everyday/Mall_Customers.csv"), k={"to": 12})
    assert result.summary["choice"]["criteria"]["knee"] in (4, 5, 6)
