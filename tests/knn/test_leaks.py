"""Under the default settings nothing leaks, and nothing that predicts is dropped silently."""

import numpy as np
import pandas as pd
import pytest
from in_memory import QUICK, study
from real_data import ROOT, real


def noise(rng, rows, columns=4):
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")


def visits(patients=60, each=8, spread=0.1, seed=0, classes=True):
    """Near-copies of each patient, whose target is random. Returns each row's patient too."""
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.arange(patients).repeat(each))
    rows = noise(rng, patients, 6).iloc[patient].reset_index(drop=True)
    rows += spread * noise(rng, len(patient), 6)
    target = rng.permutation(patients) % 2 if classes else rng.normal(size=patients)
    return rows.assign(y=target[patient]), patient


def assert_kept_whole(result, groups):
    held = result.predictions
    for _, fold in held.groupby("fold"):
        assert set(np.flatnonzero(np.isin(groups, groups[fold.index]))) == set(fold.index)
    assert result.summary["verdict"] != "better"


SPELLINGS = {
    "text": lambda patient: [f"S{number}" for number in patient],
    "number": lambda patient: patient + 1,
    "scattered number": lambda patient: (patient * 7919 + 13) % 10007,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(
    ("patients", "each", "spread"),
    [(60, 8, 0.1), (18, 20, 0.3), (6, 40, 0.1), (150, 2, 0.1), (60, 8, 1)],
)
def test_related_rows_stay_on_one_side_whatever_their_column(spelling, patients, each, spread):
    rows, patient = visits(patients, each, spread)
    result = study(rows.assign(who=SPELLINGS[spelling](patient)), **QUICK)
    assert_kept_whole(result, patient)
    assert "who" not in result.summary["features"]
    assert result.config.validation.group == ["who"]


@pytest.mark.parametrize(
    "settings",
    [
        {"ignore": "who"},
        {"features": ["x0", "x1", "x2"]},
        {"id": "who"},
        {"validation": {"folds": 3}},
    ],
)
@pytest.mark.parametrize("classes", [True, False])
def test_they_stay_together_when_the_column_is_not_used(settings, classes):
    rows, patient = visits(classes=classes)
    result = study(rows.assign(who=patient), **QUICK, **settings)
    assert_kept_whole(result, patient)
    assert result.config.validation.group == ["who"]


def test_of_several_ids_the_one_with_alike_rows_decides():
    rows, patient = visits()
    store = np.random.default_rng(1).integers(25, size=len(rows))
    age = np.random.default_rng(2).integers(20, 80, 60)[patient]
    result = study(rows.assign(store_id=store, age=age, customer_id=patient), **QUICK)
    assert_kept_whole(result, patient)
    assert result.config.test.group == ["customer_id"] and "age" in result.summary["features"]


def test_groups_within_groups_stay_whole_at_the_wider_level():
    rows, family = visits(patients=60, each=8)
    member = family * 2 + np.arange(len(family)) % 2
    result = study(
        rows.assign(member=[f"m{m}" for m in member], home=[f"h{f}" for f in family]), **QUICK
    )
    assert_kept_whole(result, family)


@pytest.mark.parametrize("rows", [200, 900])
def test_a_code_that_sets_the_target_stays_a_feature(rows):
    rng = np.random.default_rng(0)
    product, table = rng.integers(30, size=rows), noise(rng, rows, 2)
    price = rng.uniform(10, 100, 30)[product] + rng.normal(size=rows)
    result = study(table.assign(product_id=product + 100, y=price), scalers="standard+correlation")
    assert "product_id" in result.summary["features"] and not result.config.test.group
    assert result.summary["scores"]["r2"] > 0.8


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("everyday/penguins.csv", "body_mass_g"),
        ("everyday/credit-g.arff", "class"),
        ("everyday/housing.csv", "median_house_value"),
        ("tables/regress/ames.csv.gz", "target"),
        ("tables/regress/sacramento.csv.gz", "target"),
        ("tables/regress/concrete.csv.gz", "target"),
    ],
)
def test_ordinary_tables_have_no_groups_and_no_time(file, target):
    result = study(real(file), target, k=5, weights="uniform", **QUICK)
    assert result.config.test.model_dump(exclude_none=True) == {"fraction": 0.2}
    assert "alone gives" not in str(result.summary["cautions"])


