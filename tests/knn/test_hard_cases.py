"""Cases that other tools get wrong, each as a study."""

import numpy as np
import pytest
from in_memory import Studies

PLAIN = {
    "task": "classify",
    "target": "y",
    "scalers": "none",
    "distances": "euclidean",
    "weights": "uniform",
    "rivals": "none",
}
RNG = np.random.default_rng(0)


def against_file(project, name, train, test, **settings):
    """A study of one setting, whose predictions are those for the rows of `test`."""
    files = [
        project.save(f"{name}_{part}.csv", rows)
        for part, rows in (("train", train), ("test", test))
    ]
    numeric = [column for column in train if column != "y"]
    return (
        PLAIN
        | {"data": files[0], "numeric": numeric, "test": "none", "validation": {"file": files[1]}}
        | settings
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Studies(tmp_path_factory.mktemp("cases"))
    point = {"a": [10.1, 10.1], "b": [20.3, 20.3], "c": [30.7, 30.701], "y": [0, 100]}
    noise = {f"x{i}": RNG.normal(size=400) for i in range(6)} | {"y": RNG.integers(2, size=400)}
    line = {"x": [0, 1, 2, 10, 11, 12], "y": list("aaabbb")}
    odd = {
        "x": np.repeat([0, 10, 20], 10) + RNG.random(30),
        "y": np.repeat(["01", "1", "None"], 10),
    }
    flipped = {
        "x": np.arange(60) + RNG.random(60) / 2,
        "y": ["a"] * 7 + ["b"] + ["a"] * 22 + ["b"] * 30,
    }
    studies = {
        "offset": against_file(
            project,
            "offset",
            {"x": 1.7e9 + np.array([0, 3, 10]), "y": list("abc")},
            {"x": [1.7e9 + 9], "y": ["c"]},
            k=1,
        ),
        "zero": against_file(project, "zero", point, point, task="regress", k=2, weights="inverse"),
        "identical": against_file(
            project,
            "identical",
            {"x": [1] * 1000, "y": ["a"] * 100 + ["b"] * 900},
            {"x": [1], "y": ["b"]},
            k=5,
        ),
        "tie": against_file(
            project, "tie", {"x": [1, 5], "y": ["z", "m"]}, {"x": [0], "y": ["z"]}, k=2
        ),
        "tie_renamed": against_file(
            project, "renamed", {"x": [1, 5], "y": ["a", "m"]}, {"x": [0], "y": ["a"]}, k=2
        ),
        "tie_first": against_file(
            project,
            "first",
            {"x": [1, 5], "y": ["z", "m"]},
            {"x": [0], "y": ["z"]},
            k=2,
            ties="first",
            cross_check=True,
        ),
        "loo": PLAIN
        | {
            "data": project.save("line.csv", line),
            "test": "none",
            "validation": "loo",
            "k": [1, 3, 7],
            "scalers": ["min_max", "none"],
            "distances": ["manhattan", "gaussian"],
            "weights": ["inverse", "uniform"],
        },
        "noise": {
            "task": "classify",
            "data": project.save("noise.csv", noise),
            "target": "y",
            "score": "accuracy",
        },
        "labels": PLAIN | {"data": project.save("labels.csv", odd)},
        "flipped": PLAIN | {"data": project.save("flipped.csv", flipped)},
    }
    studies["tie"]["cross_check"] = True
    project.build(studies)
    return project


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("offset", ["c"]),
        ("zero", [0, 100]),
        ("identical", ["b"]),
        ("tie", ["z"]),
        ("tie_renamed", ["a"]),
        ("tie_first", ["m"]),
    ],
)
def test_predictions(project, study, expected):
    assert project.table(study, "predictions")["predicted"].tolist() == expected


def test_the_cross_check_blames_the_tie(project):
    assert project.table("tie", "cross_check_differences")[
        ["nearkin", "sklearn", "cause"]
    ].values.tolist() == [["z", "m", "tied_vote"]]
    assert project.table("tie_first", "cross_check")["differences"].tolist() == [0]


def test_leave_one_out_and_the_order_that_breaks_ties(project):
    summary, tuning = project.summary("loo"), project.table("loo", "tuning")
    assert summary["scores"]["f1"] == 1 and summary["baseline"]["accuracy"] == 0.5
    assert summary["best"] == {
        "scaler": "min_max",
        "distance": "manhattan",
        "k": 1,
        "weights": "inverse",
    }
    assert set(tuning["k"]) == {1, 3} and "dropped k = 7" in summary["cautions"][-1]
    assert set(tuning.query("distance == 'gaussian'")["weights"]) == {"uniform"}


