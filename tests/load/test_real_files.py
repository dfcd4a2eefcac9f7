"""Public files give what a person would expect from `task`, `data` and `target` alone."""

import numpy as np
import pytest
from real_data import ROOT, real
from sklearn import datasets

# Task and target; then the rows, number columns, category columns and classes, and the id.
EXPECTED = {
    "courses/heart_disease.csv": ("classify", -1, (303, 13, 0, 2, None)),
    "courses/regression_train.csv": ("regress", -1, (6400, 12, 0, 0, None)),
    "courses/clustering.csv": ("cluster", None, (10_000, 6, 0, 0, None)),
    "digits/optdigits.tra": ("classify", -1, (3823, 64, 0, 10, None)),
    "text/r8-test-all-terms.txt": ("classify", 1, (2189, 0, 0, 8, None)),
    "clusters/s1.data.gz": ("cluster", None, (5000, 2, 0, 0, None)),
    "everyday/penguins_raw.csv": ("classify", "species", (344, 6, 4, 3, None)),
    "everyday/titanic.csv": ("classify", "Survived", (891, 5, 2, 2, "PassengerId")),
    "everyday/winequality-red.csv": ("classify", "quality", (1599, 11, 0, 6, None)),
    "everyday/breast-cancer-wisconsin.data": ("classify", -1, (699, 9, 0, 2, "column_1")),
    "everyday/breast_cancer_kaggle_data.csv": ("classify", "diagnosis", (569, 30, 0, 2, "id")),
    "everyday/auto-mpg.data": ("regress", 1, (398, 7, 0, 0, None)),
    "everyday/iris.arff": ("classify", "class", (150, 4, 0, 3, None)),
    "everyday/credit-g.arff": ("classify", "class", (1000, 7, 13, 2, None)),
    "everyday/heart_scale": ("classify", 1, (270, 13, 0, 2, None)),
    "everyday/Folds5x2_pp.xlsx": ("regress", -1, (9568, 4, 0, 0, None)),
    "everyday/AirQualityUCI.csv": ("regress", "T", (9357, 12, 0, 0, None)),
    "everyday/Mall_Customers.csv": ("cluster", None, (200, 3, 1, 0, "CustomerID")),
    "everyday/spam.csv": ("classify", "v1", (5572, 0, 0, 2, None)),
    "everyday/housing.csv": ("regress", "median_house_value", (20_640, 8, 1, 0, None)),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_real_file(load, name):
    task, target, expected = EXPECTED[name]
    found = load(real(name), target, task=task).description
    sizes = (len(found.numeric), len(found.levels), len(found.classes))
    assert (found.rows, *sizes, found.id) == expected


def test_air_quality_with_its_marker_and_its_dates(load):
    source = {"path": real("everyday/AirQualityUCI.csv"), "missing": [-200]}
    dataset = load(source, "T", task="regress", order_columns=["Date"])
    assert dataset.description.rows == 8991
    assert np.nanmin(dataset.features.numbers) > 0
    assert (np.diff(dataset.keys["Date"]) >= 0).all()


@pytest.mark.parametrize(
    ("name", "task", "target"),
    [
        ("digits", "classify", "digit"),
        ("breast_cancer", "classify", "diagnosis"),
        ("wine", "classify", "cultivar"),
    ],
)
def test_shipped_data_equals_its_source(load, name, task, target):
    dataset = load(ROOT / "data" / f"{name}.csv", target, task=task)
    original = getattr(datasets, f"load_{name}")()
    np.testing.assert_array_equal(dataset.features.numbers, original.data)