def rising(rng, rows):
    return 1000 + rng.integers(1, 30, rows).cumsum()


@pytest.mark.parametrize(
    "key",
    [
        rising,
        lambda rng, rows: rising(rng, rows)[::-1],
        lambda rng, rows: rising(rng, rows // 2).repeat(2),
        lambda rng, rows: 1.7e12 + rising(rng, rows) * 1000.5,
    ],
)
@pytest.mark.parametrize("classes", [True, False])
def test_a_key_that_records_a_sorted_files_order_is_no_feature(key, classes):
    rng = np.random.default_rng(0)
    y = np.repeat(["no", "yes"], 200) if classes else np.sort(rng.normal(size=400))
    summary = study(noise(rng, 400).assign(ref=key(rng, 400), y=y), **QUICK).summary
    assert "ref" not in summary["features"] and summary["verdict"] != "better"
    assert "'ref'" in str(summary["cautions"])


def test_a_stored_pandas_index_is_no_feature_even_when_shuffled(tmp_path):
    rng = np.random.default_rng(0)
    rows = noise(rng, 400).assign(y=np.repeat([0, 1], 200), sample=rising(rng, 400))
    rows.set_index("sample").sample(frac=1, random_state=0).to_parquet(tmp_path / "t.parquet")
    summary = study(tmp_path / "t.parquet", **QUICK).summary
    assert "sample" not in summary["features"] and summary["verdict"] != "better"


def walks(rows=600, seed=0):
    return noise(np.random.default_rng(seed), rows, 5).cumsum().rename(columns={"x4": "y"})


@pytest.mark.parametrize(
    "time",
    [
        {"timestamp": 1_700_000_000 + 3600 * np.arange(600)},
        {"when": pd.date_range("2020-01-01", periods=600).strftime("%d/%m/%Y")},
        {"step": np.arange(600) / 10},
        {},
    ],
    ids=list,
)
def test_a_target_that_follows_time_is_scored_on_the_latest_rows(time):
    result = study(walks().assign(**time), **QUICK)
    assert result.predictions.index.tolist() == list(range(480, 600))
    assert result.summary["features"] == ["x0", "x1", "x2", "x3"]
    assert result.summary["scores"]["r2"] < 0.5 and result.config.validation.last


def test_the_latest_rows_are_found_in_a_shuffled_file():
    rows = (
        walks().assign(day=pd.date_range("2020-01-01", periods=600)).sample(frac=1, random_state=0)
    )
    assert sorted(study(rows, **QUICK).predictions.index) == list(range(480, 600))


@pytest.mark.parametrize("through_tenure", [False, True])
def test_a_mere_sign_up_date_changes_nothing(through_tenure):
    rng = np.random.default_rng(0)
    rows = noise(rng, 800).assign(tenure=rng.integers(1000, size=800))
    rows["y"] = 1 * (rows["x0"] - rows["tenure"] / 400 + rng.normal(size=800) > -1)
    days = rows["tenure"] if through_tenure else rng.integers(1000, size=800)
    dated = rows.assign(signed_up=pd.Timestamp("2024-01-01") - pd.to_timedelta(days, "D"))
    assert study(dated, **QUICK).summary == study(rows, **QUICK).summary


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: y,
        lambda y, rng: np.where(y, "sent", ""),
        lambda y, rng: np.where(y, rng.uniform(5, 90, len(y)), 0),
        lambda y, rng: y ^ (rng.random(len(y)) < 0.015),
    ],
)
def test_a_feature_that_gives_the_target_is_named_first_with_the_score_without_it(leak):
    rng = np.random.default_rng(0)
    rows = noise(rng, 400, 2).assign(y=rng.integers(2, size=400))
    without = study(rows, **QUICK).summary["scores"]["f1"]
    first = study(rows.assign(refund=leak(rows["y"], rng)), **QUICK).summary["cautions"][0]
    assert first.startswith("'refund' alone gives the target") and f"F1 is {without:.3f}" in first


