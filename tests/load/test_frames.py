import datetime
import timeit
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from nearkin.data.prepare.kinds import Kind, guess_kind
from nearkin.data.read.dates import read_dates
from nearkin.data.read.frames import frame_table
from nearkin.data.read.markers import apply_notation


def only_column(values):
    table = frame_table(pd.DataFrame({"x": values}), "the frame")
    (column,) = table.columns
    return table, column


def texts(column):
    return [column.text_at(row) for row in range(len(column))]


@pytest.mark.parametrize(
    "values",
    [
        np.float32([1, np.nan, 3]),
        pd.array([1, None, 3], "Int64"),
        pd.array([1, None, 3], "Float64"),
        pd.array([1, None, 3], "int32[pyarrow]"),
        pd.arrays.SparseArray([1, np.nan, 3]),
        pd.Series([1, None, 3.0], dtype=object),
        pd.Series([Decimal(1), pd.NA, 3], dtype=object),
        pd.array([Decimal("1.00"), None, Decimal(3)], pd.ArrowDtype(pa.decimal128(5, 2))),
        pd.Series([1, "?", 3]),
        pd.to_timedelta([1, None, 3], unit="s"),
        pd.Series([datetime.timedelta(seconds=1), None, pd.Timedelta("3s")], dtype=object),
    ],
    ids=lambda values: str(values.dtype),
)
def test_numbers(values):
    table, column = only_column(values)
    np.testing.assert_array_equal(column.numbers(), [1, np.nan, 3])
    assert guess_kind(table, column).kind is Kind.NUMBER


@pytest.mark.parametrize("dtype", ["Int64", object])
def test_long_ids_beside_a_blank_keep_their_digits(dtype):
    _, column = only_column(pd.Series([2**60 + 1, None], dtype=dtype))
    assert texts(column) == [str(2**60 + 1), ""]


@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]", "category"])
def test_declared_text_stays_as_typed(dtype):
    table, column = only_column(pd.Series(["01234", "NA", "7", "7", None, ""] * 5, dtype=dtype))
    assert column.counts() == {"01234": 5, "NA": 5, "7": 10}
    assert guess_kind(table, column).kind is Kind.CATEGORY
    (column,) = apply_notation(table, {"missing": ["NA"]}).columns
    assert column.counts() == {"01234": 5, "7": 10}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([True, False], ["True", "False"]),
        ([True, None], ["True", ""]),
        (pd.array([None, False], "boolean"), ["", "False"]),
        (pd.Categorical([3, None, 1], categories=[1, 2, 3]), ["3", "", "1"]),
        (pd.Categorical(list(range(200)) * 2), [str(code) for code in range(200)] * 2),
        (pd.cut([1, 7], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
    ],
)
def test_declared_categories(values, expected):
    table, column = only_column(values)
    assert column.nominal
    assert texts(column) == expected
    assert guess_kind(table, column).kind is Kind.CATEGORY


DAYS = pd.to_datetime(["1970-01-02", None, "1970-02-01"])


@pytest.mark.parametrize(
    "values",
    [
        DAYS,
        DAYS.tz_localize("UTC").tz_convert("Asia/Kolkata"),
        DAYS.to_period("D"),
        DAYS.date,
        DAYS.strftime("%Y-%m-%d"),
    ],
    ids=lambda values: str(values.dtype),
)
def test_dates(values):
    table, column = only_column(values)
    assert guess_kind(table, column).kind is Kind.DATE
    np.testing.assert_array_equal(read_dates(table, column, None), [1, np.nan, 31])


@pytest.mark.parametrize("shape", [list, tuple, np.array, lambda row: np.reshape(row, (2, 2))])
def test_equally_long_arrays_are_columns(shape):
    frame = pd.DataFrame({"v": [shape([1, 2, 3, 4]), None, shape([5, 6, 7, 8])], "v_1": 0})
    table = frame_table(frame, "the frame")
    assert table.names == ["v_1", "v_2", "v_3", "v_4", "v_1_2"]
    np.testing.assert_array_equal(table["v_3"].numbers(), [3, np.nan, 7])


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([[1, 2], [3]], "lists of different lengths"),
        ([[1, "a"], [3, "b"]], "lists of mixed types"),
        ([{"a": 1}, {"a": 2}], "nested records"),
        ([b"\xff\x00", b"\xfe"], "binary data"),
        ([1j, 2j], "complex numbers"),
        ([uuid.UUID(int=1), uuid.UUID(int=2)], "UUIDs"),
    ],
)
def test_what_cannot_be_measured_is_left_out_with_its_reason(values, reason):
    guess = guess_kind(*only_column(values))
    assert guess.reason == reason
    assert guess.kind in (Kind.EMPTY, Kind.IDENTIFIER)


@pytest.mark.parametrize(
    ("labels", "names", "named"),
    [
        ([0, 1, 2], ["0", "1", "2"], False),
        ([2019, 2.5, "x"], ["2019", "2.5", "x"], True),
        (["x", "x", ""], ["x", "x_2", "column_3"], True),
        (pd.MultiIndex.from_tuples([("a", "x"), ("a", 2), ("b", "")]), ["a_x", "a_2", "b"], True),
    ],
)
def test_names_and_empty_rows(labels, names, named):
    table = frame_table(pd.DataFrame(np.full((4, 3), np.nan), columns=labels), "the frame")
    assert (table.names, table.named, len(table)) == (names, named, 4)


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (pd.Index([7, 3]), []),
        (pd.RangeIndex(2, name="case"), ["case"]),
        (pd.Index(["a", "b"], name="x"), ["x_2"]),
        (pd.date_range("2024", periods=2), ["index"]),
        (pd.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["who", "when"]), ["who", "when"]),
    ],
)
def test_index_that_means_something_comes_first(index, names):
    table = frame_table(pd.DataFrame({"x": [1.5, 2.5]}, index), "the frame")
    assert (table.index, table.names) == (names, [*names, "x"])
    assert table["x"].numbers().tolist() == [1.5, 2.5]


def test_one_row_is_quick():
    frame = pd.DataFrame({f"x{n}": [[1.5], [2], ["a"], [True]][n % 4] for n in range(20)})
    # Loose, for a busy machine: it takes well under a millisecond.
    assert min(timeit.repeat(lambda: frame_table(frame, "the row"), number=1, repeat=50)) < 0.005
