from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from nearkin.common.errors import InputError
from nearkin.common.inputs import Inputs
from nearkin.data.dataset import MISSING, Dataset

ROWS = np.arange(40)
SHOP = {
    "n": ROWS + 1,
    "customerId": [f"{row * 7:04}" for row in ROWS],
    "joined": [f"2024-{row % 9 + 1:02}-{row * 5 % 27 + 1:02}" for row in ROWS],
    "spend": ROWS * 1.5 % 7,
    "plan": ["None", "basic", "plus", "NA"] * 10,
    "children": ["0", "1", "2", "3+"] * 10,
    "ticket": [f"A/{row}" if row % 3 else row * 11 for row in ROWS],
    "weight": [f"{row}.5 kg" for row in ROWS],
    "review": [f"The parcel came after {row} days" for row in ROWS],
    "country": "Peru",
    "fax": "",
    "left": ["no", "yes"] * 20,
}


@pytest.fixture
def table(write):
    return lambda name="table.csv", **columns: write(
        pd.DataFrame(columns).to_csv(index=False), name
    )


def roles(dataset):
    return {column["name"]: column["role"] for column in dataset.description.columns}


def test_roles_that_a_person_would_give(load, table):
    dataset = load(table(**SHOP), "left")
    assert roles(dataset) == dict.fromkeys(SHOP, "unused") | {
        "customerId": "id",
        "spend": "number",
        "plan": "category",
        "children": "category",
        "left": "target",
    }
    assert dataset.description.levels["plan"] == ["None", "basic", "plus"]
    assert dataset.features.categories[:4, 0].tolist() == [0, 1, 2, MISSING]
    assert dataset.ids[:2].tolist() == ["0000", "0007"]
    [units] = dataset.description.cautions
    assert "'weight'" in units


def test_settings_override_the_guesses(load, table):
    settings = {"numeric": [1], "categorical": ["SPEND"], "text": ["review"], "ignore": ["plan"]}
    dataset = load(table(**SHOP), -1, id=False, **settings)
    assert dataset.description.features == ["n", "spend", "children", "review"]
    assert list(dataset.description.levels) == ["spend", "children"]
    assert dataset.ids is None


def test_features_may_ask_for_dates_and_text(load, table):
    dataset = load(table(**SHOP), "left", features=["review", "joined"], id="n")
    assert dataset.description.features == ["joined", "review"]
    assert dataset.features.numbers[:2, 0].tolist() == [19723, 19759]
    assert dataset.description.text == ["review"]
    assert dataset.description.id == "n"


@pytest.mark.parametrize(
    ("name", "counter"),
    [
        ("n", np.delete(np.arange(201), 50)),
        ("n", np.arange(1001, 1201)),
        ("n", np.random.default_rng(0).permutation(200)),
        ("No.", np.arange(200) * 7),
    ],
)
def test_a_counter_is_left_out_wherever_it_stands_and_however_it_was_edited(
    load, table, name, counter
):
    ages = np.random.default_rng(0).integers(18, 218, 200)
    dataset = load(table(age=ages, **{name: counter}, y=np.arange(200) // 100), "y")
    assert dataset.description.features == ["age"]


def test_a_repeating_id_is_ranked_as_a_stated_group_is(load, table):
    ids = [f"P{number}" for number in np.random.default_rng(0).integers(40, size=200)]
    file = table(patient_id=ids, x=np.sqrt(np.arange(200)), y=np.arange(200) % 2)
    found, stated = load(file, "y"), load(file, "y", group_columns=["patient_id"])
    assert found.description.groups == ["patient_id"]
    assert found.keys["patient_id"].tolist() == stated.keys["patient_id"].tolist()


def test_a_counter_is_used_when_there_is_nothing_else(load, table):
    assert load(table(x=ROWS, y=ROWS % 2), "y").description.features == ["x"]


def test_clustering_profiles_categories_and_keeps_unlabelled_rows(load, table):
    dataset = load(table(**SHOP), "plan", task="cluster", features=["spend"], describe=["left"])
    assert dataset.description.features == ["spend"]
    assert list(dataset.description.levels) == ["left"]
    assert dataset.target[:4].tolist() == [0, 1, 2, MISSING]
    assert load(table(**SHOP), task="cluster", ignore=["spend", "left"]).description.features == [
        "review"
    ]


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("leave", {}, "no column 'leave'.*Its columns are: n, customerId, joined"),
        (13, {}, "Positions run from 1 to 12"),
        (None, {}, "needs a target"),
        ("country", {}, "only one class, 'Peru'"),
        ("fax", {}, "No row .* has a value in the target 'fax'"),
        ("left", {"task": "regress"}, "holds text .*`task: classify`"),
        ("n", {}, "looks continuous.*`task: regress`"),
        ("left", {"features": ["left"]}, "is the target"),
        ("left", {"numeric": ["plan"]}, "row 2 .*column 'plan': 'basic' is not a number"),
        ("left", {"numeric": ["n"], "text": ["n"]}, "listed under `numeric` and `text`"),
        ("left", {"classes": ["maybe"]}, "no class 'maybe'. The classes are: no, yes"),
        ("left", {"group_columns": ["plan"]}, "row 4 .*'NA' is missing, and a split's `group`"),
        ("left", {"order_columns": ["review"]}, "row 1 .*no known form of date"),
        (None, {"task": "cluster", "describe": ["review"]}, "'review' is text"),
        (None, {"task": "cluster", "text": ["review"]}, "numbers or text, not both"),
    ],
)
def test_mistake_is_named(load, table, target, settings, message):
    with pytest.raises(InputError, match=message):
        load(table(**SHOP), target, **settings)