def test_an_amount_in_other_units_is_a_leak_too():
    rows = noise(rng := np.random.default_rng(0), 400, 2).assign(y=rng.lognormal(size=400))
    assert "'tax' alone" in study(rows.assign(tax=rows["y"] * 0.2), **QUICK).summary["cautions"][0]


@pytest.mark.parametrize(
    ("file", "target"),
    [("penguins", "species"), ("wine", "cultivar"), ("breast_cancer", "diagnosis")],
)
def test_a_strong_measurement_is_no_leak(file, target):
    cautions = study(ROOT / "data" / f"{file}.csv", target, **QUICK).summary["cautions"]
    assert "gives the target" not in str(cautions)


@pytest.mark.parametrize(("name", "first"), [("dose", 1), ("year", 1820)])
def test_a_counter_that_sets_an_amount_is_used(name, first):
    rng, values = np.random.default_rng(0), first + np.arange(200)
    rows = noise(rng, 200, 2).assign(**{name: values}, y=2.0 * values + rng.normal(0, 5, 200))
    assert study(rows, scalers="standard+correlation").summary["scores"]["r2"] > 0.97


def test_a_counter_that_sets_a_class_is_named_with_a_remedy_that_works():
    rows = noise(np.random.default_rng(0), 200, 2).assign(dose=np.arange(1, 201))
    rows["y"] = rows["dose"] > 120
    assert "`numeric: [dose]`" in str(study(rows, **QUICK).summary["cautions"])
    assert study(rows, numeric=["dose"], **QUICK).summary["scores"]["f1"] > 0.85


def messages(rng, topic):
    def words(name):
        return [f"{name}{n}" for n in rng.integers(40, size=3)]

    return [" ".join(words(name) + words("any") + words("some")) for name in topic]


def test_a_message_beside_a_number_is_used_if_it_predicts():
    rng = np.random.default_rng(0)
    y, hour = rng.choice(["rain", "sun"], 300), rng.integers(24, size=300)
    useful = study({"hour": hour, "message": messages(rng, y), "y": y}).summary
    assert useful["features"] == ["hour", "message"] and useful["scores"]["f1"] > 0.9
    idle = study({"hour": hour, "message": messages(rng, rng.permutation(y)), "y": y}, **QUICK)
    assert idle.summary["features"] == ["hour"]


@pytest.mark.parametrize("blank", ["NA", ""])
def test_a_blank_category_is_a_level(tmp_path, blank):
    rng = np.random.default_rng(0)
    shed = rng.choice(["brick", "wood", blank], 300)
    y = 50.0 * (shed != blank) + rng.normal(size=300)
    noise(rng, 300, 1).assign(shed=shed, y=y).to_csv(tmp_path / "t.csv", index=False)
    assert study(tmp_path / "t.csv", **QUICK).summary["scores"]["r2"] > 0.95


@pytest.mark.parametrize(
    "pair", [(1000.3, np.nextafter(1000.3, 2000)), (0.0, 0.1 + 0.2 - 0.3), (0.3, 0.1 + 0.2)]
)
def test_a_column_that_varies_only_by_rounding_is_constant_and_named(pair):
    rng = np.random.default_rng(0)
    rows = noise(rng, 80, 1).assign(base=rng.choice(pair, 80))
    rows["y"] = rows["x0"] + rng.normal(0, 0.3, 80)
    rounded, constant = (
        study(r, scalers="min_max", distances="euclidean")
        for r in (rows, rows.assign(base=pair[0]))
    )
    assert rounded.tuning.equals(constant.tuning) and "'base'" in str(rounded.summary["cautions"])


def test_tiny_and_offset_measurements_are_not_taken_for_rounding():
    rng = np.random.default_rng(0)
    rows = {"charge": rng.normal(size=80) * 1e-19, "offset": 1e9 + rng.random(80) / 1000}
    assert "rounding" not in str(
        study(rows | {"y": rng.normal(size=80)}, **QUICK).summary["cautions"]
    )