def test_a_large_grid_on_random_labels_scores_at_chance(project):
    summary = project.summary("noise")
    low, high = summary["intervals"]["accuracy"]
    assert low < 0.5 < high and summary["validation"]["score"] > 0.55


def test_labels_are_written_back_as_typed(project):
    table = project.table("labels", "predictions", dtype=str, keep_default_na=False)
    assert (
        set(table["predicted"]) == {"01", "1", "None"}
        and (table["predicted"] == table["actual"]).all()
    )


def test_the_flipped_label_is_the_first_suspect(project):
    assert project.table("flipped", "suspects").iloc[0][
        ["row", "actual", "neighbours_say"]
    ].tolist() == ["8", "b", "a"]


def test_test_rows_never_change_what_is_chosen(tmp_path):
    def rows(seed, count):
        rng = np.random.default_rng(seed)
        numbers = np.where(
            rng.random(count) < 0.1, np.nan, rng.integers(9, size=count) * (1 + seed)
        )
        words = [
            " ".join(f"w{w}" for w in rng.integers(30 + 50 * seed, size=12)) for _ in range(count)
        ]
        colours = rng.choice(["red", "green", f"amber{seed}"], count)
        return {
            "x": numbers,
            "colour": colours,
            "note": words,
            "y": rng.choice(["p", "q"], count, p=[0.6, 0.4] if seed < 2 else [0.1, 0.9]),
        }

    projects = [Studies(tmp_path / name) for name in "ab"]
    for seed, project in enumerate(projects, 1):
        study = {"task": "classify", "target": "y", "text": ["note"], "distances": "euclidean"}
        study |= {"scalers": ["min_max+tfidf", "standard+correlation", "relief+normalize", "nca"]}
        study |= {
            "data": project.save("d.csv", rows(0, 90)),
            "test": {"file": project.save("t.csv", rows(seed, 40 * seed))},
        }
        project.build({"s": study})
    first, second = (project.written("s", drawn=False) for project in projects)
    assert (first / "summary.json").read_bytes() != (second / "summary.json").read_bytes()
    for name in ("tuning.csv", "choice.json", "feature_weights.csv"):
        assert (first / name).read_bytes() == (second / name).read_bytes()


def test_rows_that_belong_together_never_leak(tmp_path):
    """Ten near-copies of each patient, whose label is random: an honest score is chance."""
    project, rng, patient = (
        Studies(tmp_path),
        np.random.default_rng(0),
        np.repeat(np.arange(100), 10),
    )
    rows = {f"x{i}": rng.normal(size=100)[patient] + rng.normal(0, 0.001, 1000) for i in range(3)}
    file = project.save(
        "visits.csv",
        rows
        | {
            "patient_id": patient + 5000,
            "site": patient % 4,
            "y": rng.integers(2, size=100)[patient],
        },
    )
    study = PLAIN | {"data": file, "k": 1, "score": "accuracy", "features": list(rows)}
    honest = {
        "defaults": study | {"vary": {"test.fraction": [0.3], "validation.repeats": [2]}},
        "one_level": study
        | {"test": {"fraction": 0.3}, "validation": {"folds": 4, "group": "patient_id"}},
        "other_level": study
        | {"test": {"fraction": 0.3, "group": "patient_id"}, "validation": {"folds": 4}},
        "by_column": study | {"validation": {"column": "site"}},
    }
    leaky = study | {"test": {"fraction": 0.3}}
    project.build(honest | {"leaky": leaky})
    for summary in map(project.summary, honest):
        assert max(summary["scores"]["accuracy"], summary["validation"]["score"]) < 0.8
        assert "both sides" not in str(summary["cautions"]) and summary["verdict"] != "better"
    assert project.table("defaults", "variants")[["validation", "test"]].max(axis=None) < 0.8
    assert project.summary("leaky")["scores"]["accuracy"] == 1
    assert "`group: patient_id`" in project.summary("leaky")["cautions"][0]


def test_splits_that_say_little_bring_a_caution(tmp_path):
    project = Studies(tmp_path)
    ordered = project.save(
        "sorted.csv", {"x": RNG.normal(size=100), "y": ["a"] * 40 + ["b"] * 40 + ["c"] * 20}
    )
    tiny = project.save("tiny.csv", {"x": RNG.normal(size=6), "y": RNG.normal(size=6)})
    project.build(
        {
            "sorted": PLAIN | {"data": ordered, "test": {"last": 0.2}},
            "tiny": PLAIN | {"task": "regress", "data": tiny},
        }
    )
    assert "For 100.0% of the held-out rows, no training row has their class (c)" in " ".join(
        project.summary("sorted")["cautions"]
    )
    assert "1 held-out row cannot give a reliable R²" in project.summary("tiny")["cautions"][0]
