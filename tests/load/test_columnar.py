import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from real_data import real

from nearkin.common.errors import InputError
from nearkin.data.read.layout import Expectation
from nearkin.data.read.sources import read_source

ROWS = 60
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"x": RANDOM.normal(size=ROWS), "kind": ["a", "b"] * (ROWS // 2)})


@pytest.fixture
def save(tmp_path):
    def save(**columns):
        parquet.write_table(pa.table({**FRAME, **columns}), path := tmp_path / "rows.parquet")
        return path

    return save


def read(path):
    return read_source({"path": str(path)}, Expectation())


def reasons(dataset):
    return {column["name"]: column["reason"] for column in dataset.description.columns}


def test_parquet(load, tmp_path):
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], "Int64"),
            "grade": pd.Categorical(["1", "2", "1"]),
            "when": pd.to_datetime(["2024-03-01", "2024-01-01", "2024-02-01"], utc=True),
            "vector": [[0.5, 1.5], [2.5, 3.5], [4.5, 5.5]],
            "kind": [True, False, True],
        },
        index=[7, 3, 9],
    )
    frame.to_parquet(path := tmp_path / "rows.parquet")
    dataset = load(path, -1, order_columns=["when"])
    assert dataset.description.features == ["count", "grade", "vector_1", "vector_2"]
    np.testing.assert_array_equal(dataset.features.numbers[1], [np.nan, 2.5, 3.5])
    assert dataset.description.levels == {"grade": ["1", "2"]}
    assert dataset.description.classes == ["False", "True"]
    assert dataset.ids.tolist() == ["7", "3", "9"]
    assert dataset.keys["when"].tolist() == [2, 0, 1]


@pytest.mark.parametrize("writer", ["to_parquet", "to_feather"])
@pytest.mark.parametrize(
    ("index", "names"),
    [
        (pd.RangeIndex(ROWS), []),
        (pd.RangeIndex(ROWS, name="case"), ["case"]),
        (pd.Index(np.arange(ROWS) ** 2, name="key"), ["key"]),
        (pd.MultiIndex.from_product([["p", "q"], range(30)], names=["who", "n"]), ["who", "n"]),
    ],
)
def test_stored_index_comes_first(tmp_path, writer, index, names):
    getattr(FRAME.set_index(index), writer)(path := tmp_path / "rows")
    table = read(path)
    assert (table.index, table.names) == (names, [*names, "x", "kind"])


def test_types_that_only_pandas_notes(load, tmp_path):
    months = pd.period_range("2020-01", periods=ROWS, freq="M")[::-1]
    codes = pd.Categorical(np.arange(ROWS) % 25 * 10)
    FRAME.assign(month=months, code=codes).to_parquet(path := tmp_path / "rows.parquet")
    dataset = load(path, "kind")
    assert dataset.description.features == ["x", "code"]
    assert len(dataset.description.levels["code"]) == 25
    assert "dates" in reasons(dataset)["month"]
    assert load(path, "kind", order_columns=["month"]).keys["month"][0] == ROWS - 1


PICTURES = RANDOM.integers(256, size=(ROWS, 2, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    "cells",
    [
        pa.array(PICTURES.reshape(ROWS, 6).tolist()),
        pa.array(PICTURES.tolist()),
        pa.FixedShapeTensorArray.from_numpy_ndarray(PICTURES),
    ],
    ids=["lists", "lists of lists", "tensors"],
)
def test_lists_of_integers_are_columns(load, save, cells):
    numbers = load(save(pixel=cells), "kind").features.numbers
    np.testing.assert_array_equal(numbers[:, 1:], PICTURES.reshape(ROWS, 6))


def test_columns_that_cannot_be_measured_are_left_out_by_name(load, save):
    keys = [uuid.UUID(bytes=np.random.default_rng(row).bytes(16)) for row in range(ROWS)]
    path = save(
        key=pa.array([key.bytes for key in keys], pa.uuid()),
        photo=[b"\xff" + key.bytes for key in keys],
        address=[{"town": f"town {row} by the sea", "floor": row} for row in range(ROWS)],
        visits=[list(range(row % 4)) for row in range(ROWS)],
    )
    dataset = load(path, "kind")
    assert dataset.description.features == ["x"]
    assert dataset.ids.tolist() == list(map(str, keys))
    assert [reasons(dataset)[name] for name in ("photo", "address", "visits")] == [
        "binary data",
        "nested records",
        "lists of different lengths",
    ]


def test_nested_records_with_impossible_dates():
    table = read(real("formats/nested_structs.rust.parquet"))
    assert {column.opaque for column in table.columns} == {"nested records"}


def test_exported_texts_and_decimals(load, save):
    prices = [Decimal(row**2) / 100 for row in range(ROWS)]
    path = save(price=prices, text=list(map(str, prices)), country=["NA", "ZA", "ZA"] * 20)
    dataset = load(path, "kind")
    assert dataset.features.numbers[:, 1:].tolist() == [[float(price)] * 2 for price in prices]
    assert dataset.description.levels == {"country": ["NA", "ZA"]}


def test_partitioned_folder(load, tmp_path):
    FRAME.to_parquet(folder := tmp_path / "rows", partition_cols=["kind"])
    (folder / "_SUCCESS").touch()
    dataset = load(folder, "kind")
    assert dataset.description.classes == ["a", "b"]
    assert dataset.features.numbers[dataset.target == 1, 0].tolist() == FRAME.x[1::2].tolist()


def test_stata_value_labels_and_dates(load, tmp_path):
    frame = FRAME.assign(sex=[1, 2, 2] * 20, seen=pd.date_range("2020-01-01", periods=ROWS))
    labels = {"sex": {1: "male", 2: "female"}}
    path = tmp_path / "survey.dta"
    frame.to_stata(path, write_index=False, value_labels=labels, convert_dates={"seen": "td"})
    dataset = load(path, "kind", order_columns=["seen"])
    assert dataset.description.levels == {"sex": ["female", "male"]}
    assert dataset.keys["seen"].tolist() == list(range(ROWS))


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.json"])
def test_json_lines_may_differ_in_their_keys(load, write, name):
    lines = [
        '{"x": 0.1, "kind": "a", "v": [1, 2], "meta": {"by": "me"}}',
        "",
        '{"kind": "b", "x": "NA", "v": [3, 4], "paid": true}',
        '{"x": 0.30000000000000004, "kind": "a", "v": [5, 6], "paid": false}',
    ]
    dataset = load(write("\n".join(lines), name), "kind")
    assert dataset.description.features == ["x", "v_1", "v_2", "paid"]
    np.testing.assert_array_equal(dataset.features.numbers[:, 0], [0.1, np.nan, 0.1 + 0.2])


def test_broken_json_line_is_named(load, write):
    with pytest.raises(InputError, match=r"rows.jsonl, line 2 cannot be read as JSON Lines"):
        load(write('{"x": 1}\n{"x": \n{"x": 3}\n', "rows.jsonl"), task="cluster")