def test_classes_are_limited(load, table):
    with pytest.raises(InputError, match="1,001 classes, and the limit is 1,000"):
        load(table(x=1.5, y=[f"c{number}" for number in range(1001)]), "y")


def test_image_must_fit_the_columns(load, table):
    path = table(a=[1, 2], b=[3, 4])
    assert load({"path": path, "image": [1, 2]}, task="cluster").description.image == [1, 2]
    with pytest.raises(InputError, match="needs 4 number columns"):
        load({"path": path, "image": [2, 2]}, task="cluster")


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["1", "01", "None"], ["01", "1", "None"]),
        (["10", "9", "-1"], ["-1", "9", "10"]),
        (["1", "1", "1.0", "2"], ["1", "2"]),
        (["Yes", "Yes", "yes", " Yes.", "No"], ["No", "Yes"]),
        (["a", "A", "+", "-"], ["+", "-", "A", "a"]),
    ],
)
def test_classes_are_as_typed(load, table, labels, classes):
    assert load(table(x=1.5, y=labels), "y").description.classes == classes


def test_rows_without_a_target_are_dropped_and_counted(load, table):
    path = table(x=1.5, y=["EU", "", "NA", "AS"])
    dataset = load(path, "y")
    assert dataset.row.tolist() == [1, 4]
    assert "Dropped 2 rows of table.csv with no 'y'." in dataset.description.notes
    assert load({"path": path, "missing": []}, "y").description.classes == ["AS", "EU", "NA"]


@pytest.mark.parametrize(
    ("wanted", "classes"),
    [([3, "9"], ["3", "9"]), ([3.0, 2.5], ["2.50", "3"]), ([True, False], ["No", "yes"])],
)
def test_classes_setting_matches_what_was_meant(load, table, wanted, classes):
    labels = ["3", "9", "03", "2.50", "yes", "No", "1"]
    dataset = load(table(x=1.5, y=labels), "y", classes=wanted)
    assert dataset.description.classes == classes
    assert [labels[row - 1] for row in dataset.row] == [classes[code] for code in dataset.target]


