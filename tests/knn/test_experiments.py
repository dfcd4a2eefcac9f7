"""The five classic experiments, on shipped and generated data, and on the real files."""

import json
import shutil

import pytest
import yaml
from in_memory import Studies
from project import DATA
from real_data import ROOT, real
from scipy.stats import norm

pytestmark = pytest.mark.slow


def experiment(name):
    return yaml.safe_load((ROOT / "config" / "experiments" / f"{name}.yaml").read_bytes())[
        "studies"
    ]


def on_real_files():
    """The same studies with only their paths and names changed, as their pages say."""
    text = (ROOT / "config" / "experiments" / "news.yaml").read_text()
    news = yaml.safe_load(
        text.replace("markets, science, sport, travel", "earn, crude, trade, interest").replace(
            "markets", "crude"
        )
    )["studies"]
    articles = [str(real(f"text/r8-{part}-all-terms.txt")) for part in ("train", "test")]
    digits = {
        "path": [str(real(f"digits/optdigits.{part}")) for part in ("tra", "tes")],
        "image": [8, 8],
    }
    course = experiment("regression_and_clusters")
    return {
        "tuning": experiment("tuning")["tuning"] | {"data": str(real("courses/heart_disease.csv"))},
        "regression": course["regression"]
        | {
            "data": str(real("courses/regression_train.csv")),
            "test": {"file": str(real("courses/regression_test.csv"))},
        },
        "clusters": course["clusters"] | {"data": str(real("courses/clustering.csv"))},
        **{name: study | {"data": digits} for name, study in experiment("digits").items()},
        **{name: study | {"data": articles, "target": 1} for name, study in news.items()},
    }


@pytest.fixture
def project(tmp_path):
    shutil.copytree(DATA, tmp_path / "data")
    return Studies(tmp_path)


def drawn(project, study):
    return {path.stem for path in (project.written(study) / "figures").glob("*.png")}


def variants(project, study):
    return {
        v["value"]: v for v in json.loads((project.written(study) / "variants.json").read_bytes())
    }


def test_tuning(project):
    project.build(experiment("tuning"))
    table = project.table("tuning", "tuning").pivot(
        index=["scaler", "k"], columns="distance", values="score"
    )
    assert table.shape == (3 * 15, 6) and (table["gaussian"] == table["euclidean"]).all()
    best = (
        project.table("tuning", "best_by")
        .query("best_for == 'scaler'")
        .set_index("scaler")["score"]
    )
    assert best["min_max"] > 0.93 and best["none"] > 0.85
    assert project.summary("tuning")["scored_rows"] == 16


def test_regression_and_clusters(project):
    project.build(experiment("regression_and_clusters"))
    plain, tuned = project.summary("regression")["comparison"]["settings"]
    assert plain["k"] == 3 and 0.7 < plain["score"] < 0.87 and tuned["score"] > 0.97
    weights = project.table("regression", "feature_weights").groupby("scaler").head(4)
    assert set(weights["feature"]) == {"x1", "x2", "x3", "x4"}
    assert project.summary("clusters")["best"]["k"] == 4 and "elbow" in drawn(project, "clusters")
    # Six columns of variance 1.
    assert project.table("clusters", "variants")["cost"].tolist() == pytest.approx([6, 6], rel=0.02)
    assert project.table("clusters", "timings")["method"].tolist() == ["lloyd", "minibatch"]


def test_digits(project):
    project.build(experiment("digits"))
    errors = project.table("three_or_nine", "tuning").set_index("k")["score"]
    assert errors.index.tolist() == [1, 3, 5, 9, 17, 33] and errors.max() < 0.05
    assert project.table("three_or_nine", "timings")["largest_difference"].tolist() == [0, 0]
    assert "samples" in drawn(project, "three_or_nine")
    checks = {
        folds: v["tables"]["cross_check"] for folds, v in variants(project, "all_digits").items()
    }
    assert list(checks) == ["2", "5", "10"]
    for one, nine in checks.values():
        assert 0.005 < float(one["nearkin_error"]) < float(nine["nearkin_error"]) < 0.04
        assert one["other"] == nine["other"] == "0"
        assert float(nine["sklearn_error"]) == pytest.approx(
            float(nine["nearkin_error"]), abs=0.004
        )


def test_two_gaussians(project):
    project.build(experiment("two_gaussians"))
    assert "regions" in drawn(project, "two_gaussians") & drawn(project, "two_gaussians_cosine")
    found = project.table("two_gaussians", "variants").set_index(["setting", "value"])["validation"]
    for separation in (0.5, 1, 2, 4):  # the best that any classifier can do
        assert found["data.separation", str(separation)] == pytest.approx(
            norm.cdf(separation / 2**0.5), abs=0.04
        )
    assert (
        project.summary("two_gaussians_cosine")["scores"]["accuracy"]
        < found["data.rows", "400"] - 0.03
    )


def test_news(project):
    project.build(experiment("news"))
    table = project.table("news_trials", "tuning").set_index(["distance", "k"])
    assert table.loc["cosine", 5]["score"] > table.loc["euclidean", 5]["score"] + 0.1
    assert table.loc["cosine", 1]["training_error"] == 0 < table.loc["cosine", 50]["training_error"]
    summary = project.summary("news_trials")
    assert (summary["scored_rows"], summary["confidence"]) == (480, 0.9) and summary["comparison"][
        "probability"
    ] > 0.99
    few = variants(project, "news_few_rows")
    rows = [list(variant["summary"]["training_rows"].values()) for variant in few.values()]
    assert rows == [[100] * 4, [5, 100, 100, 100], [5] * 4]
    assert float(few["{markets: 5}"]["tables"]["classes"][0]["recall"]) < 0.4
    assert (project.table("news_choosing_k", "variants")["test"] > 0.9).sum() == 3


def test_the_real_files(project):
    project.build(on_real_files())
    heart = project.summary("tuning")
    assert (
        heart["validation"]["settings"] == 6 * 3 * 15
        and sum(heart["training_rows"].values()) == 242 + 45
    )
    plain, tuned = project.summary("regression")["comparison"]["settings"]
    assert plain["score"] == pytest.approx(0.8185732982178427, abs=1e-15) and tuned["score"] > 0.97
    assert project.summary("clusters")["scores"]["cost"] == pytest.approx(2.92215, abs=1e-5)
    assert project.summary("all_digits")["scores"]["error"] < 0.02
    assert project.summary("news_choosing_k")["scores"]["accuracy"] > 0.85
