"""Published and independently computed figures, on the real files."""

import pytest
from in_memory import Studies
from real_data import real

PLAIN = {
    "test": "none",
    "weights": "uniform",
    "score": "accuracy",
    "ties": "first",
    "rivals": "none",
}


def scores(project, study, *keys):
    return project.table(study, "tuning").set_index(list(keys))["score"]


def test_optdigits_gives_the_published_accuracies(tmp_path):
    project = Studies(tmp_path)
    study = {"task": "classify", "data": str(real("digits/optdigits.tra")), "target": -1, **PLAIN}
    study |= {"validation": {"file": str(real("digits/optdigits.tes"))}, "k": {"from": 1, "to": 11}}
    project.build({"digits": study | {"scalers": "none", "distances": "euclidean"}})
    published = [98.00, 97.38, 97.83, 97.61, 97.89, 97.77, 97.66, 97.66, 97.72, 97.55, 97.89]
    assert (100 * scores(project, "digits", "k")).round(2).tolist() == published


@pytest.mark.slow
def test_the_course_regression(tmp_path):
    project, held = Studies(tmp_path), {"file": str(real("courses/regression_test.csv"))}
    study = {"task": "regress", "data": str(real("courses/regression_train.csv")), "target": -1}
    table = study | {"test": "none", "validation": held, "distances": "euclidean"}
    project.build({"table": table, "defaults": study | {"test": held}})
    r2 = scores(project, "table", "scaler", "k", "weights")
    assert r2["none", 3, "inverse"] == pytest.approx(0.8185732982178427, abs=1e-15)
    assert r2["none", 11, "inverse_square"] == pytest.approx(0.8500679852077134, abs=1e-15)
    assert round(r2["standard+correlation", 7, "inverse"], 3) == 0.972
    assert project.summary("defaults")["scores"]["r2"] >= 0.97


def test_reuters(tmp_path):
    project = Studies(tmp_path)
    train, test = (str(real(f"text/r8-{part}-all-terms.txt")) for part in ("train", "test"))
    study = {"task": "classify", "target": 1, **PLAIN}
    four = {"classes": ["earn", "crude", "trade", "interest"], "sample": {"per_class": 200}}
    four |= {"k": 5, "ties": "fair"}
    project.build(
        {
            "eight": study | {"data": train, "validation": {"file": test}, "distances": "cosine"},
            "four": study
            | four
            | {"data": [train, test], "validation": {"train_per_class": 80, "repeats": 20}},
        }
    )
    eight, four = (
        scores(project, "eight", "scaler", "k"),
        scores(project, "four", "scaler", "distance"),
    )
    assert (round(eight["none", 5], 2), round(eight["tfidf", 15], 2)) == (0.89, 0.90)
    found = [four["none", "euclidean"], four["none", "cosine"], four["tfidf", "cosine"]]
    assert found == pytest.approx([0.86, 0.905, 0.94], abs=0.02)


@pytest.mark.slow
def test_everyday_tables_need_only_task_data_and_target(tmp_path):
    project = Studies(tmp_path)
    files = {
        "titanic": ("titanic.csv", "Survived"),
        "wine": ("winequality-red.csv", "quality"),
        "spam": ("spam.csv", "v1"),
    }
    project.build(
        {
            n: {"task": "classify", "data": str(real(f"everyday/{f}")), "target": t}
            for n, (f, t) in files.items()
        }
    )
    assert project.summary("titanic")["scores"]["accuracy"] > 0.78
    assert "PassengerId" in project.table("titanic", "predictions")
    wine = project.summary("wine")
    assert wine["without_duplicates"]["scores"]["accuracy"] < wine["scores"]["accuracy"] - 0.05
    assert project.summary("spam")["scores"]["accuracy"] > 0.95