def test_sample_is_seeded_and_keeps_row_numbers(load, table):
    path = table(x=ROWS + 0.5, y=["a"] * 37 + ["b"] * 3)
    dataset = load(path, "y", sample={"per_class": 5}, test_file=path)
    sampled = dataset.source == 0
    assert np.bincount(dataset.target[sampled]).tolist() == [5, 3]
    assert (dataset.description.rows, dataset.description.total_rows) == (8, 48)
    assert (np.diff(dataset.row[sampled]) > 0).all()
    np.testing.assert_array_equal(dataset.features.numbers[:, 0], dataset.row - 0.5)
    first, again, other = (
        load(path, task="cluster", sample={"rows": 9}, seed=seed).row.tolist() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_further_files_match_by_name_and_extend_the_levels(load, table):
    data = table(x=[1, -9], town=["b", "d"], y=[">50K", "<=50K"])
    test = table("test.csv", Y=[">50K.", "other"], extra=0, town=["a", "d"], x=[-9, 4])
    validation = table("validation.csv", x=[5], town=["c"], y=["<=50K"])
    dataset = load({"path": data, "missing": [-9]}, "y", test_file=test, validation_file=validation)
    assert dataset.description.levels == {"town": ["a", "b", "c", "d"]}
    assert dataset.description.classes == ["<=50K", ">50K", "other"]
    np.testing.assert_array_equal(dataset.features.numbers[:, 0], [1, np.nan, np.nan, 4, 5])
    assert dataset.target.tolist() == [1, 0, 1, 2, 0]
    assert dataset.source.tolist() == [0, 0, 1, 1, 2]
    assert dataset.row.tolist() == [1, 2, 1, 2, 1]
    assert "No training row has the class other" in dataset.description.cautions[0]
    with pytest.raises(InputError, match="lacks 'y'"):
        load(data, "y", test_file=table("unlabelled.csv", x=[1], town=["a"]))


def test_words(load, table):
    path = table(text=["The café's 2 CAFÉS", "snake_case, the end", "NA"], y=["a", "b", "a"])
    dataset = load(path, "y", text=["text"])
    assert dataset.vocabulary.tolist() == ["2", "café", "cafés", "case", "end", "s", "snake", "the"]
    assert dataset.features.counts.sum(axis=1).tolist() == [5, 4, 0]
    assert "the" not in load(path, "y", text=["text"], stop_words="english").vocabulary
    thinned = load(path, "y", text=["text"], stop_words=["The", 2])
    assert thinned.features.counts.sum(axis=1).tolist() == [3, 3, 0]


def test_split_columns(load, table):
    path = table(fold=["f10", "f2", "f1", "f2"], who=[30, 4, 30, 7], t=[3.5, 1, 2, 1], y=[0, 1] * 2)
    dataset = load(path, "y", fold_columns=["fold"], group_columns=[2], order_columns=["t"])
    keys = {name: ranks.tolist() for name, ranks in dataset.keys.items()}
    assert keys == {"fold": [2, 1, 0, 1], "2": [2, 0, 2, 1], "t": [2, 0, 1, 0]}
    assert roles(dataset) == {"fold": "split", "who": "split", "t": "number", "y": "target"}


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-02-01", "2023-12-31", "2024-01-02"],
        ["01/02/2024", "31/12/2023", "02/01/2024"],
        ["2/1/24", "12/31/23", "1/2/24"],
        ["01.02.2024", "01.12.2023", "02.01.2024"],
        ["1 Feb 2024", "31-Dec-23", "January 2nd, 2024"],
        ["2024年2月1日", "2023/12/31", "2024.01.02"],
        ["Feb-24", "Dec-23", "Jan-24"],
        ["2024Q2", "2023-Q4", "2024Q1"],
        ["2024-02", "2023-12", "2024-01"],
        ["13/1/2024 1:00 PM", "13/1/2024 9:00 AM", "13/1/2024 11.30.00"],
        ["2024-01-01T09:00:00-05:00", "2024-01-01T11:00:00.5Z", "2024-01-01 12:00"],
        ["18:00", "9:05", "10:00"],
        [20240201, 20231231, 20240102],
        [45323, 45291, 45293],
    ],
    ids=str,
)
def test_dates_are_put_in_order(load, table, dates):
    dataset = load(table(date=dates, x=1.5, y=[0, 1, 0]), "y", order_columns=["date"])
    assert dataset.keys["date"].tolist() == [2, 0, 1]
    assert dataset.description.features == ["x"]
    assert not dataset.description.cautions


def test_ambiguous_dates_need_a_format(load, table):
    path = table(day=["01/01/2024", "01/02/2024", "02/01/2024"], x=1.5, y=[0, 1, 0])
    with pytest.raises(InputError, match=r"row 2 .*day or the month first.*`date_format:`"):
        load(path, "y", order_columns=["day"])
    for spelling, ranks in (("%d/%m/%Y", [0, 2, 1]), ("%m/%d/%Y", [0, 1, 2])):
        dataset = load({"path": path, "date_format": spelling}, "y", order_columns=["day"])
        assert dataset.keys["day"].tolist() == ranks


def test_description_survives_saving_and_names_no_folder(load, table, tmp_path):
    dataset = load(table(**SHOP), "left", text=["review"], order_columns=["joined"])
    dataset.save(tmp_path)
    assert Dataset.open(Inputs(tmp_path.glob("dataset/*"))).description == dataset.description
    assert tmp_path.name not in str(asdict(dataset.description))
