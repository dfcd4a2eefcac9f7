import numpy as np
import pandas as pd
import pytest


def values(kind, rows, columns, seed=0):
    random = np.random.default_rng(seed)
    if kind == "fractions":
        return random.random((rows, columns)).round(4)
    return random.integers(1, {"counts": 500, "ratings": 6}[kind], (rows, columns))


@pytest.mark.parametrize("first", [None, "sample"])
@pytest.mark.parametrize(
    ("headings", "kind"),
    [
        (range(400, 440, 4), "fractions"),
        ([4000.6, 3998.7, 3996.8, 3994.8], "fractions"),
        ([443, 490, 560, 665], "fractions"),
        ([1990, 2000, 2015], "counts"),
        (range(1, 7), "counts"),
        (range(1, 11), "ratings"),
        ([0, 1, 2, 4, 8, 12, 24, 48], "counts"),
    ],
)
def test_headings_that_are_numbers(load, write, first, headings, kind):
    frame = pd.DataFrame(values(kind, 40, len(headings)), columns=headings)
    if first:
        frame.insert(0, first, [f"S{row:02}" for row in frame.index])
    path = write(frame.to_csv(index=False))
    dataset = load(path, task="cluster", test_file=path)
    assert dataset.description.features == list(map(str, headings))
    assert (dataset.description.rows, dataset.description.total_rows) == (40, 80)


@pytest.mark.parametrize("kind", ["fractions", "counts", "ratings"])
@pytest.mark.parametrize("columns", [3, 4, 6])
def test_first_row_that_is_in_order_by_chance_is_data(load, write, kind, columns):
    for seed in range(10):
        matrix = values(kind, 40, columns, seed)
        matrix[0].sort()
        path = write(pd.DataFrame(matrix).to_csv(index=False, header=False))
        assert load(path, task="cluster").description.rows == 40


def test_rows_that_all_rise_are_data(load, write):
    curves = values("fractions", 40, 12).cumsum(axis=1)
    path = write(pd.DataFrame(curves).to_csv(index=False, header=False))
    assert load(path, task="cluster").description.rows == 40


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("header", ["x y z", "x,y,z", "x, y, z", "x\ty\tz", "Run of May\nx y z"])
def test_header_that_numpy_writes(load, tmp_path, delimiter, header):
    matrix, path = values("fractions", 30, 3), tmp_path / "rows.txt"
    np.savetxt(path, matrix, delimiter=delimiter, header=header, footer="the end of the run")
    dataset = load(path, task="cluster")
    assert dataset.description.features == ["x", "y", "z"]
    np.testing.assert_array_equal(dataset.features.numbers, matrix)


def test_comment_that_names_no_columns(load, tmp_path):
    np.savetxt(path := tmp_path / "rows.txt", values("fractions", 30, 3), header="made by a script")
    found = load(path, task="cluster").description
    assert (found.rows, found.features) == (30, ["column_1", "column_2", "column_3"])


def test_heading_may_start_with_a_number_sign(load, write):
    path = write("# of rooms,kind\n3,a\n5,b\n")
    assert load(path, "kind").description.features == ["# of rooms"]
