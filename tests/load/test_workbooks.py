import datetime

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import BarChart
from real_data import real

from nearkin.common.errors import InputError
from nearkin.data.read.layout import Expectation
from nearkin.data.read.sources import read_source


def test_workbook(load, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    sheet = workbook.create_sheet("Data")
    for row in (["A title"], [], ["day", "size", "kind"]):
        sheet.append(row)
    for day, size, kind in ((3, 1.234, 1), (1, 0.1 + 0.7, 2), (2, None, 1)):
        sheet.append([datetime.date(2024, 1, day), size, kind])
    workbook.save(path := tmp_path / "book.XLSX")

    for options in ({}, {"sheet": "data"}, {"sheet": 2, "skip_rows": 2, "decimal": ","}):
        dataset = load({"path": path, **options}, "kind", order_columns=["day"])
        np.testing.assert_array_equal(dataset.features.numbers[:, 0], [1.234, 0.1 + 0.7, np.nan])
        assert dataset.description.classes == ["1", "2"]
        assert dataset.keys["day"].tolist() == [2, 0, 1]
    with pytest.raises(InputError, match=r"no sheet 'Other'. Its sheets are: Sheet, Data"):
        load({"path": path, "sheet": "Other"}, "kind")


def test_cell_merged_over_rows_is_in_each(load, tmp_path):
    workbook = openpyxl.Workbook()
    for row in ([], [None, "kind", "x"], [None, "a", 1], [None, None, 2], [None, "b", 3]):
        workbook.active.append(row)
    workbook.active.merge_cells("B3:B4")
    workbook.save(path := tmp_path / "book.xlsx")
    assert load(path, 1).target.tolist() == [0, 0, 1]


def test_text_with_a_workbook_extension(load, write):
    assert load(write("x\tkind\n1\ta\n2\tb\n", "export.xls"), "kind").description.rows == 2


def test_chart_sheet_is_passed_over(load, tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["x", "kind"], [1.5, "a"], [2.5, "b"]):
        workbook.active.append(row)
    workbook.create_chartsheet("Chart", 0).add_chart(BarChart())
    workbook.save(path := tmp_path / "book.xlsx")
    assert load(path, "kind").features.numbers.tolist() == [[1.5], [2.5]]
    with pytest.raises(InputError, match=r"'Chart' holds a chart.*`sheet:`"):
        load({"path": path, "sheet": 1}, "kind")


def cells(name):
    table = read_source({"path": str(real(f"formats/{name}")), "header": False}, Expectation())
    return [[column.text_at(row) for column in table.columns] for row in range(len(table))]


@pytest.mark.parametrize("name", ["date.ods", "date.xls", "date.xlsb"])
def test_dates_as_the_spreadsheets_themselves_save_them(name):
    assert cells(name)[0] == ["2021-01-01", "15"]


def test_xlsb_with_a_chart_sheet():
    assert cells("any_sheets.xlsb")[:3] == [["1", "2"], ["3", "4"], ["5", "6"]]


def test_ods_with_merged_cells():
    assert cells("merged_cells.ods")[0] == ["A", "B", "C"]
