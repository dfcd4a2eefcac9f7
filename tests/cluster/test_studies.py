"""Clustering studies through the real workflow."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from in_memory import Studies
from real_data import real
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import nearkin

pytestmark = pytest.mark.slow  # each study draws its figures
AWKWARD = "=<b>$x$ {y}</b>"


def build(folder, studies):
    """Run these cluster studies, and return the folder that they are saved in."""
    project = Studies(folder)
    project.build({name: {"task": "cluster", **study} for name, study in studies.items()})
    for name in studies:
        project.written(name)
    return folder / "results"


def summaries(folder, studies):
    project = Studies(folder)
    project.build({name: {"task": "cluster", **study} for name, study in studies.items()})
    return {name: project.summary(name) for name in studies}


def summary(study):
    return json.loads((study / "summary.json").read_bytes())


@pytest.fixture(scope="module")
def customers(blobs):
    features, labels = blobs(3, 3, rows=[150, 100, 50], apart=12)
    frame = pd.DataFrame(features * [1, 1000, 1] + [0, 5e4, 0], columns=["age", "income", AWKWARD])
    frame.insert(0, "id", [f"{row:04}" for row in range(300)])
    frame["region"] = np.array(["north", "south", "east"])[labels]
    frame["kind"] = np.where(np.arange(300) < 20, "c", np.array(["a", "b", "c"])[labels])
    frame.loc[7, "age"] = np.nan
    return frame


@pytest.fixture(scope="module")
def results(tmp_path_factory, customers):
    """Whole studies, with their reports."""
    folder, rng = tmp_path_factory.mktemp("clusters"), np.random.default_rng(0)
    customers.to_csv(folder / "customers.csv", index=False)
    customers.iloc[::-1].to_csv(folder / "again.csv", index=False)
    np.save(folder / "noise.npy", rng.random((400, 2)))
    np.save(folder / "digits.npy", load_digits().images[:300])
    topics = [[f"{topic}{word}" for word in "abcdefgh"] for topic in ("oil", "bank", "corn")]
    lines = [" ".join(rng.choice(topics[row % 3] + ["the"] * 8, 25)) for row in range(120)]
    pd.DataFrame({"story": lines}).to_csv(folder / "news.csv", index=False)
    studies = {
        "customers": {"data": "customers.csv", "target": "kind", "predict": ["again.csv"]},
        "noise": {"data": "noise.npy", "k": {"from": 2, "to": 6}, "algorithm": "minibatch"},
        "digits": {"data": "digits.npy", "k": 10, "scaler": "none"},
        "news": {"data": "news.csv", "text": ["story"], "k": {"from": 1, "to": 6}},
        "answers": {
            "data": "customers.csv",
            "features": ["region", "kind"],
            "k": 3,
            "examples": False,
        },
    }
    return build(folder, studies)


def page(results, name):
    return (results / name / "report.html").read_text(encoding="utf-8")


def test_a_table_is_clustered_on_its_standardised_numbers(results, customers):
    found = summary(results / "customers")
    clusters = pd.read_csv(results / "customers/clusters.csv", dtype={"id": str})
    assert (found["rows"], found["best"]["k"]) == (300, 3)
    assert found["features"] == ["age", "income", AWKWARD]
    assert clusters["row"].tolist() == list(range(1, 301))
    assert clusters["id"].tolist() == customers["id"].tolist()
    assert clusters["cluster"].tolist() == [0] * 150 + [1] * 100 + [2] * 50

    numbers = customers[found["features"]]
    numbers = numbers.fillna(numbers[:150].mean())  # the blank is filled from its own cluster
    scaled = (numbers - numbers.mean()) / numbers.std(ddof=0)
    inertia = ((scaled - scaled.groupby(clusters["cluster"]).transform("mean")) ** 2).sum().sum()
    assert found["scores"]["inertia"] == pytest.approx(inertia, rel=0.01)
    assert found["scores"]["cost"] == pytest.approx(found["scores"]["inertia"] / 300)
    expected = adjusted_rand_score(customers["kind"], clusters["cluster"])
    assert found["scores"]["adjusted_rand_index"] == pytest.approx(expected)


def test_profiles_are_in_the_original_units(results, customers):
    centroids = pd.read_csv(results / "customers/centroids.csv")
    expected = customers.groupby("region", sort=False)[["age", "income"]].mean()
    np.testing.assert_allclose(centroids[["age", "income"]], expected)
    assert centroids["size"].tolist() == [150, 100, 50]
    assert f"'{AWKWARD}" in centroids
    assert "region is south in 100%" in summary(results / "customers")["clusters"][1]["traits"]


def test_the_model_gives_each_row_its_cluster(results):
    predicted = pd.read_csv(results / "customers/predicted/again.csv")["predicted"]
    assert (
        predicted[::-1].tolist()
        == pd.read_csv(results / "customers/clusters.csv")["cluster"].tolist()
    )


def test_the_report_opens_with_the_clusters_and_keeps_text_as_text(results):
    html = page(results, "customers")
    assert html.index("The 300 rows fall into 3 distinct clusters") < html.index("<h2")
    assert AWKWARD not in html
    assert AWKWARD in unescape(html)
    assert html.count("<figure") == 6


def test_the_page_shows_no_id_and_says_which_clusters_to_trust(results):
    html = page(results, "customers")
    typical = pd.read_csv(results / "customers/typical_rows.csv", dtype={"id": str})
    assert "Typical rows" in html and "All the clusters are stable" in html
    assert not any(f">{name}<" in html for name in typical["id"])
    assert "log scale" not in html and "one-hot" not in html
    assert "one-hot" in page(results, "answers") and "copula" not in page(results, "answers")


def test_typical_rows_and_texts_are_shown_unless_examples_are_off(results):
    typical = pd.read_csv(results / "news/typical_rows.csv")
    stories = pd.read_csv(results.parent / "news.csv")["story"]
    assert typical["text"].tolist() == stories[typical["row"] - 1].tolist()
    assert typical["text"][0] in page(results, "news")
    assert "Typical rows" not in page(results, "answers")


def test_noise_is_segmented_and_called_so(results):
    elbow = pd.read_csv(results / "noise/elbow.csv")
    segments = pd.read_csv(results / "noise/clusters.csv")["cluster"].nunique()
    assert summary(results / "noise")["best"]["k"] == 1
    assert segments == elbow["k"][elbow["silhouette"].idxmax()]
    assert re.search(
        "(?s)no clear clusters.*best segmentation by silhouette", page(results, "noise")
    )


def test_k_stops_at_the_distinct_rows():
    result = nearkin.study(pd.DataFrame({"x": [0, 0, 0, 1, 1]}), k=[1, 2, 3], progress=False)
    assert result.elbow["k"].tolist() == [1, 2]
    assert result.summary["best"]["k"] == 2
    assert "only 2 distinct rows" in result.summary["cautions"][0]


def test_text_clusters_have_their_words(results):
    words = pd.read_csv(results / "news/top_words.csv").query("rank <= 8")
    assert summary(results / "news")["best"]["k"] == 3
    assert words.groupby("cluster")["word"].agg(lambda w: {word[:-1] for word in w}).tolist() == [
        {"oil"},
        {"bank"},
        {"corn"},
    ]


def test_pictures_get_their_centroids_drawn(results):
    assert summary(results / "digits")["best"]["k"] == 10
    assert 'alt="The mean picture' in page(results, "digits")
    assert 'alt="The mean picture' not in page(results, "customers")


def test_a_column_that_decides_everything_is_named(tmp_path, customers):
    customers.to_csv(tmp_path / "customers.csv", index=False)
    raw = {"data": "customers.csv", "scaler": "none"}
    found = summaries(tmp_path, {"raw": raw | {"k": 3}, "whole": raw | {"k": 1}})
    assert found["whole"]["cautions"] == []
    assert re.search("decides.*income.*scaler: standard", found["raw"]["cautions"][0])


def test_the_reference_figures(tmp_path):
    def unscaled(name, last):
        return {
            "data": str(real(name)),
            "scaler": "none",
            "k": {"from": max(1, last - 17), "to": last},
        }

    textbook = {"init": "random", "refine": False, "iterations": 10}
    found = summaries(
        tmp_path,
        {
            "course": unscaled("courses/clustering.csv", 10) | textbook,
            "s1": unscaled("clusters/s1.data.gz", 18),
            "a3": unscaled("clusters/a3.data.gz", 53),
            "unbalance": unscaled("clusters/unbalance.data.gz", 12),
            "mall": {"data": str(real("everyday/Mall_Customers.csv")), "features": [4, 5]},
        },
    )
    chosen = {name: study["best"]["k"] for name, study in found.items()}
    assert chosen == {"course": 4, "s1": 15, "a3": 50, "unbalance": 8, "mall": 5}
    costs = nearkin.study(real("courses/clustering.csv"), scaler="none").elbow["cost"][:4].tolist()
    assert costs == pytest.approx([128.1885, 40.0088, 18.0761, 2.92215], rel=1e-5)
    assert found["course"]["choice"]["criteria"]["knee"] == 4
    assert [cluster["size"] for cluster in found["mall"]["clusters"]] == [81, 39, 35, 23, 22]
