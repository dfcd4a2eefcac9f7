"""Missing values by column, and dates that a spreadsheet wrote as numbers."""

import numpy as np
import pytest

from nearkin.common.errors import InputError
from nearkin.config.source import Source

ZEROS = "ill,visits,level,smokes\n0,0,147,NA\n1,3,0,pipe\n0,1,99,NA\n1,0,NA,?\n"
NUMBERS = [[0, 147], [3, np.nan], [1, 99], [0, np.nan]]


@pytest.mark.parametrize("column", ["level", "Level", 3, -2])
def test_marker_holds_for_its_column_only(load, write, column):
    source = Source(path=str(write(ZEROS)), missing={column: 0, "smokes": ["?"]})
    dataset = load(source.given(), "ill")
    np.testing.assert_array_equal(dataset.features.numbers, NUMBERS)
    assert dataset.description.classes == ["0", "1"]
    assert dataset.description.levels == {"smokes": ["NA", "pipe"]}


@pytest.mark.parametrize("text", ["level,smokes,ill,visits\n0,pipe,0,0\n", "0,0,0,pipe\n"])
def test_further_file_inherits_the_markers_by_name(load, write, text):
    source = {"path": write(ZEROS), "missing": {"3": [0]}}
    dataset = load(source, "ill", test_file=write(text, "test.csv"))
    np.testing.assert_array_equal(dataset.features.numbers, [*NUMBERS, [0, np.nan]])


def test_marker_for_a_column_of_a_matrix(load, tmp_path):
    np.save(path := tmp_path / "x.npy", [[0, 0.5], [1.5, 0]])
    dataset = load({"path": path, "missing": {"2": [0]}}, task="cluster")
    np.testing.assert_array_equal(dataset.features.numbers, [[0, 0.5], [1.5, np.nan]])


def test_marker_for_an_unknown_column(load, write):
    with pytest.raises(InputError, match=r"`missing`: .* no column 'levl'. Did you mean 'level'"):
        load({"path": write(ZEROS), "missing": {"levl": [0]}}, "ill")


SPELLINGS = {
    "text": ["2024-01-31", "2024-02-01", "2024-03-01"],
    "serial": [45322, 45323, 45352],
    "mixed": ["2024-01-31", 45323, "2024-03-01"],
    "run together": [20240131, 20240201, 20240301],
}


@pytest.mark.parametrize("name", ["OrderDate", "created_at"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_as_numbers_are_days_since_1970(load, write, name, spelling):
    def table(dates, file):
        rows = (f"{date},{row}.5,{row % 2}\n" for row, date in enumerate(dates))
        return write(f"{name},x,y\n{''.join(rows)}", file)

    data, test = table(SPELLINGS[spelling], "data.csv"), table(SPELLINGS["serial"], "test.csv")
    assert load(data, "y").description.features == ["x"]
    dataset = load(data, "y", features=[name], test_file=test)
    assert dataset.features.numbers[:, 0].tolist() == [19753, 19754, 19783] * 2
